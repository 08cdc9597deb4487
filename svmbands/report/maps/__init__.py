"""Writing what `predict` finds. Nothing here imports matplotlib until it must."""
