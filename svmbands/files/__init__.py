"""Users' files as a config names them: patterns, stamps, headers and copies."""
