"""Records and reasons to pages."""
