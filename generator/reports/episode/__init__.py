"""One episode's page, and its fact sheet for the terminal."""
