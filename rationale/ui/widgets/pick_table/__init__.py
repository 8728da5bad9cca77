"""A table whose cells lead somewhere, by mouse or keyboard.

Streamlit's own table reports a selection and not a click: the selection outlives what it chose,
and the Tab key makes one merely by passing through.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rationale.ui.widgets import component

_FOLDER = Path(__file__).parent


class Link(NamedTuple):
    """A cell that can be picked. A click elsewhere in its row picks the row's first link."""

    text: str
    target: str
    before: str = ""  # context, which is drawn more lightly than the text
    after: str = ""
    shade: float = 0  # from 0 to 1, how strongly the cell is tinted


Row = Mapping[str, Link | str | int | float | None]  # by the title of the column


def show(
    rows: Sequence[Row], *, key: str, label: str, picked: str | None = None, height: int = 8
) -> str | None:
    """Return the target of the link that was just clicked. More than `height` rows scroll.

    `label` names the table for screen readers. The link to `picked` is highlighted.
    """
    columns = [name for name in next(iter(rows), {}) if any(row[name] is not None for row in rows)]
    cells = [[_cell(row[name]) for name in columns] for row in rows]
    table = {"label": label, "columns": columns, "rows": cells, "height": height}
    # A string, since Streamlit would import pandas to see whether a list is a table.
    data = {"json": json.dumps(table), "picked": picked}
    draw = component.declared(_FOLDER / "table.js", _FOLDER / "table.css")
    target: str | None = draw(key=key, data=data, on_target_change=lambda: None).get("target")
    return target


def _cell(value: Link | str | int | float | None) -> dict[str, object]:
    if isinstance(value, Link):
        return value._asdict()
    if value is None or isinstance(value, str):
        return {"text": "–" if value is None else value}
    return {"text": f"{value:,.1f}" if isinstance(value, float) else f"{value:,}", "number": value}
