"""Updating a report: which episodes are the same ones, and what the record adds to the folders."""
