"""Answering from memory and evidence together: `ask` and `why`."""
