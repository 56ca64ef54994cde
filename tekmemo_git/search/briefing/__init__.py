"""What a coding agent should know before a task."""
