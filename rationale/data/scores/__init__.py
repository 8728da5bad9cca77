"""Read the word scores of other systems, and align them with a document's words."""
