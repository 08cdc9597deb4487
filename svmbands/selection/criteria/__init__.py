"""What the searches minimise, for classes."""
