"""Simulated chemical releases, seen by a long-wave infrared imaging spectrometer."""
