"""What the searches minimise."""
