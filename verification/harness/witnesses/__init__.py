"""Instances that violate a goal: how one is confirmed, stored and read again."""
