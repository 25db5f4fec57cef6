"""Domains: the instances that a claim ranges over, and the symbols measured on them."""
