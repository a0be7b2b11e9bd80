"""Metrics and flags: what is measured in the tables."""
