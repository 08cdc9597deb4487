"""A config, checked against its files."""
