"""What a plan says: its schema, names and bounds. `archive/plans` reads and writes the files."""
