"""Finding records that repeat or contradict one another, and merging the repeats."""
