"""From a frame's residual to its plumes and their names."""
