"""A file's records, with each field under its path, and with a table's words gathered."""

from collections.abc import Iterable, Sequence
from typing import Any

from rationale.data.dataset import Split
from rationale.data.scores import files
from rationale.data.scores.choices import ScoreChoices
from rationale.data.scores.names import ROLES, Fields, first_of, flattened, name_of, quoted, role_of
from rationale.data.tables.cells import BadRecordError, Row, scalar, shorten
from rationale.data.tables.paths import search
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError
from rationale.errors import RationaleError

Paths = dict[str, str]  # the field for each role

SAMPLE = 50  # records on which a field can be ruled out. The one that is read is checked on all.
_OPTIONS = ("field", "id_field", "tokens_field", "position_field", "prediction_field")
_OF_A_WORD = ("tokens", "scores", "quotes", "start", "end", "position")
_SYSTEMS = ("method", "explainer", "model", "system", "seed", "epoch", "layer", "head")
_RANKS = {name: rank for rank, name in enumerate(ROLES)}


class Records:
    def __init__(self, rows: Sequence[Row], choices: ScoreChoices) -> None:
        self.rows, self.choices = [(place, _flat(row)) for place, row in rows], choices
        self.paths = list(dict.fromkeys(path for _, row in self.rows for path in row))
        self.gathered: set[str] = set()  # the columns that had a row for each word
        self._values: dict[str, list[Any]] = {}
        self._doubts: list[str] = []
        self._likeliest: dict[str, str] = {}  # the options that would settle them
        chosen = {name: getattr(choices, name) for name in _OPTIONS}
        self.chosen = {path: name for name, path in chosen.items() if path and path != NO_FIELD}
        for path, option in self.chosen.items():
            if not self.within(path):
                self._add(path, [search(path, row) for _, row in rows], option)

    def _add(self, path: str, values: Sequence[Any], option: str) -> None:
        if all(each is None for each in values):
            message = f"{self.rows[0][0]}: no field {path}. It has {', '.join(self.paths)}."
            raise RationaleError(message, option, self.paths)
        for (_, row), value in zip(self.rows, values, strict=True):
            row.update(flattened(value, path))
        self.paths = list(dict.fromkeys(path for _, row in self.rows for path in row))

    def doubt(self, sentence: str, **likeliest: str) -> None:
        """Note what the file leaves open, so that one question can ask all of it."""
        self._doubts.append(sentence)
        self._likeliest |= likeliest

    def ask(self) -> None:
        """Raise the question, with an example of each field, if there is any doubt."""
        if self._doubts:
            cause, filled = " ".join(self._doubts), list(filter(self.values, self.paths))
            option = next(iter(self._likeliest), "field")
            error = ChoiceNeededError(f"{self.rows[0][0]}: {cause}", option, filled)
            error.suggested = self._likeliest
            error.examples = {path: shorten(self.values(path)[0]) for path in filled}
            raise error

    def within(self, path: str) -> list[str]:
        """Return the path and those of the fields inside it."""
        inner = (f"{path}.", f"{path}[*]", f"{quoted(path)}.", f"{quoted(path)}[*]")
        return [each for each in self.paths if each == path or each.startswith(inner)]

    def values(self, path: str) -> list[Any]:
        """Return a field's values, without the empty ones."""
        if path not in self._values:
            own = (row.get(path) for _, row in self.rows)
            self._values[path] = [each for each in own if each not in (None, "", [], {})]
        return self._values[path]

    def texts(self, path: str) -> list[str]:
        """Return a field's values as ids are written."""
        values = self.values(path)
        return [str(x) if isinstance(x, list | dict) else scalar(x) or "" for x in values]

    def as_long_as(self, path: str) -> list[str]:
        """Return the other fields that have an item for each of this one's, in every record."""
        rows = [row for _, row in self.rows if isinstance(row.get(path), list)]

        def is_as_long(other: str) -> bool:
            pairs = [(row[other], row[path]) for row in rows if row.get(other)]
            return bool(pairs) and all(isinstance(a, list) and len(a) == len(b) for a, b in pairs)

        return [other for other in self.paths if other != path and is_as_long(other)]

    def is_stray(self, path: str) -> bool:
        """Tell whether only one of many records has a field, as when its name has a number."""
        return len(self.values(path)) == 1 and len(self.rows) > SAMPLE

    def is_of_items(self, path: str) -> bool:
        """Tell whether a field has a value for each word or span, and not one for the document."""
        return "[*]" in path or path in self.gathered

    def named_for(self, role: str, near: str = "") -> list[str]:
        """Return the fields with a usual name for a role: first those in the object of `near`."""

        def distance(path: str) -> tuple[bool, int, int]:
            is_apart = path.rpartition(".")[0] != near.rpartition(".")[0]
            return is_apart, path.count("."), _RANKS[name_of(path)]

        paths = (path for path in self.paths if role_of(path) == role and path not in self.chosen)
        return sorted(paths, key=distance)

    def holding(self, splits: Iterable[Split]) -> list[str]:
        """Return the fields whose values are mostly ids of the splits, those named so first."""
        ids = {id for split in splits for id in split.ids}
        paths = self.named_for("id") + [x for x in self.paths if role_of(x) in (None, "position")]
        own = {
            x: set(self.texts(x)) for x in paths if not isinstance(first_of(self.values(x)), list)
        }
        found = [path for path in own if len(own[path] & ids) > len(own[path]) / 2]
        return sorted(
            found, key=lambda x: (role_of(x) != "id", -len(own[x] & ids) / len(own[x] | ids))
        )

    def gather(self, key: str | None) -> None:
        """Make one record of the rows that share a key, if there is a row for each word or span."""
        if any(isinstance(each, list | dict) for _, row in self.rows for each in row.values()):
            return
        split = next(iter(self.named_for("split")), "")
        groups: dict[Any, list[Row]] = {}
        for place, row in self.rows:
            groups.setdefault((row.get(split), row.get(key or "", place)), []).append((place, row))
        repeats = len(groups) < len(self.rows) and not self.named_for("answer")
        if not repeats and not (self.named_for("tokens") and self.named_for("scores")):
            return
        for path in self.paths:
            varies = any(len({row.get(path) for _, row in own}) > 1 for own in groups.values())
            if varies and name_of(path) in _SYSTEMS:
                raise RationaleError(f"{self.rows[0][0]}: more than one {path}. Save each apart.")
            is_number = not role_of(path) and not isinstance(self.rows[0][1].get(path), str)
            if path != key and (varies or is_number or role_of(path) in _OF_A_WORD):
                self.gathered.add(path)
        self.rows, self._values = [], {}
        for (_, id), own in groups.items():
            with files.at(own[0][0]):
                if key is None or id in (None, ""):
                    raise BadRecordError("it does not name its document.", "id_field")
            columns = {path: [row.get(path) for _, row in own] for path in self.gathered}
            self.rows.append((own[0][0], own[0][1] | columns))

    def selected(self, readings: Sequence[Paths], count: int | None = None) -> list[Row]:
        """Return the first records by role, each by the first reading whose evidence it has."""
        found = []
        for place, row in self.rows[:count]:
            filled = (x for x in readings if row.get(next(iter(x.values()), "")) is not None)
            with files.at(place):
                found.append((place, self._select(row, next(filled, readings[0]))))
        return found

    def _select(self, row: Fields, paths: dict[str, str]) -> Fields:
        """Return a record's values by role, with its items in order and divided by class."""
        # An empty list of objects has no columns of its own.
        found: Fields = {
            role: row.get(p, row.get(p.partition("[*]")[0])) for role, p in paths.items()
        }
        columns = [role for role in _OF_A_WORD if found.get(role)]
        classes = found.pop("class_of_each", None) or [None] * len(found.get("position") or ())
        by_class: dict[Any, list[int]] = {}
        for number, name in enumerate(classes):
            by_class.setdefault(name, []).append(number)
        for numbers in by_class.values() if found.get("position") else ():
            if len({found["position"][n] for n in numbers}) == len(numbers):  # not by sentence
                numbers.sort(key=found["position"].__getitem__)
        own = {
            name: {role: [found[role][n] for n in numbers] for role in columns}
            for name, numbers in by_class.items()
        }
        found |= next(iter(own.values()), {})
        if len(own) > 1:
            if any(each.get("tokens") != found.get("tokens") for each in own.values()):
                raise BadRecordError("its classes do not have one score each for the same words.")
            found["scores"] = {name: each["scores"] for name, each in own.items()}
        elif own.keys() - {None}:
            found["explained"] = classes[0]
        if found.get("tokens") and paths["tokens"] in self.gathered:
            found["tokens"] = [scalar(each) or "" for each in found["tokens"]]
        return _with_places(found, are_tokens="token" in name_of(paths.get("tokens", "")))


def _with_places(found: Fields, *, are_tokens: bool) -> Fields:
    """Join the columns of starts and ends to the quotes, or into offsets or spans."""
    if found.get("start") is None:
        return found
    if "quotes" in found:
        pairs = zip(found["quotes"], found["start"], strict=True)
        return found | {"quotes": [{"text": text or "", "start": start} for text, start in pairs]}
    kept = [n for n, start in enumerate(found["start"]) if start is not None]
    found |= {role: [found[role][n] for n in kept] for role in _OF_A_WORD if found.get(role)}
    bounds = list(zip(found["start"], found["end"] or (), strict=True))
    return found | {"offsets" if are_tokens else "spans": bounds}


def _flat(record: Fields) -> Fields:
    flat: Fields = {}
    for key, value in record.items():
        inner = dict(flattened(value, quoted(key))) if isinstance(value, list | dict) else {}
        flat |= inner if inner and quoted(key) not in inner else {key: value}
    return flat
