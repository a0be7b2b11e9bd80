"""Reads a policy's private logs."""
