"""The search for K bands."""
