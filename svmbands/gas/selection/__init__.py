"""The criterion by which bands and filters are chosen for gases."""
