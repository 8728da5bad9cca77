"""Prove which column of a table holds what, or ask."""
