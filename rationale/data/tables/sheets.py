"""The rows of CSV, TSV and Excel files. Every cell stays text, and the header is looked for."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice
from typing import Any, TextIO

from rationale.data.tables.cells import Row, scalar
from rationale.data.tables.files import LIMIT, part_named, split_named
from rationale.errors import RationaleError

_SEPARATORS = "\t,;|"
_HEAD = 30  # rows, among which the header stands

Cells = tuple[str, Sequence[str]]  # the place, and the cells
IsHeading = Callable[[str], bool]

csv.field_size_limit(64_000_000)


def csv_rows(text: TextIO, name: str, is_heading: IsHeading) -> Iterator[Row]:
    lines = list(text)
    separator = max(_SEPARATORS, key=lambda each: _regularity(lines, each, is_heading))
    # Most programs that write tabs quote nothing, and then a text may begin with a quote.
    quote = '"' if separator != "\t" or _is_quoted(lines) else None
    return _named(_cells(lines, name, separator, quote), is_heading)


def _first_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(csv.reader(lines, delimiter=separator), _HEAD)
    return rows


def _regularity(lines: Sequence[str], separator: str, is_heading: IsHeading) -> tuple[int, ...]:
    """Return whether there is a header, and how many rows share a width of two or more."""
    rows = _first_rows(lines, separator)
    headers = [row for row in rows if any(map(is_heading, row))]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if headers and len(headers[0]) == 1:  # a table of one column has no separator to go by
        return True, -widths.total(), 0
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return bool(headers), count, width


def _is_quoted(lines: Sequence[str]) -> bool:
    """Tell whether quoting rules apply. They do not if they would break a table that is whole."""
    with suppress(csv.Error):
        if sum(1 for _ in csv.reader(lines, delimiter="\t", strict=True)) == len(lines):
            return True
    body = dropwhile(lambda line: "\t" not in line, filter(str.strip, lines))
    return len({line.count("\t") for line in body}) > 1


def _is_padded(lines: Sequence[str], separator: str) -> bool:
    """Tell whether a space after the separator is layout. Otherwise offsets count it."""
    later = [cell[:2] for row in _first_rows(lines, separator) for cell in row[1:] if cell]
    return ' "' in later or (bool(later) and all(cell[0] == " " for cell in later))


def _cells(lines: Sequence[str], name: str, separator: str, quote: str | None) -> Iterator[Cells]:
    is_padded = _is_padded(lines, separator)
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=is_padded
    )
    line, width = 1, 0
    try:
        for cells in reader:
            is_ended = lines[reader.line_num - 1].endswith(("\n", "\r"))
            if any(cells) and len(cells) < width and not is_ended:
                raise csv.Error("unexpected end of data")
            yield f"{name}, line {line}", cells
            line, width = reader.line_num + 1, len(cells) or width
    except csv.Error as error:
        is_cut = "end of data" in str(error)
        cause = "the file is cut off" if is_cut else f"a quote is out of place ({error})"
        raise RationaleError(f"{name}, line {line}: {cause}. Save the table again.") from error


def excel_rows(
    content: bytes, name: str, is_heading: IsHeading, beside: dict[str, Any]
) -> Iterator[Row]:
    """Yield the rows of the sheets named for splits, and of those like the first with a header."""
    import openpyxl

    def header(sheet: Any) -> set[str]:
        head = (cells for _, cells in islice(_sheet(sheet, name), _HEAD))
        return set(filter(None, next((row for row in head if any(map(is_heading, row))), ())))

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as zipped:
            LIMIT.check(name, sum(each.file_size for each in zipped.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        headers = {sheet: header(sheet) for sheet in book.worksheets}
        named = [s for s in headers if split_named(s.title) or (headers[s] and part_named(s.title))]
        first = (named or [sheet for sheet in headers if headers[sheet]] or book.worksheets)[0]
        alike = [sheet for sheet in headers if headers[sheet] and headers[sheet] == headers[first]]
        sheets = [sheet for sheet in headers if sheet in (first, *named, *alike)]
        beside |= {f"the sheet {sheet.title}": None for sheet in headers if sheet not in sheets}
        for sheet in sheets:
            split = {"split": sheet.title} if len(sheets) > 1 else {}
            for place, row in _named(_sheet(sheet, name), is_heading):
                yield place, split | row
    except RationaleError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part makes its code raise
        raise RationaleError(
            f"{name} is a damaged or cut-off Excel file ({str(error)[:100]}). "
            "Save it again as .xlsx."
        ) from error


def _sheet(sheet: Any, name: str) -> Iterator[Cells]:
    def text(cell: Any) -> str:
        if isinstance(cell.value, str):
            return cell.value.replace("_x000D_", "\r")
        shown = scalar(cell.value) or ""
        padded = shown and set(cell.number_format) == {"0"}  # an id that is shown as 007
        return shown.zfill(len(cell.number_format)) if padded else shown

    sheet.reset_dimensions()  # some programs state the wrong ones
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        yield f"{name}, sheet {sheet.title}, row {number}", [text(cell) for cell in cells]


def _named(rows: Iterable[Cells], is_heading: IsHeading) -> Iterator[Row]:
    """Yield the rows under the header. A column without a heading is called "column N"."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    if not (head := list(islice(filled, _HEAD))):
        return
    first = _header_row([cells for _, cells in head], is_heading)
    header, body = [cell.strip() for cell in head[first][1]], head[first + 1 :]
    without_separator = sum(len(cells) == 1 for _, cells in head)
    if len(header) > 1 and not any(map(is_heading, header)) and 2 * without_separator > len(head):
        raise RationaleError(
            f"{head[0][0]}: it is no table, since most lines have no separator. Save it as CSV, "
            "with a header and a column for the text."
        )
    if not any(map(is_heading, header)) and _is_data(header, [cells for _, cells in body]):
        header, body = [""] * len(header), head[first:]
    for heading, count in Counter(map(str.lower, filter(None, header))).items():
        if count > 1:
            raise RationaleError(f"{head[first][0]}: two columns are named {heading}. Rename one.")
    for place, cells in chain(body, filled):
        if any(map(str.strip, cells[len(header) :])):
            raise RationaleError(
                f"{place}: {len(cells)} cells under a header of {len(header)}. Put quotes around "
                "a text that holds the separator."
            )
        if [cell.strip() for cell in cells] != header:  # joined files repeat their header
            pairs = enumerate(zip(header, chain(cells, [""] * len(header)), strict=False), start=1)
            yield place, {name or f"column {n}": cell for n, (name, cell) in pairs if name or cell}


def _header_row(head: Sequence[Sequence[str]], is_heading: IsHeading) -> int:
    """Return the first row that is about as full as any, since a title above it is shorter."""
    filled = [sum(map(bool, cells)) for cells in head]
    # pandas leaves the first name empty, and a first document may have an empty cell.
    enough = min(max(filled), max(2, max(filled) - 1))
    first = next(n for n, count in enumerate(filled) if count >= enough)
    headers = [n for n, row in enumerate(head) if any(map(is_heading, row))]
    return max(headers, key=filled.__getitem__, default=first)


def _is_data(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Tell whether the first row is a document: it has prose, and a cell such as a label recurs."""
    others = [cells for row in rest if (cells := [cell.strip() for cell in row]) != first]
    recurs = any(a and a == b for row in others for a, b in zip(first, row, strict=False))
    return len(first) > 1 and recurs and any(" " in cell or not cell.isascii() for cell in first)
