"""Find which column of a table holds what, from a sample of its rows, or refuse if unsure."""
