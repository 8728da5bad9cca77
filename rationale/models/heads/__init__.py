"""The networks that turn an encoder's vectors into word scores and a document's label."""
