"""The rows of CSV, TSV and Excel files. Every cell stays text, and the header is looked for."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

from rationale.data.importers.columns.names import names_a_text
from rationale.data.importers.files import LIMIT, part_named, split_named
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import scalar
from rationale.errors import RationaleError

_SEPARATORS = "\t,;|"
_ROWS_TO_LOOK_AT = 30

Cells = tuple[str, Sequence[str]]  # the place, and the cells

csv.field_size_limit(64_000_000)


def is_table(head: Sequence[str], suffix: str, text_column: str | None) -> bool:
    """Tell whether a file's first lines are a table's. Prose has commas too, but no columns."""
    named, rows, _ = max(_fit(head, each, text_column) for each in _SEPARATORS)
    lines = min(_ROWS_TO_LOOK_AT, sum(map(bool, map(str.strip, head))))
    return suffix in (".csv", ".tsv") or named or rows >= 0.8 * lines


def csv_rows(text: TextIO, name: str, text_column: str | None) -> Iterator[Row]:
    head = list(islice(text, 10 * _ROWS_TO_LOOK_AT))
    separator = max(_SEPARATORS, key=lambda each: _fit(head, each, text_column))
    # Most programs that write tabs quote nothing, and then a text may begin with a quote.
    lines = [*head, *text] if separator == "\t" else None
    bare = lines is not None and not _is_quoted(lines)
    yield from _named(_cells(lines or chain(head, text), name, separator, bare), name, text_column)


def _is_quoted(lines: Sequence[str]) -> bool:
    """Tell whether quoting rules apply. They do not if they would break a table that is whole."""
    try:
        rows = sum(1 for _ in csv.reader(lines, delimiter="\t", strict=True))
    except csv.Error:
        rows = -1
    tabs = {line.count("\t") for line in lines} - {0}
    every_line_is_a_row = len(tabs) == 1 and all(
        "\t" in line for line in lines[_ROWS_TO_LOOK_AT:] if line.strip()
    )
    return rows == len(lines) or not every_line_is_a_row or (rows > 0 and _any_short(lines))


def _any_short(lines: Sequence[str]) -> bool:
    body = [line for line in lines if line.strip()]
    first = next(index for index, line in enumerate(body) if "\t" in line)
    return any("\t" not in line for line in body[first:])


def _fit(head: Sequence[str], separator: str, text_column: str | None) -> tuple[bool, int, int]:
    """Return whether a header names the text, and how many rows share a width of two or more."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(csv.reader(head, delimiter=separator), _ROWS_TO_LOOK_AT)
    named = [row for row in rows if any(names_a_text(cell, text_column) for cell in row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if named and len(named[0]) == 1:  # a table of one column has no separator to go by
        return True, -sum(widths.values()), 0
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return bool(named), count, width


def _cells(lines: Iterable[str], name: str, separator: str, bare: bool) -> Iterator[Cells]:
    last = ""

    def remembered() -> Iterator[str]:
        nonlocal last
        for last in lines:  # noqa: UP028 (the loop keeps the last line)
            yield last

    reader = csv.reader(
        remembered(),
        delimiter=separator,
        quotechar=None if bare else '"',
        strict=True,
        skipinitialspace=True,
    )
    line, width = 1, 0
    try:
        for cells in reader:
            if any(cells) and len(cells) < width and not last.endswith(("\n", "\r")):
                raise csv.Error("unexpected end of data")
            yield f"{name}, line {line}", cells
            line, width = reader.line_num + 1, len(cells) or width
    except csv.Error as error:
        cause = (
            "the file is cut off"
            if "end of data" in str(error)
            else f"a quote is out of place ({error})"
        )
        raise RationaleError(f"{name}, line {line}: {cause}. Save the table again.") from error


def excel_rows(content: bytes, name: str, text_column: str | None) -> Iterator[Row]:
    """Yield the rows of the sheets named for splits, and of those like the first with texts."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as zipped:
            LIMIT.check(name, sum(each.file_size for each in zipped.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state the wrong ones
        headers = {sheet: _header(sheet, text_column) for sheet in book.worksheets}
        named = [
            sheet
            for sheet, header in headers.items()
            if split_named(sheet.title) or (header and part_named(sheet.title))
        ]
        with_texts = [sheet for sheet in headers if headers[sheet]]
        first = (named or with_texts or book.worksheets)[0]
        sheets = [
            sheet
            for sheet, header in headers.items()
            if sheet is first or sheet in named or (header and header == headers[first])
        ]
        for sheet in sheets:
            split = {"split": sheet.title} if len(sheets) > 1 else {}
            for place, row in _named(_sheet(sheet, name), name, text_column):
                yield place, split | row
    except RationaleError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part makes its code raise
        raise RationaleError(
            f"{name} is a damaged or cut-off Excel file ({str(error)[:100]}). "
            "Save it again as .xlsx."
        ) from error


def _header(sheet: Any, text_column: str | None) -> set[str]:
    """Return the cells of a sheet's first row that names a text, or none."""
    head = (cells for _, cells in islice(_sheet(sheet, ""), _ROWS_TO_LOOK_AT))
    naming = (cells for cells in head if any(names_a_text(cell, text_column) for cell in cells))
    return set(filter(None, next(naming, ())))


def _sheet(sheet: Any, name: str) -> Iterator[Cells]:
    def text(cell: Any) -> str:
        if isinstance(cell.value, str):
            return cell.value.replace("_x000D_", "\r")
        shown = scalar(cell.value) or ""
        padded = shown and set(cell.number_format) == {"0"}  # an id that is shown as 007
        return shown.zfill(len(cell.number_format)) if padded else shown

    for number, cells in enumerate(sheet.iter_rows(), start=1):
        yield f"{name}, sheet {sheet.title}, row {number}", [text(cell) for cell in cells]


def _named(rows: Iterable[Cells], name: str, text_column: str | None) -> Iterator[Row]:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    head = list(islice(filled, _ROWS_TO_LOOK_AT))
    if not head:
        return

    first = _header_row([cells for _, cells in head], text_column)
    header = [cell.strip() for cell in head[first][1]]
    if _is_data(header, [cells for _, cells in head[first + 1 :]], text_column):
        header, first = [f"column {n}" for n in range(1, len(header) + 1)], first - 1
    if twice := [
        each for each, count in Counter(map(str.lower, header)).items() if each and count > 1
    ]:
        raise RationaleError(f"{head[first][0]}: two columns are named {twice[0]}. Rename one.")
    for place, cells in chain(head[first + 1 :], filled):
        if any(cell.strip() for cell in cells[len(header) :]):
            raise RationaleError(
                f"{place}: {len(cells)} cells under a header of {len(header)}. Put quotes around "
                "a text that holds the separator."
            )
        if [cell.strip() for cell in cells] != header:  # joined files repeat their header
            padded = chain(cells, [""] * len(header))
            yield place, {each: cell for each, cell in zip(header, padded, strict=False) if each}


def _header_row(head: Sequence[Sequence[str]], text_column: str | None) -> int:
    """Return the fullest row that names the text, or else the first that is no title."""
    filled = [sum(map(bool, cells)) for cells in head]
    named = [n for n, row in enumerate(head) if any(names_a_text(c, text_column) for c in row)]
    # pandas leaves the first name empty, and a first document may have an empty cell.
    first = next(
        n for n, count in enumerate(filled) if count >= min(max(filled), max(2, max(filled) - 1))
    )
    return max(named, key=filled.__getitem__, default=first)


def _is_data(first: Sequence[str], rest: Sequence[Sequence[str]], text_column: str | None) -> bool:
    """Tell whether the first row is a document: one of its cells, such as its label, recurs."""
    if any(names_a_text(cell, None) for cell in first) or len(first) < 2:
        return False
    others = [row for row in rest if [cell.strip() for cell in row] != list(first)]
    recurs = any(
        c and c == row[n].strip() for row in others for n, c in enumerate(first[: len(row)])
    )
    is_chosen = any(names_a_text(cell, text_column) for cell in first)
    return recurs and not is_chosen and any(" " in cell or not cell.isascii() for cell in first)
