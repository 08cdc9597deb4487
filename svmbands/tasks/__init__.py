"""What is being predicted. Each `Task` supplies all that the analysis does not share."""
