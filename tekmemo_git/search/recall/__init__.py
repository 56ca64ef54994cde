"""Searching memory."""
