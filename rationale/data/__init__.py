"""Documents, datasets and the corpora that they are built from."""
