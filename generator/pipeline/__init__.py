"""Runs the layers in order: from folders to a report in the archive."""
