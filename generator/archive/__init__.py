"""Where things are, and how records and reasons are read and written safely."""
