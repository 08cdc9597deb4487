"""First steps with new data: looking at files, and writing a config for them."""
