"""Pure functions from episodes to figures, flags and verdicts."""
