"""Measuring a quantity."""
