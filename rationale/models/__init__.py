"""Encoders, heads and the variants that combine them."""
