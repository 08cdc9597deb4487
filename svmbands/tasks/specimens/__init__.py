"""Specimens as wholes."""
