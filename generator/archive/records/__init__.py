"""The stored facts of each report."""
