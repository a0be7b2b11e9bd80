"""SQL over the tables of every report in an archive."""
