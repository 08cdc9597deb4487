"""Dividing a study into training and test, so that nothing related lies on both sides."""
