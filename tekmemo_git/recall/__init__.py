"""Finding what memory knows about a question."""
