"""The head that finds, names and measures gases."""
