"""The `git memo` command line."""
