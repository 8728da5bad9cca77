"""Write a table as booktabs LaTeX, Markdown, CSV or HTML."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import chain, groupby
from typing import TypeVar

import pandas as pd

from rationale.reports import escaping, spreadsheets
from rationale.reports.table import Cell, Heading, Table, Value, plain, text_of

FORMATS = {".tex": "LaTeX (booktabs)", ".md": "Markdown", ".csv": "CSV"}
# Widths are in em: the least column of a two-column paper, and the least page of a plain article.
_COLUMN, _PAGE, _GAP, _NARROWEST_NAMES, _WIDEST_TEXT = 19.5, 32.8, 0.8, 6.5, 11.0
_WIDEST_HEADING = 8.5
_PAGE_LINES, _HEAD_LINES, _MOST_CAPTION_LINES = 34, 5, 24
_LONGEST_UNBROKEN = 12  # characters

Item = TypeVar("Item")


def file(table: Table, suffix: str) -> bytes:
    """Return the content of a file that ends in one of FORMATS."""
    return {".tex": latex, ".md": markdown, ".csv": csv}[suffix](table).encode()


def csv(table: Table) -> str:
    if (frame := table.spreadsheet) is None:
        corner = plain(table.headings[0])
        frame = pd.DataFrame([*table.texts(), *({corner: note} for note in table.notes)])
    return spreadsheets.csv(frame).decode()


def markdown(table: Table) -> str:
    def text(content: str) -> str:
        return escaping.markdown_file(" ".join(content.split()))

    def cell(value: Cell, shown: str) -> str:
        if not isinstance(value, Value):
            return text(shown)
        return (f"**{shown}**" if value.bold else shown) + value.mark

    lines = [
        [text(plain(each)) for each in table.headings],
        ["--:" if table.is_numeric(each) else "---" for each in table.headings],
    ]
    for row, texts in zip(table.rows, table.texts(), strict=True):
        lines.append([cell(row.get(each), texts[plain(each)]) for each in table.headings])
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [body, *map(text, [table.caption, *table.notes])])) + "\n"


def html(table: Table) -> str:
    """Return the table alone, without its caption and notes."""
    corner, *columns = table.headings
    classes = {h: ' class="number"' if table.is_numeric(h) else "" for h in table.headings}

    def cell(value: Cell) -> str:
        if not isinstance(value, Value):
            return escape(text_of(value))
        return (f"<b>{value}</b>" if value.bold else str(value)) + _raised(value.mark)

    head = "".join(f'<th scope="col"{classes[h]}>{escape(_title(h))}</th>' for h in classes)
    if spans := _spans(columns):
        shared = (f'<th scope="colgroup" colspan="{len(own)}">{escape(t)}</th>' for t, own in spans)
        head = f"<td></td>{''.join(shared)}</tr><tr>{head}"
    body = "".join(
        f'<tr><th scope="row">{cell(row[corner])}{_raised(marks)}</th>'
        + "".join(f"<td{classes[each]}>{cell(row.get(each))}</td>" for each in columns)
        + "</tr>"
        for row, marks in zip(table.rows, table.marks, strict=True)
    )
    return f'<table class="results"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _raised(marks: str) -> str:
    return f"<sup>{marks}</sup>" if marks else ""


def _title(heading: Heading) -> str:
    return heading if isinstance(heading, str) else heading[1]


def _spans(columns: Sequence[Heading]) -> list[tuple[str, list[Heading]]]:
    """Return the titles that neighbours share, each with its columns."""
    shared = (each for each in columns if isinstance(each, tuple))
    return [(title, list(own)) for title, own in groupby(shared, lambda each: each[0])]


def latex(table: Table) -> str:
    """Return floats that need booktabs alone, and are set at the text's size.

    Long texts wrap. Columns that do not fit side by side go into a further panel, and rows that do
    not fit the page into a further float. Notes that would fill the page follow as a paragraph.
    """
    corner, *columns = table.headings
    widths = {each: _column_width(table, each) for each in columns}

    def across(together: Iterable[Heading]) -> float:
        return sum(widths[each] + _GAP for each in together)

    # The columns of one dataset stay together, where they fit.
    room, spans = _PAGE - _NARROWEST_NAMES, [own for _, own in _spans(columns)] or [columns]
    pieces = (piece for own in spans for piece in _packed(own, lambda c: across([c]), room))
    panels = [list(chain(*each)) for each in _packed(pieces, across, room)]
    taken = max(map(across, panels))
    narrow = taken + _column_width(table, corner) <= _COLUMN
    page, environment = (_COLUMN, "table") if narrow else (_PAGE, "table*")
    widths[corner] = page - taken
    caption, overflow = " ".join([table.caption, *table.notes]).strip(), ""
    if _width(caption) > _MOST_CAPTION_LINES * page:  # a caption cannot go on to the next page
        subject, _, overflow = caption.partition(". ")
        caption = f"{subject}. Its notes stand in the text."

    def height(row: int) -> int:
        """Return a row's lines. The caption's count towards the first."""
        lines = max(_lines(text_of(cell), widths[each]) for each, cell in table.rows[row].items())
        return lines + (0 if row else math.ceil(_width(caption) / page))

    batches = _packed(range(len(table.rows)), height, _PAGE_LINES - _HEAD_LINES)
    blocks = [(rows, [corner, *panel]) for panel in panels for rows in batches]
    parts = [r"% Needs \usepackage{booktabs}."]
    for together in _packed(blocks, lambda b: _HEAD_LINES + sum(map(height, b[0])), _PAGE_LINES):
        parts += [
            rf"\begin{{{environment}}}[tp]",
            rf"\centering\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
            "\n\\par\\medskip\n".join(_tabular(table, *block, widths) for block in together),
            rf"\caption{{{_text(caption)}}}",
            rf"\end{{{environment}}}",
        ]
        caption = "The previous table, continued."
    if overflow:
        parts.append(rf"{{\raggedright\textit{{Notes on the table.}} {_text(overflow)}\par}}")
    if escaping.beyond_pdflatex("".join(parts)):
        parts.insert(
            0, "% Needs a Unicode engine, such as lualatex, and a font with these characters."
        )
    return "\n".join([*parts, ""])


def _packed(items: Iterable[Item], size: Callable[[Item], float], room: float) -> list[list[Item]]:
    """Return the items in order, in batches that each fit the room."""
    batches: list[list[Item]] = [[]]
    for item in items:
        if batches[-1] and sum(map(size, [*batches[-1], item])) > room:
            batches.append([])
        batches[-1].append(item)
    return batches


def _lines(text: str, room: float) -> int:
    """Return how many lines the text takes in a column, where it breaks between words."""
    if _width(text) <= room:
        return 1
    return len(textwrap.wrap(text, max(1, int(len(text) * room / _width(text)))))


def _width(text: str) -> float:
    """Return an upper bound on the width of a text in Computer Modern or Times."""
    narrow = sum(map(text.count, " .,:;()[]il"))
    wide = sum(each.isupper() or each in "mw%@&±+<>=#" or not each.isascii() for each in text)
    return 0.56 * len(text) - 0.25 * narrow + 0.3 * wide


def _column_width(table: Table, heading: Heading) -> float:
    title = min(max(map(_width, plain(heading).split()), default=0), _WIDEST_HEADING)
    cells = (min(_width(text_of(row.get(heading))), _WIDEST_TEXT) for row in table.rows)
    return max(title, *cells)


def _tabular(
    table: Table, rows: Sequence[int], headings: Sequence[Heading], widths: dict[Heading, float]
) -> str:
    def cell(value: Cell, width: float, style: str = r"\raggedright") -> str:
        if isinstance(value, Value):
            number = str(value).replace("-", "$-$").replace(" ± ", r"\,$\pm$\,")
            mark = value.mark and rf"\rlap{{\textsuperscript{{{_text(value.mark)}}}}}"
            return (rf"\textbf{{{number}}}" if value.bold else number) + mark
        if _width(text_of(value)) <= width:
            return _text(text_of(value))
        return rf"\parbox[t]{{{width:.2f}em}}{{{style}\strut {_text(text_of(value))}\strut}}"

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \tabularnewline"

    corner, *columns = headings
    sides = "".join("r" if table.is_numeric(each) else "l" for each in headings)
    lines = [rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}", r"\toprule"]
    upper, rules = [""], []
    for title, own in _spans(columns):
        shared = cell(title, sum(map(widths.__getitem__, own)), style=r"\centering")
        upper.append(rf"\multicolumn{{{len(own)}}}{{c@{{}}}}{{{shared}}}")
        rules.append(rf"\cmidrule(l){{{headings.index(own[0]) + 1}-{headings.index(own[-1]) + 1}}}")
    if rules:
        lines += [line(upper), "".join(rules)]
    styles = (r"\raggedleft" if side == "r" else r"\raggedright" for side in sides)
    lines.append(line(cell(_title(h), widths[h], next(styles)) for h in headings))
    for index in rows:
        if index == rows[0] or index in table.rules:
            lines.append(r"\midrule")
        row = table.rows[index]
        name, marks = text_of(row[corner]), table.marks[index]
        is_long = _width(name + marks) > widths[corner]
        name = _text(name) + (marks and rf"\textsuperscript{{{marks}}}")
        if is_long:  # it takes what the columns leave of the page
            left = rf"\dimexpr\linewidth-{sum(widths[each] + _GAP for each in columns):.2f}em"
            name = rf"\parbox[t]{{{left}}}{{\raggedright\hangindent=0.6em\strut {name}\strut}}"
        lines.append(line([name, *(cell(row.get(each), widths[each]) for each in columns)]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _text(text: str) -> str:
    """Escape a text, and let a long word such as a model's id break anywhere."""
    words = []
    for word in text.split():
        joint = r"\penalty500{}" if len(word) > _LONGEST_UNBROKEN else ""
        words.append(joint.join(map(escaping.latex_in_table, word)).replace("--", "-{}-"))
    return " ".join(words)
