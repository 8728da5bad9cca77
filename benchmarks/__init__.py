"""Speed and memory, each measured beside its yardstick. See docs/results.md."""
