"""The report that compares candidate policies with a baseline."""
