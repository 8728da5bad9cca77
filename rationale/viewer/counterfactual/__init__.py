"""SANA's live view: the record of one document, the choice of examples, and the ES modules."""
