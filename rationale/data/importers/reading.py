"""Find a source's format by its signature, and read its records."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rationale.data.importers import names, splits
from rationale.data.importers.choices import FORMATS
from rationale.data.importers.formats import (
    conll,
    eraser,
    m2,
    native,
    prodigy,
    standoff,
    table,
    tools,
    webanno,
)
from rationale.data.importers.record import Account, Record
from rationale.data.importers.unwrapping import unwrapped
from rationale.data.tables.cells import Row, shorten
from rationale.data.tables.files import File, list_files
from rationale.data.tables.questions import ChoiceNeededError
from rationale.data.tables.reading import Records, Table, of_object
from rationale.errors import RationaleError

# These name a kind of file, whose records may be of any format.
_KINDS_OF_FILE = ("csv", "tsv", "excel", "xlsx", "json", "jsonl", "parquet", "huggingface", "hf")
_ALIASES = {"multiged": "conll", "inception": "webanno", "labelstudio": "label-studio"}
_OF_FOLDERS = {"eraser": eraser, "brat": standoff}
_OF_LINES = {"webanno": webanno, "m2": m2, "conll": conll}
_OF_TABLES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet")
_DATA_SUFFIXES = (*_OF_TABLES, *conll.SUFFIXES)
_HUB_ID = re.compile(r"[\w-][\w.-]{,95}(/[\w.-]{1,96})?(:[\w.-]{1,96})?", re.ASCII)
_OFFSETS = re.compile(r"'\w*(start|begin|offset|span|evidence)\w*':", re.IGNORECASE)
_LONGEST_PATH = 300  # characters that a message repeats
_SIGNED_WITHIN = 200  # records or lines; the first may be one that nobody annotated

Source = Any  # a path or a hub id, or else a data frame, a `datasets` object or a list


def local_path(source: str | Path) -> Path | None:
    """Return the file or folder that a user typed, or None if there is none."""
    try:
        path = Path(source).expanduser()
        return path if path.exists() else None
    except (RuntimeError, OSError, ValueError):  # "~data" is no user, or no file has such a name
        return None


def name_of(source: Source) -> str:
    if not isinstance(source, str | Path):
        return f"the {type(source).__name__}"
    return shorten(source) if len(str(source)) > _LONGEST_PATH else str(source)


def records(source: Source, account: Account) -> Iterator[Record]:
    name, chosen = account.place, _chosen(account)
    if isinstance(source, str | Path):
        if (path := local_path(source)) is None:
            suffixes = (*_DATA_SUFFIXES, ".zip", ".gz", ".txt", ".m2")
            if str(source).lower().endswith(suffixes) or not _HUB_ID.fullmatch(str(source)):
                raise RationaleError(f"{name} does not exist. Give a file, a folder or a hub id.")
        elif not any((path / each).is_file() for each in ("dataset_dict.json", "state.json")):
            yield from _of_files(list_files(path, name), chosen, account)
            return
        from rationale.data.tables.arrow import open_dataset  # pyarrow is slow to load

        source = open_dataset(str(path or source), name)
    yield from _of_records(of_object(source, name), {}, account, "")


def _chosen(account: Account) -> str | None:
    given = re.sub("[ _]", "-", (account.choices.format or "").strip().lower())
    if not given or given in _KINDS_OF_FILE:
        return None
    if (name := _ALIASES.get(given, given)) not in FORMATS:
        raise RationaleError(f"There is no format {given}. Choose one of {', '.join(FORMATS)}.")
    return name


def _of_files(files: list[File], chosen: str | None, account: Account) -> Iterator[Record]:
    for format, module in _OF_FOLDERS.items():
        if chosen == format or (chosen is None and module.recognises(files)):
            account.format = format
            yield from module.read(files, account)
            return
    name, data = account.place, _with_data(files, chosen, account)
    for file, part in splits.of_files(data, account).items():
        account.place = file.name
        for record in _of_file(file, account, file.path.stem if data[1:] and not part else ""):
            record.split = record.split or part
            yield record
    account.place = name


def _with_data(files: list[File], chosen: str | None, account: Account) -> list[File]:
    """Return a folder's data files. M2 counts only by itself, since corpora give it as a copy."""
    data = [f for f in files if f.suffix in _DATA_SUFFIXES or (f.suffix == ".txt" and f.split)]
    in_m2 = [file for file in files if file.suffix == ".m2"]
    of_project = [file for file in data if file.path.parent.parent.name == "annotation"]
    found = ((chosen == "m2" and in_m2) or of_project or data or in_m2) if files[1:] else files
    if not found:
        endings = ", ".join(_DATA_SUFFIXES)
        raise RationaleError(f"{account.place} holds no file that ends in {endings} or .m2.")
    account.left_out.update(f"the file {file.path.name}" for file in set(files).difference(found))
    return found


def _of_file(file: File, account: Account, maker: str) -> Iterator[Record]:
    choices = account.choices

    def is_heading(cell: str) -> bool:
        is_chosen = choices.text_column and names.plain(cell) == names.plain(choices.text_column)
        return bool(is_chosen or (" " not in cell.strip() and names.rank(cell, "text")))

    opened = Table(file, choices.encoding, is_heading)
    account.found["encoding"] = opened.encoding
    if not choices.encoding and not (opened.encoding or "utf").startswith(("utf", "ascii")):
        account.counted[f"Read {file.name} as {opened.encoding}."] = 0
    head = [] if opened.is_json else opened.head[:_SIGNED_WITHIN]
    signed = next((name for name, module in _OF_LINES.items() if module.recognises(head)), None)
    if signed == "conll" and choices.format:  # the user calls it a CSV or TSV file
        signed = None
    # A shared task's test file has words without tags.
    is_untagged = file.split and "" in head and all(len(line.split()) < 2 for line in head)
    if file.suffix in conll.SUFFIXES or (is_untagged and file.suffix in (".tsv", ".txt")):
        signed = signed or "conll"
    format = _chosen(account) or signed or ("m2" if file.suffix == ".m2" else None)
    if format not in _OF_LINES:
        return _of_records(opened.records, opened.beside, account, maker)
    account.format = format
    if format == "webanno":
        return webanno.read(opened.text(), file.path, account)
    return (m2.read if format == "m2" else conll.read)(opened.text(), account)


def _of_records(
    records: Records, beside: dict[str, Any], account: Account, maker: str
) -> Iterator[Record]:
    def objects() -> Iterator[Row]:
        return unwrapped(records(), account.choices.records, beside)

    def rows() -> Iterator[Row]:
        counted = account.counted.copy()
        for place, record in objects():
            with account.at(place):
                yield from [(place, row) for row in tools.ROWS_OF[format](record, account)]
        if not passes:  # the first pass only looks at the rows, and the second counts again
            account.counted = counted
        passes.append(True)

    passes: list[bool] = []
    signed = (tools.signature(row) for _, row in islice(objects(), _SIGNED_WITHIN))
    format = _chosen(account) or next((each for each in signed if each != "table"), "table")
    account.format = format
    if format == "rationale":
        yield from native.read(objects(), account)
    elif format == "prodigy":
        yield from prodigy.read(objects, account)
    else:
        # doccano writes a file for each annotator. Other tools' files are parts of one dataset.
        maker = maker if format == "doccano" else ""
        yield from table.read(rows if format in tools.ROWS_OF else objects, account, maker)
    account.left_out.update(beside)
    for name, value in beside.items():
        if _OFFSETS.search(str(value)) and account.choices.evidence_column is None:
            cause = f"{name} stands beside its documents, and may hold their evidence."
            raise ChoiceNeededError(
                f"{cause} Move it into them, or name theirs.", "evidence_column"
            )
