"""Finding and calling plugins, and the hooks that they can implement."""
