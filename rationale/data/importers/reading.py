"""Detect a source's format, and read its records."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from rationale.data.decoding import FALLBACK, encoding_of, open_text
from rationale.data.importers import arrow_rows
from rationale.data.importers.files import File, list_files
from rationale.data.importers.formats import conll, eraser, label_studio, native, prodigy, table
from rationale.data.importers.json_rows import Row, json_rows
from rationale.data.importers.record import Reading, Record
from rationale.data.importers.table_rows import csv_rows, excel_rows
from rationale.errors import RationaleError

FORMATS = {
    "table": "A table: CSV, TSV, Excel, JSON Lines, Parquet or Hugging Face",
    "thesis": "The thesis' JSON",
    "conll": "CoNLL or MultiGED columns",
    "eraser": "ERASER",
    "label-studio": "Label Studio",
    "doccano": "doccano",
    "prodigy": "Prodigy",
    "rationale": "Rationale's own export",
}
# These name a kind of file, whose records may be of any format.
_KINDS_OF_FILE = ("csv", "tsv", "excel", "xlsx", "json", "jsonl", "parquet", "huggingface", "hf")
_ALIASES = {"multiged": "conll", "labelstudio": "label-studio", "label_studio": "label-studio"}
_NESTED = {"rationale": native, "label-studio": label_studio, "prodigy": prodigy}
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
_HUB_ID = re.compile(r"[\w-][\w.-]*(/[\w.-]+)?(:[\w.-]+)?")
_ROWS_TO_LOOK_AT = 500


def records(source: str | Path, reading: Reading, shown_as: str | None = None) -> Iterator[Record]:
    path, name, chosen = Path(source).expanduser(), shown_as or str(source), _chosen(reading)
    if not path.exists():
        looks_like_a_file = path.suffix.lower() in (*_DATA_SUFFIXES, ".zip", ".gz", ".txt")
        if looks_like_a_file or not _HUB_ID.fullmatch(str(source)):
            raise RationaleError(f"{name} does not exist. Give a file, a folder or a hub id.")
    if not path.exists() or arrow_rows.is_saved(path):
        rows = arrow_rows.dataset_rows(str(path if path.exists() else source), name)
        yield from _of_rows(rows, reading, "")
        return
    files = list_files(path, name)
    if chosen == "eraser" or (chosen is None and eraser.recognises(files)):
        reading.format = "eraser"
        yield from eraser.read(files, reading)
        return
    files = _with_data(files, name)
    for file in files:
        several = len(files) > 1
        for record in _of_file(file, reading, file.path.stem if several and not file.split else ""):
            record.split = record.split or (file.split if several else None)
            yield record


def _chosen(reading: Reading) -> str | None:
    given = (reading.choices.format or "").strip().lower().replace(" ", "-")
    if not given or given in _KINDS_OF_FILE:
        return None
    if (name := _ALIASES.get(given, given)) not in FORMATS:
        raise RationaleError(f"There is no format {given}. Choose one of {', '.join(FORMATS)}.")
    return name


def _with_data(files: list[File], name: str) -> list[File]:
    data = [
        file
        for file in files
        if file.suffix in _DATA_SUFFIXES or (file.suffix == ".txt" and file.split)
    ]
    if len(files) > 1 and not data:
        raise RationaleError(f"{name} holds no file that ends in {', '.join(_DATA_SUFFIXES)}.")
    return data if len(files) > 1 else files


def _of_file(file: File, reading: Reading, maker: str) -> Iterator[Record]:
    content, choices, chosen = file.read(), reading.choices, _chosen(reading)
    if content.startswith(b"PAR1"):
        return _of_rows(arrow_rows.parquet_rows(content, file.name), reading, maker)
    if content.startswith(b"PK\x03\x04"):
        return _of_rows(excel_rows(content, file.name, choices.text_column), reading, maker)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise RationaleError(f"{file.name} is an old or locked Excel file. Save it as .xlsx.")
    encoding = choices.encoding or encoding_of(content)
    if encoding == FALLBACK and not choices.encoding:
        reading.counted[
            "Read {} file as Windows-1252. If its letters look wrong, name its encoding."
        ] += 1
    text = open_text(content, file.name, encoding)
    start = text.tell()
    head = text.read(1 << 16)
    text.seek(start)
    is_json = re.match(r'\s*(\{\s*["}]|\[\s*([\[{\]]|$))', head) or file.suffix in (
        ".json",
        ".jsonl",
    )
    in_columns = file.suffix in conll.SUFFIXES or (
        choices.format is None and not is_json and conll.recognises(head.splitlines()[:200])
    )
    if chosen == "conll" or (chosen is None and in_columns):
        reading.format = "conll"
        return conll.read(text, file.name, reading)
    rows = json_rows(text, file.name) if is_json else csv_rows(text, file.name, choices.text_column)
    return _of_rows(rows, reading, maker)


def _of_rows(rows: Iterator[Row], reading: Reading, maker: str) -> Iterator[Record]:
    head = list(islice(rows, _ROWS_TO_LOOK_AT))
    if not head:
        return
    chosen = _chosen(reading)
    nested = next((name for name, each in _NESTED.items() if each.recognises(head[0][1])), None)
    reading.format = chosen or nested or table.kind([row for _, row in head])
    if reading.format in _NESTED and (reading.format != "label-studio" or nested):
        for place, row in chain(head, rows):
            with reading.at(place):
                if record := _NESTED[reading.format].record(place, row, reading):
                    yield record
    else:
        # doccano writes a file for each annotator. Other tools' files are parts of one dataset.
        annotator = maker if reading.format == "doccano" else ""
        yield from table.read(head, chain(head, rows), reading, annotator)
