"""Read the records of a file or of a Python object, whatever kind of table it is."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from rationale.data.decoding import open_text
from rationale.data.tables import sheets
from rationale.data.tables.cells import as_json
from rationale.data.tables.files import File
from rationale.data.tables.json_records import json_records
from rationale.errors import RationaleError

Records = Callable[[], Iterator[tuple[str, Any]]]  # each call gives every place and record again

_JSON = re.compile(r'\s*(```\w*\s*)?(\{\s*["\'}]|\[\s*([\[{\]]|$))')
_HEAD = 1 << 16  # characters
_PARQUET, _EXCEL = b"PAR1", b"PK\x03\x04"
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "is an old or locked Excel file. Save it as .xlsx",
    b"\x80\x04\x95": "is a pickle, which can run code. Load it in Python, and give the object",
    b"\x80\x05\x95": "is a pickle, which can run code. Load it in Python, and give the object",
    b"%PDF-": "is a PDF file. Give a table or a JSON file",
}


class Table:
    """One file. A table's records are objects by heading, and those of JSON may be anything.

    `is_heading` tells a cell that can only be a heading, which finds the header below a title.
    """

    def __init__(self, file: File, encoding: str | None, is_heading: Callable[[str], bool]) -> None:
        self._file, self._content, self._is_heading = file, file.read(), is_heading
        # What the file holds beside its records: other sheets, or the fields round a JSON list.
        self.beside: dict[str, Any] = {}
        for start, cause in _UNREAD.items():
            if self._content.startswith(start):
                raise RationaleError(f"{file.name} {cause}.")
        self.encoding: str | None = None
        self.head: list[str] = []  # the first lines, if it is a text file
        if not self._content.startswith((_PARQUET, _EXCEL)):
            self._text = open_text(self._content, file.name, encoding)
            self._start, self.encoding = self._text.tell(), self._text.encoding
            self.head = self._text.read(_HEAD).splitlines()
        self.is_json = bool(self.head) and (
            file.suffix in (".json", ".jsonl") or bool(_JSON.match("\n".join(self.head)))
        )

    def text(self) -> TextIO:
        """Return a text file's stream, from its beginning."""
        self._text.seek(self._start)
        return self._text

    def records(self) -> Iterator[tuple[str, Any]]:
        """Yield each record with its place. The cells of CSV and Excel files stay text."""
        name = self._file.name
        if self._content.startswith(_PARQUET):
            from rationale.data.tables.arrow import parquet_rows  # pyarrow is slow to load

            return parquet_rows(self._content, name)
        if self._content.startswith(_EXCEL):
            return sheets.excel_rows(self._content, name, self._is_heading, self.beside)
        if self.is_json:
            return json_records(self.text(), name, self.beside)
        return sheets.csv_rows(self.text(), name, self._is_heading)


def of_object(source: Any, name: str) -> Records:
    """Return the records of a data frame, a `datasets` object or a list."""
    if type(source).__module__.startswith("datasets."):
        from rationale.data.tables.arrow import dataset_rows

        return dataset_rows(source, name)
    if hasattr(source, "columns") and hasattr(source, "to_dict"):
        frame = source.reset_index() if any(source.index.names) else source
        if not frame.columns.is_unique:
            raise RationaleError(f"{name}: two columns have one name. Rename one.")
        source = frame.astype(object).where(frame.notna(), None).to_dict("records")
    if not isinstance(source, list | tuple):
        raise RationaleError(f"{name} is no path, data frame, list or `datasets` object.")
    return lambda: ((f"{name}, row {n}", as_json(row)) for n, row in enumerate(source, start=1))
