"""What a language model adds to memory, kept beside what people wrote."""
