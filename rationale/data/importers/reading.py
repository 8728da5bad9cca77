"""Find a source's format from its content, and read its records."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from rationale.data.decoding import open_text
from rationale.data.tables import arrow as arrow_rows
from rationale.data.importers import splits
from rationale.data.importers.choices import ChoiceNeededError
from rationale.data.importers.columns.sample import Fields, sampled
from rationale.data.importers.files import File, list_files
from rationale.data.importers.formats import (
    argilla,
    conll,
    eraser,
    label_studio,
    m2,
    native,
    prodigy,
    squad,
    standoff,
    table,
    webanno,
)
from rationale.data.importers.json_rows import Row, json_rows
from rationale.data.importers.record import Reading, Record, shorten
from rationale.data.importers.table_rows import csv_rows, excel_rows
from rationale.data.importers.unwrapping import unwrapped
from rationale.errors import RationaleError

FORMATS = {
    "table": "A table",
    "thesis": "The thesis' JSON",
    "conll": "CoNLL or MultiGED",
    "m2": "M2",
    "brat": "brat",
    "webanno": "WebAnno TSV",
    "eraser": "ERASER",
    "squad": "SQuAD",
    "label-studio": "Label Studio",
    "doccano": "doccano",
    "prodigy": "Prodigy",
    "argilla": "Argilla",
    "rationale": "Rationale's own export",
}
# These name a kind of file, whose records may be of any format.
_KINDS_OF_FILE = ("csv", "tsv", "excel", "xlsx", "json", "jsonl", "parquet", "huggingface", "hf")
_ALIASES = {
    "multiged": "conll",
    "inception": "webanno",
    "labelstudio": "label-studio",
    "label_studio": "label-studio",
}
_OF_FOLDERS = {"eraser": eraser, "brat": standoff}
_OF_LINES = {"webanno": webanno, "m2": m2, "conll": conll}
_OF_ROWS = {
    "rationale": native,
    "argilla": argilla,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "squad": squad,
}
_DATA_SUFFIXES = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".xlsx",
    ".parquet",
    *conll.SUFFIXES,
)
_HUB_ID = re.compile(r"[\w-][\w.-]{,95}(/[\w.-]{1,96})?(:[\w.-]{1,96})?", re.ASCII)
_LONGEST_PATH = 300  # characters that a message repeats
_JSON = re.compile(r'\s*(```\w*\s*)?(\{\s*["}]|\[\s*([\[{\]]|$))')
_FIRST_ROWS = 500

Rows = Callable[[], Iterator[Row]]  # they are read twice: to weigh the columns, and to use them


def local_path(source: str | Path) -> Path | None:
    """Return the file or folder that a user typed, or None if there is none."""
    try:
        path = Path(source).expanduser()
        return path if path.exists() else None
    except (RuntimeError, OSError, ValueError):  # "~data" is no user, or no file has such a name
        return None


def records(source: str | Path, reading: Reading, shown_as: str | None = None) -> Iterator[Record]:
    path, name, chosen = local_path(source), shown_as or str(source), _chosen(reading)
    if path is None:
        suffixes = (*_DATA_SUFFIXES, ".zip", ".gz", ".txt", ".m2")
        if str(source).lower().endswith(suffixes) or not _HUB_ID.fullmatch(str(source)):
            name = shorten(name) if len(name) > _LONGEST_PATH else name
            raise RationaleError(f"{name} does not exist. Give a file, a folder or a hub id.")
    if path is None or (path / "dataset_dict.json").is_file() or (path / "state.json").is_file():
        yield from _of_rows(
            arrow_rows.dataset_rows(arrow_rows.open_dataset(str(path or source), name), name),
            name,
            reading,
            "",
        )
        return
    files = list_files(path, name)
    for format, module in _OF_FOLDERS.items():
        if chosen == format or (chosen is None and module.recognises(files)):
            reading.format = format
            yield from module.read(files, reading)
            return
    files = _with_data(files, name, chosen)
    several = len(files) > 1
    in_columns = (f for f in files if f.split and f.suffix in (".tsv", ".txt", *conll.SUFFIXES))
    has_conll = several and any(conll.recognises(_head(_text(f, reading))) for f in in_columns)
    for file, part in splits.of_files(files, name, reading).items():
        maker = file.path.stem if several and not part else ""
        for record in _of_file(file, reading, maker, has_conll):
            record.split = record.split or part
            yield record


def _chosen(reading: Reading) -> str | None:
    given = (reading.choices.format or "").strip().lower().replace(" ", "-")
    if not given or given in _KINDS_OF_FILE:
        return None
    if (name := _ALIASES.get(given, given)) not in FORMATS:
        raise RationaleError(f"There is no format {given}. Choose one of {', '.join(FORMATS)}.")
    return name


def _with_data(files: list[File], name: str, chosen: str | None) -> list[File]:
    """Return a folder's data files. M2 counts only by itself, since corpora give it as a copy."""
    if len(files) == 1:
        return files
    data = [f for f in files if f.suffix in _DATA_SUFFIXES or (f.suffix == ".txt" and f.split)]
    in_m2 = [file for file in files if file.suffix == ".m2"]
    of_project = [file for file in data if file.path.parent.parent.name == "annotation"]
    if not (found := (chosen == "m2" and in_m2) or of_project or data or in_m2):
        raise RationaleError(
            f"{name} holds no file that ends in {', '.join(_DATA_SUFFIXES)} or .m2."
        )
    return found


def _text(file: File, reading: Reading) -> TextIO:
    return open_text(file.read(), file.name, reading.choices.encoding)


def _head(text: TextIO) -> list[str]:
    start = text.tell()
    head = text.read(1 << 16)
    text.seek(start)
    return head.splitlines()[:200]


def _of_file(file: File, reading: Reading, maker: str, has_conll: bool) -> Iterator[Record]:
    content, column = file.read(), reading.choices.text_column
    if content.startswith(b"PAR1"):
        return _of_rows(
            partial(arrow_rows.parquet_rows, content, file.name), file.name, reading, maker
        )
    if content.startswith(b"PK\x03\x04"):
        return _of_rows(
            list(excel_rows(content, file.name, column)).__iter__, file.name, reading, maker
        )
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise RationaleError(f"{file.name} is an old or locked Excel file. Save it as .xlsx.")
    text = _text(replace(file, read=lambda: content), reading)
    start, head = text.tell(), _head(text)
    is_json = file.suffix in (".json", ".jsonl") or bool(_JSON.match("\n".join(head)))
    if format := _format_of_lines(file, head, is_json, has_conll, reading):
        reading.format = format
        if format == "webanno":
            return webanno.read(text, file.name, file.path, reading)
        return (m2.read if format == "m2" else conll.read)(text, file.name, reading)
    if not (is_json or reading.choices.format or head):
        raise ChoiceNeededError(
            f"{file.name} is in none of the formats that Rationale reads. Save it as a table with "
            f"a header, or name its format (--format): {', '.join(FORMATS)}.",
            "format",
        )

    def rows() -> Iterator[Row]:
        text.seek(start)
        return (
            unwrapped(json_rows(text, file.name)) if is_json else csv_rows(text, file.name, column)
        )

    return _of_rows(rows, file.name, reading, maker)


def _format_of_lines(
    file: File, head: Sequence[str], is_json: bool, has_conll: bool, reading: Reading
) -> str | None:
    """Return the format of a file that is read line by line, or None if it has rows."""
    if chosen := _chosen(reading):
        return chosen if chosen in _OF_LINES else None
    if is_json:
        return None
    found = next((name for name, module in _OF_LINES.items() if module.recognises(head)), None)
    if found == "conll" and reading.choices.format:  # the user calls it a CSV or TSV file
        found = None
    if file.suffix in conll.SUFFIXES or (has_conll and conll.is_untagged(head)):
        return found or "conll"
    return found or ("m2" if file.suffix == ".m2" else None)


def _of_rows(rows: Rows, name: str, reading: Reading, maker: str) -> Iterator[Record]:
    first = [row for _, row in islice(rows(), _FIRST_ROWS)]
    if not first:
        return
    chosen = _chosen(reading)
    fitting = [format for format, module in _OF_ROWS.items() if module.recognises(first[0])]
    if len(fitting) > 1 and not chosen:
        message = f"{name} may be from {' or '.join(fitting)}. Name its format (--format)."
        raise ChoiceNeededError(message, "format", fitting)
    format = reading.format = chosen or (fitting[0] if fitting else table.kind(first))
    if format == "rationale":
        yield from native.read(rows(), reading)
    elif format == "prodigy":
        yield from prodigy.read(_sample(rows, prodigy.outline, reading), rows(), name, reading)
    elif format == "label-studio" and format in fitting:
        yield from label_studio.read(
            _sample(rows, label_studio.outline, reading), rows(), name, reading
        )
    else:
        if format in ("argilla", "squad"):
            rows = partial(_spread, rows, (argilla if format == "argilla" else squad).rows, reading)
        # The thesis' lines all have the same fields, so there is no need to look through them.
        head = sampled(islice(rows(), _FIRST_ROWS if format == "thesis" else None))
        reading.check()
        # doccano writes a file for each annotator. Other tools' files are parts of one dataset.
        annotator = maker if format == "doccano" else ""
        if head:
            yield from table.read(head, rows(), name, reading, annotator)


def _sample(rows: Rows, outline: Callable[[Fields], dict[str, Any]], reading: Reading) -> list[Row]:
    """Return the rows that stand for a file of nested records, chosen by their flat outlines."""

    def outlines() -> Iterator[Row]:
        for place, row in rows():
            with reading.at(place):
                yield place, {**outline(row), "": [row]}

    head = [(place, each[""][0]) for place, each in sampled(outlines())]
    reading.check()
    return head


def _spread(
    rows: Rows, of: Callable[[Fields], Iterator[dict[str, Any]]], reading: Reading
) -> Iterator[Row]:
    """Yield the rows of a table that each nested record makes."""
    for place, row in rows():
        with reading.at(place):
            yield from ((place, each) for each in list(of(row)))
