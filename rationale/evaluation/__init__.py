"""Decision rules, metrics and significance, without torch."""
