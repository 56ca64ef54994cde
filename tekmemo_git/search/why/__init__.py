"""Explaining a file or some lines."""
