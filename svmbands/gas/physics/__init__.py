"""What a gas does to light, and how little of it can be detected."""
