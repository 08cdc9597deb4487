"""The physics of gases, and finding their plumes."""
