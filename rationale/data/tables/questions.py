"""The question that an import asks when nothing proves how to read a file."""

from collections.abc import Iterable, Mapping
from typing import Any

from rationale.errors import RationaleError

NO_FIELD = "(none)"  # in place of a field's name
_LISTED, _LONGEST_NAME = 30, 60  # names in a message, and characters of each


class ChoiceNeededError(RationaleError):
    """A question. `suggested` is the best reading, as values for the import's options."""

    def __init__(
        self, cause: str, option: str, candidates: Iterable[str] = (), **suggested: Any
    ) -> None:
        super().__init__(cause, option, candidates)
        self.suggested = {name: each for name, each in suggested.items() if each is not None}
        self.examples: Mapping[str, str] = {}  # a value of each field of the source

    @property
    def fields(self) -> list[str]:
        """Lines that show the source's first fields, each with an example."""
        lines = [f"  {name}: {example}" for name, example in self.examples.items()]
        return ["Its fields:", *lines[:_LISTED]] if lines else []


def listed(names: Iterable[object]) -> str:
    """Return the first names as a list for a message."""
    shown = [str(name)[:_LONGEST_NAME] for name in names]
    more = f" and {len(shown) - _LISTED:,} more" if len(shown) > _LISTED else ""
    return ", ".join(shown[:_LISTED]) + more
