"""The report on one batch of episodes."""
