"""Splitting, training, scoring and predicting."""
