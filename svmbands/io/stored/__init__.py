"""Arrays as files hold them, and what several formats share."""
