"""Write a data frame as CSV, Excel or JSON Lines. A cell that begins like a formula stays text."""

import io
from collections.abc import Callable

import pandas as pd

from rationale.errors import RationaleError
from rationale.reports import escaping

_EXCEL_ROWS = 1 << 20


def csv(frame: pd.DataFrame) -> bytes:
    """Return the table after a byte-order mark, without which Excel misreads UTF-8."""
    safe = frame.astype(object).replace(escaping.FORMULA, "'", regex=True)
    return safe.rename(columns=escaping.spreadsheet).to_csv(index=False).encode("utf-8-sig")


def excel(frame: pd.DataFrame) -> bytes:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(frame) >= _EXCEL_ROWS:
        raise RationaleError(f"Excel cannot hold {len(frame):,} rows. Choose CSV or JSON Lines.")
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as writer:
        frame.replace(ILLEGAL_CHARACTERS_RE, " ", regex=True).to_excel(writer, index=False)
        for cell in (cell for row in writer.book.active for cell in row):
            if cell.value and isinstance(cell.value, str):  # the prefix outlasts an edit in Excel
                cell.data_type, cell.quotePrefix = "s", True
    return file.getvalue()


def json_lines(frame: pd.DataFrame) -> bytes:
    return str(frame.to_json(orient="records", lines=True)).encode()


WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": csv,
    ".xlsx": excel,
    ".jsonl": json_lines,
}
