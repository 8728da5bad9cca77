"""The one exception that users can put right."""

from collections.abc import Iterable


class RationaleError(Exception):
    """A fault in the input or the set-up. Its message names the cause and the way out.

    If one option settles it, `option` is that field's name, and the message writes no flag: the
    command line adds the flag, Python adds the keyword, and the app shows the control, with any
    `candidates` first.
    """

    def __init__(self, message: str = "", option: str = "", candidates: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.candidates = tuple(candidates)
