"""Reads episodes from outside. The only layer that knows the game's and the platform's formats."""
