"""What an episode is, and the tables that hold it."""
