"""Installing the hooks, and checking the set-up."""
