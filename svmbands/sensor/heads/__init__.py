"""What a stored model makes of its filters' outputs: one head for each task."""
