"""The terminal, processes, and where our own files are."""
