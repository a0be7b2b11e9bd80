"""Experiments' written plans."""
