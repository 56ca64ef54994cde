"""Putting our hooks where git will run them, beside whatever is there."""
