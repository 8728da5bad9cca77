"""The training loop, the feature cache and devices. Needs torch, but no stored records."""
