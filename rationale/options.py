"""Options are dataclass fields. Flags, forms, keywords, records and the manual come from them."""

import math
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_args, get_origin, get_type_hints

from rationale.errors import RationaleError

Value = bool | int | float | str
Record = TypeVar("Record")
Shape = Literal["one", "several", "pairs"]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SHAPES: dict[object, Shape] = {tuple: "several", dict: "pairs"}
_PHRASES = "ignore"  # the one name whose values add up, with bars between


class Details(TypedDict, total=False):
    """What a field may say about itself, besides its default and its help."""

    label: str  # in plain words, for forms and titles; by default made from the name
    low: float
    high: float
    choices: Collection[str]  # the only values; a mapping gives each a title for forms
    flag: str  # if it is not the name with hyphens, as "--label" or "--text-first/--query-first"
    metavar: str  # how --help and the manual write a value, as "CLASS=LABEL"
    positional: bool  # it is given without a flag or a keyword
    rare: bool  # a form puts it away under "More choices"
    hidden: bool  # the program sets it, and no user does


@dataclass(frozen=True, kw_only=True)
class Option:
    name: str
    default: Any  # dataclasses.MISSING if it must be given
    help: str = ""
    label: str = ""
    low: float = 0
    high: float = math.inf
    choices: Collection[str] = ()
    flag: str = ""
    metavar: str = ""
    positional: bool = False
    rare: bool = False
    hidden: bool = False
    kind: type = NoneType  # of each value; by default the default's
    shape: Shape = "one"

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name.replace("_", " ").capitalize())
        object.__setattr__(self, "flag", self.flag or "--" + self.name.replace("_", "-"))
        if self.kind is NoneType:
            object.__setattr__(self, "kind", type(self.default))

    @property
    def required(self) -> bool:
        return self.default is MISSING

    def parse(self, given: Any) -> Any:
        """Return the value in the option's own type, whether it came as that or as text."""
        if self.shape == "one":
            return self._parse_one(given)
        if isinstance(given, Mapping):
            pairs = [
                (str(name), _joined(value, "|" if self._adds_up(name) else ","))
                for name, value in given.items()
            ]
        elif self.shape == "several":
            return tuple(map(self._parse_one, _listed(given)))
        else:
            pairs = [self._split(str(each)) for each in _listed(given)]
        if phrases := [value for name, value in pairs if self._adds_up(name)]:
            pairs.append((_PHRASES, "|".join(phrases)))
        if self.shape == "several":
            return tuple(f"{name}={value}" for name, value in pairs)
        if self.metavar.startswith("NAME="):  # an option's name, which may be spelt as its flag is
            return {name.replace("-", "_"): value for name, value in pairs}
        return dict(pairs)

    def _adds_up(self, name: str) -> bool:
        return self.flag == "--set" and name == _PHRASES

    def _split(self, assignment: str) -> tuple[str, str]:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise RationaleError(f"{assignment} has no value. Write it as {self.metavar}.")
        return name.strip(), value

    def _parse_one(self, given: object) -> Any:
        if self.kind is object:  # such as a data frame
            return given
        given = getattr(given, "id", given)  # a run, a dataset or a document stands for its id
        text = str(given).strip()
        if self.kind is bool:
            if text.lower() not in _TRUTH:
                raise self._refusal(given, "true or false")
            return _TRUTH[text.lower()]
        if self.kind in (int, float):
            return self._parse_number(text)
        if self.choices and text not in self.choices:
            raise self._refusal(given, f"one of {', '.join(self.choices)}")
        if self.kind is Path:
            return Path(str(given))
        return text if self.choices else str(given)

    def _parse_number(self, text: str) -> float:
        try:
            number = int(text) if text.isdecimal() and self.kind is int else float(text)
        except ValueError:
            number = math.nan
        fits = abs(number) < math.inf and self.low <= number <= self.high
        if not fits or (self.kind is int and number != int(number)):
            upper = "up" if math.isinf(self.high) else f"to {self.high:g}"
            noun = "a whole number" if self.kind is int else "a number"
            raise self._refusal(text, f"{noun} from {self.low:g} {upper}")
        return int(number) if self.kind is int else number

    def _refusal(self, given: object, wanted: str) -> RationaleError:
        return RationaleError(f"{self.name} cannot be {given}. Give {wanted}.")


Given = Sequence[tuple[Option, Any]]  # options with their values, or None for any value


def as_flags(given: Given) -> str:
    """Return options as they are added to a command."""
    words = []
    for option, value in given:
        flag = option.flag.replace("/", " or ")
        for each in _listed(value):
            words.append(flag if each is None else f"{flag} {shlex.quote(str(each))}")
    return " ".join(words)


def as_keywords(given: Given) -> str:
    """Return options as they are added to a call in Python."""
    return ", ".join(f"{each.name}={'…' if v is None else repr(v)}" for each, v in given)


def as_labels(given: Given) -> str:
    """Return options as a form calls them."""
    return "; ".join(
        each.label if v is None else f"{each.label}: {_joined(v)}" for each, v in given
    )


def _listed(given: object) -> list[object]:
    """Return several values as a list, and a single one in a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _joined(given: object, separator: str = ",") -> str:
    return separator.join(map(str, _listed(given)))


def option(default: Any = MISSING, help: str = "", **details: Unpack[Details]) -> Any:
    """Declare a field with the line that explains it. Without a default, it must be given."""
    metadata = {"help": help, **details}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def options_of(record: Any) -> list[Option]:
    """Return a record's options, with its own values as their defaults."""
    return [
        Option(name=each.name, default=getattr(record, each.name), **each.metadata)
        for each in fields(record)
    ]


def declared_by(record_type: type) -> list[Option]:
    """Return the options of a kind of record, typed as its fields are.

    A field is `T`, `tuple[T, ...]` or `dict[str, T]`, or one of those or None.
    """
    hints = get_type_hints(record_type)
    return [_declared(each, hints[each.name]) for each in fields(record_type)]


def filled(record_type: type[Record], given: Mapping[str, object]) -> Record:
    """Return a record with the values that a user gave. None stands for an option's default."""
    known = {each.name: each for each in declared_by(record_type) if not each.hidden}
    if unknown := sorted(given.keys() - known.keys()):
        raise RationaleError(f"There is no option {unknown[0]}. Give any of {', '.join(known)}.")
    values = {name: known[name].parse(each) for name, each in given.items() if each is not None}
    if lacking := [each for each in known.values() if each.required and each.name not in values]:
        raise RationaleError(f"{lacking[0].label} is missing. {lacking[0].help}", lacking[0].name)
    return record_type(**values)


def _declared(declaration: Field[Any], hint: Any) -> Option:
    if isinstance(hint, UnionType):
        hint = get_args(hint)[0]
    shape = _SHAPES.get(get_origin(hint), "one")
    factory = declaration.default_factory
    return Option(
        name=declaration.name,
        default=declaration.default if factory is MISSING else factory(),
        kind=hint if shape == "one" else get_args(hint)[0],
        shape=shape,
        **declaration.metadata,
    )
