"""A table's fields, nested ones too, and rows that show each kind of value in each of them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from rationale.data import words
from rationale.data.importers import names
from rationale.data.importers.choices import FORMS
from rationale.data.importers.evidence import forms, proof, spans
from rationale.data.importers.evidence.forms import ByAnnotator, Passage, is_empty
from rationale.data.importers.record import Account, Fields
from rationale.data.tables.cells import BadRecordError, Row, parsed, scalar, shorten
from rationale.data.tables.paths import search
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed
from rationale.errors import RationaleError

MAX_COLUMNS = 2000
REJECTED = re.compile(r"(reject|discard|cancell?|delet|skipp?|ignor)(ed?)?|invalid", re.IGNORECASE)
YES, NO = ("true", "1", "yes"), ("false", "0", "no")
_FIRST_ROWS, _OF_EACH_KIND = 64, 20
_TRIED_CHARACTERS = 200_000  # of texts, on which a column's forms are tried
# Closing tags, stars, and characters of two UTF-16 units, which shift offsets.
_TELLING = re.compile("</[\\w:-]{1,40}>|&lt;/|\\[/|\\]\\]|\\*|[\U00010000-\U0010ffff]")
_COMMA = re.compile(r",(?![^{\[(]*[}\])])")  # one that is not within a path's brackets


def flattened(row: Fields) -> dict[str, Any]:
    """Return the row with its nested objects spread into fields such as "votes[].label"."""
    flat: dict[str, Any] = {}
    for column, cell in row.items():
        value = spans.transposed(parsed(cell))
        first = next(filter(None, value), None) if isinstance(value, list) else None
        if isinstance(value, dict) and not _is_whole(column, value):
            flat |= {f"{column}.{key}": each for key, each in flattened(value).items()}
        elif isinstance(first, dict) and not _is_span(first):
            flat |= _by_key(column, [flattened(each) for each in value if isinstance(each, dict)])
        else:
            flat[column] = value if isinstance(first or value, dict) and value else cell
    return flat


def _is_span(item: Fields) -> bool:
    inner = (each[0] for each in item.values() if isinstance(each, list) and each)
    return bool(spans.by_role(item)) and not any(isinstance(each, dict) for each in inner)


def _is_whole(column: str, cell: Fields) -> bool:
    """Tell whether an object is one value: a span, or labels or evidence by class or annotator."""

    def has_role(name: str) -> bool:
        return any(names.rank(name, role) for role in ("text", "label", "evidence"))

    is_span = spans.roles_of(tuple(cell)) and _is_span(cell) and not names.rank(column, "text")
    if is_span or "choices" in cell:
        return True
    is_deep = any(isinstance(each, dict) and not _is_span(each) for each in cell.values())
    is_answer = names.rank(column, "label") or names.rank(column, "evidence")
    return bool(is_answer) and not is_deep and not any(map(has_role, cell))


def _by_key(column: str, items: Sequence[Fields]) -> dict[str, Any]:
    """Spread a list of objects, which may each be an annotator's answer."""
    keys = dict.fromkeys(key for item in items for key in item)
    person = next(filter(names.names_a_person, keys), "")
    people = [str(item.get(person) or f"annotator {n}") for n, item in enumerate(items, start=1)]
    spread: dict[str, Any] = {}
    are_answers = (person or names.hints_at(column, "annotator")) and len(set(people)) == len(items)
    for key in (key for key in keys if key != person or not are_answers):
        values = [item.get(key) for item in items]
        if are_answers:
            spread[f"{column}[].{key}"] = ByAnnotator(zip(people, values, strict=True))
        else:
            spread[f"{column}[].{key}"] = values
    return spread


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    elif not is_empty(value):
        yield value


def _kinds(cell: Any) -> Iterable[object]:
    """Return what tells a cell from the others of its column, as far as its reading goes."""
    if isinstance(cell, str):
        signs = {sign if sign.isascii() else "wide" for sign in _TELLING.findall(cell)}
        return (
            [cell]
            if REJECTED.fullmatch(cell) or cell.lower() in YES + NO
            else [cell[0] in "[{", *signs]
        )
    first = cell[0] if isinstance(cell, list) else cell
    return [(type(cell), tuple(first) if isinstance(first, dict) else str(first).lower() in YES)]


def passage(cell: Any, kind: str) -> Passage:
    """Return a cell of "text", "words" or "paragraphs" as a passage."""
    value = cell if kind == "text" else parsed(cell)
    if not isinstance(value, list):
        text = value if isinstance(value, str) else scalar(value) or ""
        return Passage(" ".join(text.split()), text.split()) if kind == "words" else Passage(text)
    nested = bool(value) and all(isinstance(sentence, list) for sentence in value)
    items = [word for sentence in value for word in sentence] if nested else value
    try:
        if kind == "paragraphs":
            return Passage("\n".join(items), paragraphs=items)
        return Passage(" ".join(items), items, sentences=value if nested else None)
    except TypeError:
        raise BadRecordError("one of its words is not text. Put each word in quotes.") from None


class Sample:
    """Every row is looked at. The first are kept, ever fewer later ones, and any of a new kind."""

    def __init__(self, rows: Iterable[Row], account: Account) -> None:
        self.account, self.choices = account, account.choices
        self.rows: list[dict[str, Any]] = []
        self.paths: list[str] = []  # the columns that are made by a JMESPath
        self.last: Fields = {}
        self._whole: list[Fields] = []
        columns: dict[str, Any] = {}
        seen: Counter[object] = Counter()
        for number, (place, row) in enumerate(rows):
            flat = self.last = flattened(row)
            kinds = [(c, k) for c, cell in flat.items() if not is_empty(cell) for k in _kinds(cell)]
            seen.update(kinds)
            if len(columns := columns | flat) > MAX_COLUMNS:
                cause = f"the rows have more than {MAX_COLUMNS:,} different fields."
                raise RationaleError(f"{place}: {cause} Give every document the same fields.")
            is_due = number % (1 << (number // _FIRST_ROWS).bit_length() * 2) == 0
            if is_due or any(seen[kind] <= _OF_EACH_KIND for kind in kinds):
                self.rows.append(flat)
                self._whole.append(row)
        self.columns = list(columns)
        # Each is worked out once for a column, or for a pair of columns.
        self.filled, self.text_kind = cache(self._filled), cache(self._text_kind)
        self.passages, self.fits = cache(self._passages), cache(self._fits)
        for start, end in spans.pairs_of_ends(tuple(columns)):
            self._add(f"{{start: {json.dumps(start)}, end: {json.dumps(end)}}}")
        account.examples |= {c: shorten(next(iter(self.filled(c)), "")) for c in self.columns}

    def fields(self, row: Fields) -> dict[str, Any]:
        flat = flattened(row)
        return flat | {path: search(path, {**row, **flat}) for path in self.paths}

    def _add(self, path: str) -> bool:
        """Make a column of what a path finds, and tell whether it finds anything."""
        found = [search(path, {**a, **b}) for a, b in zip(self._whole, self.rows, strict=True)]
        if all(each is None for each in found):
            return False
        for row, value in zip(self.rows, found, strict=True):
            row[path] = value
        self.paths.append(path)
        self.columns.append(path)
        self.account.examples[path] = shorten(next(filter(None, found), ""))
        return True

    def column(self, given: str, option: str) -> str:
        """Return the column that the user means by a name or a path."""
        alike = [] if set("[{") & set(given) else self.columns
        if given in self.columns or self._add(given):
            return given
        if found := next((c for c in alike if names.plain(c) == names.plain(given)), None):
            return found
        raise ChoiceNeededError(f"it has no column {given}. It has {listed(self.columns)}.", option)

    def chosen(self, option: str) -> list[str] | None:
        """Return the columns that the user named for an option, or None if they left it open."""
        if (given := getattr(self.choices, option)) in (None, NO_FIELD):
            return None if given is None else []
        several = [given] if given in self.columns else _COMMA.split(given)
        return [self.column(each.strip(), option) for each in several]

    def is_prose(self, column: str) -> bool:
        """Tell whether many of a column's cells are several words, and not tags or numbers."""
        texts = [each.text.strip()[:200] for each in self.passages(column).values()]
        prose = [
            text
            for text in texts
            if (" " in text or words.is_unspaced(text))
            and any(map(str.isalpha, text))
            and not all(map(forms.TAG.fullmatch, text.split()[:-1] or [text]))
        ]
        return len(prose) > len(texts) / 3

    def _filled(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows if not is_empty(row.get(column))]

    def _text_kind(self, column: str) -> str:
        if names.plain(column) in ("tokens", "words"):
            return "words"
        lists = list(map(parsed, self.filled(column)))
        if not lists or not all(isinstance(each, list) for each in lists):
            return "text"
        are_long = [" " in str(item).strip() for item in leaves(lists)]
        return "paragraphs" if 2 * sum(are_long) > len(are_long) else "words"

    def _passages(self, column: str) -> dict[int, Passage]:
        found = {}
        for number, row in enumerate(self.rows):
            try:
                found[number] = passage(row.get(column), self.text_kind(column))
            except BadRecordError:
                continue
        return {number: each for number, each in found.items() if each.text.strip()}

    def pairs(self, column: str, text: str) -> proof.Pairs:
        """Return a column's filled cells, each with its text. Of long texts, only some."""
        cells = ((n, self.rows[n].get(column), each) for n, each in self.passages(text).items())
        filled = [(n, (cell, each)) for n, cell, each in cells if any(True for _ in leaves(cell))]
        size = sum(len(each.text) for _, (_, each) in filled)
        return dict(filled[:: size // _TRIED_CHARACTERS + 1])

    def _fits(self, column: str, text: str) -> list[proof.Fit]:
        return proof.fits(pairs, FORMS) if (pairs := self.pairs(column, text)) else []
