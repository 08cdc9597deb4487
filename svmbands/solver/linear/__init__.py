"""The linear programs: the L1 and max-norm SVMs."""
