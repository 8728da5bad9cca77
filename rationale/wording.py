"""Wording that messages, titles and pages share."""


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 document" or "1,200 documents"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
