"""The end of a run, from summary.json alone. Nothing here imports anything heavy."""
