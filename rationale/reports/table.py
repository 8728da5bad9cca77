"""A table whose numbers stay numbers until it is written, and the footnotes of its rows."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

import pandas as pd

MISSING = "–"
Result = Any  # a row of the frame of results, as `DataFrame.itertuples` gives it


@dataclass(frozen=True)
class Value:
    mean: float
    shape: str = "z.2f"  # as `format` takes it
    deviation: float | None = None
    interval: tuple[float, float] | None = None
    bold: bool = False
    mark: str = ""  # the result of a test

    def __str__(self) -> str:
        text = format(self.mean, self.shape)
        if self.interval:
            return f"{text} ({self.interval[0]:{self.shape}}–{self.interval[1]:{self.shape}})"
        return text if self.deviation is None else f"{text} ± {self.deviation:{self.shape}}"


Cell = str | int | float | Value | None
Heading = str | tuple[str, str]  # a title, or one that neighbours share and the title below it


def each_of(found: pd.DataFrame) -> list[Result]:
    return list(found.itertuples())


def percent(result: Result, decimals: int = 2) -> Value | None:
    """Return a result's mean ± deviation in percent, if it has a value."""
    if math.isnan(result.value):
        return None
    deviation = None if math.isnan(result.deviation) else 100 * result.deviation
    return Value(100 * result.value, f"z.{decimals}f", deviation)


def text_of(cell: Cell) -> str:
    return MISSING if cell is None else str(Value(cell) if isinstance(cell, float) else cell)


def lines(found: pd.DataFrame) -> list[list[Result]]:
    """Gather the results that bear one name, in the order in which they are met."""
    by_name = defaultdict(list)
    for result in each_of(found):
        by_name[result.kind, result.name].append(result)
    return list(by_name.values())


def notices_of(line: Sequence[Result], place: str) -> list[str]:
    """Return a line's notices. One that does not hold throughout names the places where it does."""
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for result in line:
        for notice in result.notes:
            places[notice][getattr(result, place)] = None
    everywhere = {getattr(result, place) for result in line}
    return [
        notice if own.keys() == everywhere else f"For {', '.join(own)}: {notice}"
        for notice, own in places.items()
    ]


@dataclass
class Footnotes:
    """Gives each distinct notice a letter, in the order in which they are met."""

    letters: dict[str, str] = field(default_factory=dict)  # by notice

    def marks(self, notices: Iterable[str]) -> str:
        """Return the letters of these notices, with commas between."""
        for notice in (wanted := list(dict.fromkeys(notices))):
            repeats, letter = divmod(len(self.letters), len(ascii_lowercase))
            self.letters.setdefault(notice, ascii_lowercase[letter] * (repeats + 1))
        return ",".join(sorted(self.letters[notice] for notice in wanted))

    def marked(self, name: str, notices: Iterable[str]) -> str:
        return f"{name} [{marks}]" if (marks := self.marks(notices)) else name

    def lines(self) -> list[str]:
        return [f"[{letter}] {notice}" for notice, letter in self.letters.items()]


class Table:
    """Rows of cells by heading. The first column names the rows."""

    def __init__(
        self,
        rows: Iterable[Mapping[Any, Cell]],
        notices: Iterable[Iterable[str]] = (),
        caption: str = "",
    ) -> None:
        """`notices` are those of each row, and become its footnotes."""
        self.rows, self.caption, footnotes = list(rows), caption, Footnotes()
        self.headings: list[Heading] = list(dict.fromkeys(key for row in self.rows for key in row))
        self.marks = [footnotes.marks(each) for each in notices] or [""] * len(self.rows)
        self.notes = footnotes.lines()
        self.rules: Collection[int] = ()  # the rows that have a line above them
        self.spreadsheet: pd.DataFrame | None = None  # for a CSV file, in place of the cells

    @classmethod
    def pivot(
        cls,
        found: pd.DataFrame,
        cells: Callable[[Result], Mapping[Any, Cell]],
        corner: str = "System",
        place: str = "corpus",
    ) -> "Table":
        """Return a row for each name among the results. `cells` places one result in its row."""
        rows = []
        for line in (every := lines(found)):
            rows.append({corner: line[0].name})
            for result in line:
                rows[-1].update(cells(result))
        return cls(rows, (notices_of(line, place) for line in every))

    def add(self, heading: str, cells: Iterable[Cell]) -> None:
        """Add a column on the right."""
        self.rows = [{**row, heading: cell} for row, cell in zip(self.rows, cells, strict=True)]
        self.headings.append(heading)

    def is_numeric(self, heading: Heading) -> bool:
        cells = (row.get(heading) for row in self.rows)
        return heading != self.headings[0] and any(
            isinstance(c, int | float | Value) for c in cells
        )

    def texts(self) -> list[dict[str, str]]:
        """Return the rows as plain text, with the letters of their notes after their names."""
        found = [{plain(h): text_of(row.get(h)) for h in self.headings} for row in self.rows]
        for row, marks in zip(found, self.marks, strict=True):
            row[plain(self.headings[0])] += f" [{marks}]" if marks else ""
        return found


def plain(heading: Heading) -> str:
    return heading if isinstance(heading, str) else " ".join(heading)
