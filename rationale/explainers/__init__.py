"""Word scores that need no training."""
