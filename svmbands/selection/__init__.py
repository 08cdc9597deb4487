"""Choosing bands or filters, and how many, from training pixels and an `Objective`."""
