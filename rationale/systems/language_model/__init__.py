"""Ask a language model for each document's class, and for the quotes that support it."""
