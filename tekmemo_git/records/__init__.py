"""What can be done to records."""
