"""The kinds of model that bands are scored with."""
