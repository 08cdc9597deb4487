"""The head of a model of a quantity."""
