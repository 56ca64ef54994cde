"""Finding what is worth remembering in text that was not written for us."""
