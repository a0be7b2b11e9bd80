"""What people wrote about each report."""
