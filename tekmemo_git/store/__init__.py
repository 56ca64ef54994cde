"""Memory as git objects: the stored format, and atomic changes to its refs."""
