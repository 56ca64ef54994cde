"""Turning commits, documents and notes into records."""
