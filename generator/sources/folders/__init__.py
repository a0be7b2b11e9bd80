"""Finds episodes in downloaded folders, and reads their JSON files."""
