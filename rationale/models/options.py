"""Options are dataclass fields. The form, the command line and the run's record come from them."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from rationale.errors import RationaleError

Value = bool | int | float | str
V = TypeVar("V", bool, int, float, str)

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, kw_only=True)
class Option:
    name: str
    default: Value
    help: str = ""
    label: str = ""  # in plain words, for forms and titles; by default made from the name
    low: float = 0
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name.replace("_", " ").capitalize())

    def parse(self, given: object) -> Value:
        """Return the value in the option's own type, whether it came as that or as text."""
        text = str(given).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise self._refusal(given, "true or false")
            return _TRUTH[text.lower()]
        if isinstance(self.default, str):
            if self.choices and text not in self.choices:
                raise self._refusal(given, f"one of {', '.join(self.choices)}")
            return text
        whole = isinstance(self.default, int)
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        fits = math.isfinite(number) and self.low <= number <= self.high
        if not fits or (whole and not number.is_integer()):
            upper = "up" if math.isinf(self.high) else f"to {self.high:g}"
            raise self._refusal(given, f"a {'whole ' * whole}number from {self.low:g} {upper}")
        return int(number) if whole else number

    def _refusal(self, given: object, wanted: str) -> RationaleError:
        return RationaleError(f"{self.name} cannot be {given}. Give {wanted}.")


def option(
    default: V,
    help: str,
    *,
    label: str = "",
    low: float = 0,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> V:
    """Declare a field with the line that explains it and the values that it takes."""
    limits = {"help": help, "label": label, "low": low, "high": high, "choices": choices}
    return field(default=default, metadata=limits)


def options_of(record: Any) -> list[Option]:
    """Return a record's options, with its own values as their defaults."""
    return [
        Option(name=each.name, default=getattr(record, each.name), **each.metadata)
        for each in fields(record)
    ]
