"""Guessing a config's input section from what a folder holds."""
