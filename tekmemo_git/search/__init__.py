"""Finding what memory and the repository say: recall, ask, why and briefings."""
