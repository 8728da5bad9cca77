"""Show tables, with their notes and downloads."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from rationale.reports import typesetting
from rationale.reports.escaping import markdown
from rationale.reports.table import Table

# Streamlit's own table cuts long cells off. These wrap, and keep their headings in view.
_STYLE = """<style>
.scrolling { max-height: 72vh; overflow: auto; }
table.results { width: 100%; border-collapse: collapse; font-size: 0.92rem; line-height: 1.25; }
table.results :is(th, td) { padding: 0.22rem 0.5rem; text-align: left; font-weight: 400; }
table.results tbody tr { border-bottom: 1px solid #80808033; }
table.results th[scope="row"] { min-width: 11em; overflow-wrap: anywhere; }
table.results thead th { font-weight: 600; vertical-align: bottom; }
table.results th[scope="colgroup"] { text-align: center; border-bottom: 1px solid #80808088; }
table.results .number { text-align: right; font-variant-numeric: tabular-nums; }
table.results td.number { white-space: nowrap; }
table.results thead { position: sticky; top: 0; z-index: 1;
  background: linear-gradient(#80808022, #80808022), Canvas; }
</style>"""


def show(table: Table, *, name: str, caption: str = "") -> None:
    """Show a table with its notes, and offer it as files. `caption` follows the table's own."""
    table.caption = f"{table.caption} {caption}".strip()
    frame = 'class="scrolling" tabindex="0" role="group" aria-label="Table"'
    st.html(f"{_STYLE}<div {frame}>{typesetting.html(table)}</div>")
    st.caption(markdown("\n".join([table.caption, *table.notes])))
    offer_files(table, name)


def offer_files(table: Table, name: str, **style: Any) -> None:
    with st.container(horizontal=True):
        for suffix, title in typesetting.FORMATS.items():
            offer_file(title, partial(typesetting.file, table, suffix), name + suffix, **style)


def offer_file(title: str, content: Callable[[], bytes], name: str, **style: Any) -> None:
    """Offer a file that is made only on a click."""
    style = {"key": name, "on_click": "ignore", "icon": ":material/download:"} | style
    st.download_button(title, content, name, **style)


def notices(lines: Iterable[str]) -> None:
    """Say what a reader must know about the numbers nearby."""
    for line in dict.fromkeys(filter(None, lines)):
        st.markdown(f":orange[:material/warning:] {markdown(line)}")
