"""The design of K filters."""
