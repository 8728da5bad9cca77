"""The rows that stand for a whole table while its columns are weighed."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal

from rationale.data import words
from rationale.data.importers.choices import NO_COLUMN, ChoiceNeededError, Choices, listed
from rationale.data.importers.columns import names
from rationale.data.importers.evidence import cells, weighing
from rationale.data.importers.evidence.cells import ByAnnotator
from rationale.data.importers.evidence.forms import Passage
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import BadRecordError, scalar
from rationale.errors import RationaleError

MAX_COLUMNS = 2000
_FIRST_ROWS, _FILLED_CELLS = 200, 40
_WIDE = re.compile("[\U00010000-\U0010ffff]")  # takes two UTF-16 units, which shifts offsets

Fields = Mapping[str, Any]
TextKind = Literal["text", "words", "paragraphs"]


def sampled(rows: Iterable[Row]) -> list[Row]:
    """Return the first rows, ever fewer of the later ones, and any that fill a sparse column."""
    kept, wide = [], 0
    filled: Counter[str] = Counter()
    for number, (place, row) in enumerate(rows):
        wanted = number < _FIRST_ROWS or number % (1 << number.bit_length() - 5) == 0
        for column, cell in row.items():
            if filled[column] < _FILLED_CELLS and not cells.is_empty(cell):
                filled[column] += 1
                wanted = True
            elif wide < _FILLED_CELLS and isinstance(cell, str) and not cell.isascii():
                found = _WIDE.search(cell) is not None
                wide, wanted = wide + found, wanted or found
        if len(filled) > MAX_COLUMNS:
            raise RationaleError(
                f"{place}: the rows have more than {MAX_COLUMNS:,} different fields. Give every "
                "document the same fields."
            )
        if wanted:
            kept.append((place, row))
    return kept


def flattened(row: Fields) -> Fields:
    """Return the row with its nested objects spread into columns such as "annotators.label"."""
    flat: dict[str, Any] = {}
    for column, cell in row.items():
        if isinstance(cell, dict) and _is_list_of_objects(cell):
            cell = [dict(zip(cell, each, strict=True)) for each in zip(*cell.values(), strict=True)]
        if isinstance(cell, list) and any(isinstance(each, dict) for each in cell):
            cell = [each for each in cell if each is not None]  # one who did not answer
        is_objects = isinstance(cell, list) and cell and all(isinstance(c, dict) for c in cell)
        if isinstance(cell, dict) and not _is_whole(column, cell):
            flat |= {f"{column}.{key}": value for key, value in flattened(cell).items()}
        elif is_objects and not cells.is_span(cell[0]):
            flat |= _by_key(column, cell)
        else:
            flat[column] = cell
    return flat


def _is_list_of_objects(cell: dict[str, Any]) -> bool:
    """Tell whether this is how Hugging Face stores a list of objects: a list for each key."""
    if not all(isinstance(each, list) for each in cell.values()):
        return False
    known = cells.is_span(cell) or "label" in cell
    return known and len(set(map(len, cell.values()))) == 1


def _is_whole(column: str, cell: dict[str, Any]) -> bool:
    has_a_role = any(names.rank(column, role) is not None for role in ("label", "evidence"))
    are_scores = all(isinstance(each, float) for each in cell.values())
    is_kept = column in ("meta", "metadata") or isinstance(cell, ByAnnotator) or "choices" in cell
    nested = any(isinstance(each, dict) and not cells.is_span(each) for each in cell.values())
    by_role = any(names.rank(key, r) is not None for key in cell for r in ("label", "evidence"))
    return (
        is_kept or cells.is_span(cell) or ((has_a_role or are_scores) and not (nested or by_role))
    )


def _by_key(column: str, items: Sequence[Fields]) -> dict[str, Any]:
    """Spread a list of objects, which may each be an annotator's answer."""
    people = [key for key in items[0] if names.names_a_person(key)]
    if not people and not names.hints_at(column, "person"):
        return {column: items}
    spread: dict[str, ByAnnotator] = {}
    for number, item in enumerate(items, start=1):
        who = scalar(item.get(people[0])) if people else None
        for key, value in item.items():
            if key not in people:
                answers = spread.setdefault(f"{column}.{key}", ByAnnotator())
                name = who or f"annotator {number}"
                answers[name] = [*_as_list(answers[name]), value] if name in answers else value
    return dict(spread)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def passage(cell: Any, kind: TextKind) -> Passage:
    """Return a text cell as a passage. Words that are given by sentence are joined."""
    value = cell if kind == "text" else cells.parsed(cell)
    if not isinstance(value, list):
        text = value if isinstance(value, str) else scalar(value) or ""
        return Passage(" ".join(text.split()), text.split()) if kind == "words" else Passage(text)
    nested = bool(value) and isinstance(value[0], list)
    if nested and not all(isinstance(sentence, list) for sentence in value):
        raise BadRecordError("its words must be one list, or a list for each sentence.")
    items = [word for sentence in value for word in sentence] if nested else value
    try:
        if kind == "paragraphs":
            return Passage("\n".join(items), paragraphs=items)
        return Passage(" ".join(items), items, sentences=value if nested else None)
    except TypeError:
        raise BadRecordError("one of its words is not text. Put each word in quotes.") from None


class Sample:
    def __init__(self, rows: Sequence[Fields], name: str, choices: Choices) -> None:
        self.rows, self.name, self.choices = rows, name, choices
        self.columns = list(dict.fromkeys(column for row in rows for column in row))
        self.made: set[str] = set()  # columns that the file does not have, made of two that it has
        # Each is worked out once for a column, or for a pair of columns.
        self.filled = cache(self._filled)
        self.text_kind = cache(self._text_kind)
        self.passages = cache(self._passages)
        self.fit = cache(self._fit)

    def chosen(self, choice: str, several: bool = False) -> list[str] | None:
        """Return the columns that the user named for a choice, or None if they left it open."""
        if (given := getattr(self.choices, choice)) is None:
            return None
        if given == NO_COLUMN:
            return []
        known = {names.plain(c): c for c in reversed(self.columns)} | {c: c for c in self.columns}
        wanted = given.split(",") if several and given not in known else [given]
        found = [known.get(each.strip()) or known.get(names.plain(each)) for each in wanted]
        if None in found:
            message = f"{self.name} has no column {wanted[found.index(None)]}."
            raise ChoiceNeededError(f"{message} It has {listed(self.columns)}.", choice)
        return list(filter(None, found))

    def by_name(self, role: str, free: Iterable[str]) -> str | None:
        """Return the column with the most usual name for a role."""
        ranks = {column: rank for column in free if (rank := names.rank(column, role)) is not None}
        return min(ranks, key=ranks.__getitem__, default=None)

    def unsure(self, cause: str, choice: str, candidates: Sequence[str]) -> ChoiceNeededError:
        flag = "--" + choice.replace("_", "-")
        return ChoiceNeededError(f"{self.name}: {cause} ({flag}).", choice, candidates)

    def is_prose(self, column: str) -> bool:
        """Tell whether most of a column's cells are several words."""
        texts = [each.text.strip() for each in self.passages(column) if each and each.text.strip()]
        several = sum(" " in text or words.is_unspaced(text[:200]) for text in texts)
        lists = [cells.parsed(cell) for cell in self.filled(column)[:20]]
        if self.text_kind(column) == "text" and not all(isinstance(c, str) for c in lists):
            return False
        tags = sum(all(map(cells.TAG.fullmatch, text[:200].split()[:9])) for text in texts)
        has_letters = sum(any(map(str.isalpha, text)) for text in texts)
        return min(several, has_letters, len(texts) - tags) > len(texts) / 3

    def pairs(self, column: str, text_column: str) -> list[weighing.Pair]:
        """Return each cell of a column with the text of its row."""
        together = zip(self.rows, self.passages(text_column), strict=True)
        return [(row.get(column), text) for row, text in together if text and text.text.strip()]

    def _filled(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows if not cells.is_empty(row.get(column))]

    def _text_kind(self, column: str) -> TextKind:
        if names.plain(column) in ("tokens", "words"):
            return "words"
        lists = [cells.parsed(cell) for cell in self.filled(column)[:20]]
        if not lists or not all(isinstance(each, list) for each in lists):
            return "text"
        items = [item for each in lists for item in each[:50]]
        long = sum(isinstance(item, str) and " " in item.strip() for item in items)
        return "paragraphs" if 2 * long > len(items) else "words"

    def _passages(self, column: str) -> list[Passage | None]:
        def of(cell: Any) -> Passage | None:
            try:
                return passage(cell, self.text_kind(column))
            except BadRecordError:
                return None

        return [of(row.get(column)) for row in self.rows]

    def _fit(self, column: str, text_column: str) -> weighing.Fit:
        fit = weighing.weigh(self.pairs(column, text_column))
        # Under such a name, a list of the wrong length is a fault, and not a list of positions.
        is_doubted = fit.form.startswith("positions") and names.promises_word_labels(column)
        return weighing.Fit("word-labels") if is_doubted else fit
