"""What the figures share, and the larger ones. Each function returns a Figure."""
