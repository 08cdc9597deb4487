"""Registration, drift and the reference image."""
