"""Turning commits into records, and keeping the two in step."""
