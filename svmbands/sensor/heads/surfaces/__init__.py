"""The head that names surfaces, and the objects that they form."""
