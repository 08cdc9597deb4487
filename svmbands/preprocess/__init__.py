"""From cubes to standardized pixels. Training and prediction share these functions."""
