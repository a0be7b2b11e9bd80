"""What people wrote about a report, as safe HTML with working links and images."""
