"""Files to typed episodes, timelines and log lines. The only layer that knows the outside file formats."""
