"""From settings to checked files, and from those to images and pixels."""
