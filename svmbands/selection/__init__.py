"""Choosing K bands: L1 elimination proposes, and swaps judged on held-out pixels refine."""
