"""The terminal, and where our own files are."""
