"""Git's own nouns: the repository, refs, history, remotes and locks."""
