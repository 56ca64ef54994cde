"""Finding statements in text that was not written for us."""
