"""The word losses of soft attention (Bujel 2022, §3), a file each. Listing them needs no torch."""
