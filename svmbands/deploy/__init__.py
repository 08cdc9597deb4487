"""Taking a stored model out of the workflow: into a program, or a camera."""
