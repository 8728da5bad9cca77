"""Write a table as booktabs LaTeX that fits the page, as Markdown, or as HTML."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from rationale.reports import escaping

# Lengths are in em, and those of the page are the least among two-column papers at 10 and 11 pt.
_COLUMN, _PAGE, _LINES = 19.5, 41.0, 40
_GAP = 0.6  # between two columns
_NARROWEST_NAMES, _WIDEST_TEXT, _WIDEST_HEADING_WORD = 7.5, 11.0, 8.5
_LONGEST_UNBROKEN = 12  # characters
_GREEK = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "varepsilon",
    "κ": "kappa",
    "λ": "lambda",
    "ρ": "rho",
    "σ": "sigma",
    "τ": "tau",
}
_SYMBOLS = {
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "→": r"$\to$",
    '"': "”",  # the default font encoding has no straight one
    **{character: character for character in ",-"},
}
_NUMBER = re.compile(r"[-+−<]? ?\d[\d.,%]*( (±|to|→) [-+−]?[\d.]+| \(.*\d\))?|–|")


class Cell(NamedTuple):
    text: str
    bold: bool = False
    marks: str = ""  # raised: the letters of notes, or the result of a test


class Heading(NamedTuple):
    title: str
    above: str = ""  # neighbours with the same one share it


@dataclass(frozen=True, kw_only=True)
class Table:
    """The first column names the rows."""

    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    notes: Sequence[str] = ()  # each begins with its letter, as [a]
    rules: Collection[int] = ()  # the rows that have a line above them

    @classmethod
    def of(cls, frame: pd.DataFrame, caption: str = "", notes: Sequence[str] = ()) -> "Table":
        def cell(value: object) -> Cell:
            if value is None or value is pd.NA or value != value:
                return Cell("–")
            return Cell(f"{value:z.2f}" if isinstance(value, float) else str(value))

        rows = [list(map(cell, row)) for row in frame.itertuples(index=False)]
        headings = [Heading(str(name)) for name in frame.columns]
        return cls(headings=headings, rows=rows, caption=caption, notes=notes)

    def is_numeric(self, column: int) -> bool:
        return column > 0 and all(_NUMBER.fullmatch(row[column].text) for row in self.rows)

    def spans(self, columns: Sequence[int]) -> list[tuple[str, list[int]]]:
        """Return the upper headings of these columns, each with the columns that it spans."""
        runs = groupby(columns, lambda column: self.headings[column].above)
        return [(above, list(spanned)) for above, spanned in runs]


def markdown(table: Table) -> str:
    def text(content: str) -> str:
        return escaping.markdown_file(" ".join(content.split()))

    def cell(each: Cell) -> str:
        marks = " " + text(f"[{each.marks}]") if each.marks[:1].isalpha() else each.marks
        return (f"**{text(each.text)}**" if each.bold else text(each.text)) + marks

    lines = [
        [text(" ".join(filter(None, [each.above, each.title]))) for each in table.headings],
        ["--:" if table.is_numeric(column) else "---" for column in range(len(table.headings))],
        *(list(map(cell, row)) for row in table.rows),
    ]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [body, *map(text, [table.caption, *table.notes])])) + "\n"


def html(table: Table) -> str:
    """Return the table alone, without its caption and notes."""
    columns = range(len(table.headings))
    classes = [' class="number"' if table.is_numeric(column) else "" for column in columns]

    def cell(each: Cell, column: int) -> str:
        text = f"<b>{escape(each.text)}</b>" if each.bold else escape(each.text)
        text += f"<sup>{escape(each.marks)}</sup>" if each.marks else ""
        return f"<td{classes[column]}>{text}</td>" if column else f'<th scope="row">{text}</th>'

    upper = "".join(
        f'<th scope="colgroup" colspan="{len(spanned)}">{escape(above)}</th>'
        if above
        else "<td></td>" * len(spanned)
        for above, spanned in table.spans(columns)
    )
    lower = "".join(
        f'<th scope="col"{classes[column]}>{escape(table.headings[column].title)}</th>'
        for column in columns
    )
    head = (f"<tr>{upper}</tr>" if "<th" in upper else "") + f"<tr>{lower}</tr>"
    body = "".join(f"<tr>{''.join(map(cell, row, columns))}</tr>" for row in table.rows)
    return f'<table class="results"><thead>{head}</thead><tbody>{body}</tbody></table>'


def latex(table: Table) -> str:
    """Return floats that need booktabs alone, and are set at the text's size.

    Long names wrap. Columns that do not fit side by side go into panels, one under another, and
    what does not fit a page goes into a further float.
    """
    widths = _widths(table)
    panels = _panels(table, widths)
    taken = max((sum(widths[column] + _GAP for column in each) for each in panels), default=0)
    narrow = len(panels) <= 1 and taken + min(widths[0], _WIDEST_TEXT) <= _COLUMN
    room = (_COLUMN if narrow else _PAGE) - taken
    names = "l" if widths[0] <= room else rf"p{{\dimexpr\linewidth-{taken:.2f}em\relax}}"
    widths[0] = min(widths[0], room)

    caption = " ".join([table.caption, *table.notes]).strip()
    used = min(math.ceil(_width(caption) / (_COLUMN if narrow else _PAGE)), _LINES - 8)
    floats: list[list[str]] = [[]]
    for columns in panels or [[]]:
        for rows, height in _batches(
            table, columns, widths, _LINES - used if len(floats) == 1 else _LINES - 1
        ):
            if used + height > _LINES and floats[-1]:
                floats.append([])
                used = 1
            floats[-1].append(_tabular(table, rows, columns, widths, names))
            used += height

    environment = "table" if narrow else "table*"
    parts = [r"% Needs \usepackage{booktabs}."]
    for index, tabulars in enumerate(floats):
        parts += [
            rf"\begin{{{environment}}}[tp]",
            rf"\centering\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
            "\n\\par\\medskip\n".join(tabulars),
            rf"\caption{{{_text(caption if index == 0 else 'The previous table, continued.')}}}",
            rf"\end{{{environment}}}",
        ]
    source = "\n".join([*parts, ""])
    unicode = "% Needs a Unicode engine, such as lualatex, and a font with these characters.\n"
    return unicode * bool(escaping.beyond_pdflatex(source)) + source


WRITERS = {".tex": latex, ".md": markdown}


def _width(text: str) -> float:
    """Return an upper bound on the width of a text in Computer Modern or Times."""
    narrow, wide = sum(map(text.count, " .,:;()[]ijlft-")), sum(map(text.count, "MWmw%@&→—"))
    capitals = sum(each.isupper() or each in "±+−<>=#×≥" for each in text)
    beyond = sum(ord(each) > 0x2FF for each in text if each not in "–↑↓")
    return 0.56 * len(text) - 0.17 * narrow + 0.3 * wide + 0.24 * capitals + 0.5 * beyond


def _cell_width(cell: Cell, numeric: bool) -> float:
    if not numeric:
        return _width(cell.text) + 0.75 * _width(cell.marks)
    digits, stops = sum(map(str.isdigit, cell.text)), cell.text.count(".")
    rest = re.sub(r"[\d.]| (?=±)|(?<=±) ", "", cell.text)
    bold = 0.08 * len(cell.text.partition(" ")[0]) * cell.bold
    return 0.5 * digits + 0.28 * stops + _width(rest) + 0.34 * ("±" in rest) + bold


def _widths(table: Table) -> list[float]:
    widths = []
    for column, heading in enumerate(table.headings):
        numeric = table.is_numeric(column)
        widest = max((_cell_width(row[column], numeric) for row in table.rows), default=0)
        widest += _mark_room(table, column)
        words = [*heading.title.split(), *heading.above.split()]
        unbroken = min(max(map(_width, words), default=0), _WIDEST_HEADING_WORD)
        widths.append(max(unbroken, widest if numeric or not column else min(widest, _WIDEST_TEXT)))
    return widths


def _mark_room(table: Table, column: int) -> float:
    """Return the room that a column of numbers keeps for marks, so that its digits line up."""
    return 0.5 * (table.is_numeric(column) and any(row[column].marks for row in table.rows))


def _panels(table: Table, widths: Sequence[float]) -> list[list[int]]:
    """Share the columns out, keeping those under one upper heading together where they fit."""

    def fits(columns: Sequence[int]) -> bool:
        room = _PAGE - min(widths[0], _NARROWEST_NAMES)
        return sum(widths[column] + _GAP for column in columns) <= room

    panels: list[list[int]] = []
    for _, spanned in table.spans(range(1, len(widths))):
        for together in [spanned] if fits(spanned) else [[column] for column in spanned]:
            if not panels or not fits([*panels[-1], *together]):
                panels.append([])
            panels[-1] += together
    return panels


def _batches(
    table: Table, columns: Sequence[int], widths: Sequence[float], first_room: int
) -> list[tuple[list[int], int]]:
    """Return the rows in batches that each fit a page, with each batch's height in lines."""
    head, room = 5, first_room
    batches: list[tuple[list[int], int]] = [([], head)]
    for index, row in enumerate(table.rows):
        wrapped = [each for each in (0, *columns) if not table.is_numeric(each)]
        lines = max(math.ceil(_width(row[each].text) / widths[each]) or 1 for each in wrapped)
        rows, height = batches[-1]
        if rows and height + lines > room:
            batches.append(([index], head + lines))
            room = _LINES - 1
        else:
            batches[-1] = [*rows, index], height + lines
    return batches


def _tabular(
    table: Table, rows: Sequence[int], columns: Sequence[int], widths: Sequence[float], names: str
) -> str:
    def boxed(text: str, width: float, alignment: str, anchor: str = "b") -> str:
        if _width(text) <= width:
            return _text(text)
        return rf"\parbox[{anchor}]{{{width:.2f}em}}{{\{alignment}\strut {_text(text)}\strut}}"

    def cell(each: Cell, column: int) -> str:
        marks = rf"\textsuperscript{{{_text(each.marks)}}}" if each.marks else ""
        if column == 0:
            return (
                (r"\raggedright\hangindent=0.6em " if names != "l" else "{}")
                + _text(each.text)
                + marks
            )
        if not table.is_numeric(column):
            return boxed(each.text, widths[column], "raggedright", "t")
        mean, sign, deviation = (
            _text(part).replace("-", "$-$") for part in each.text.partition(" ± ")
        )
        number = (rf"\textbf{{{mean}}}" if each.bold else mean) + (
            sign and rf"\,$\pm$\,{deviation}"
        )
        return number + (rf"\makebox[0.5em][l]{{{marks}}}" if _mark_room(table, column) else "")

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \tabularnewline"

    upper, rules = [""], []
    for above, spanned in table.spans(columns):
        width, first = (
            sum(widths[each] + _GAP for each in spanned) - _GAP,
            columns.index(spanned[0]) + 2,
        )
        alignment = "c@{}" if spanned[-1] == columns[-1] else "c"
        upper.append(
            rf"\multicolumn{{{len(spanned)}}}{{{alignment}}}{{{boxed(above, width, 'centering')}}}"
        )
        rules.append(rf"\cmidrule(l){{{first}-{first + len(spanned) - 1}}}")
    sides = {each: "r" if table.is_numeric(each) else "l" for each in columns}
    titles = [
        boxed(
            table.headings[each].title, widths[each], "raggedleft" if side == "r" else "raggedright"
        )
        for each, side in sides.items()
    ]
    lines = [rf"\begin{{tabular}}{{@{{}}{names}{''.join(sides.values())}@{{}}}}", r"\toprule"]
    if any(table.headings[each].above for each in columns):
        lines += [line(upper), "".join(rules)]
    lines.append(line([_text(table.headings[0].title), *titles]))
    for index in rows:
        lines += [r"\midrule"] * (index == rows[0] or index in table.rules)
        lines.append(line([cell(table.rows[index][each], each) for each in (0, *columns)]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _text(text: str) -> str:
    """Escape a text, and let a long word such as a model's id break anywhere."""
    words = []
    for word in text.split():
        characters = [_SYMBOLS.get(each) or escaping.latex(each) for each in word]
        long = len(word) > _LONGEST_UNBROKEN and not (
            word.isalpha() and _width(word) < _NARROWEST_NAMES
        )
        words.append((r"\penalty500{}" if long else "").join(characters).replace("--", "-{}-"))
    return " ".join(words)
