"""Exchanging memory with its one remote."""
