"""Answering a question from memory and evidence together."""
