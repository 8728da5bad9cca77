"""The one exception that users can put right."""


class RationaleError(Exception):
    """A fault in the input or the set-up. Its message names the cause and the way out."""
