"""Decides scalar implications."""
