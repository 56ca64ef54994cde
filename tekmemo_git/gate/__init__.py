"""The secret gate: one engine for staged lines, commit messages, scans and memory writes."""
