"""The files that a new archive starts with."""
