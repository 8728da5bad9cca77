"""The calls that a script or a notebook makes."""
