"""What the repository already says: commit messages, comments and docs."""
