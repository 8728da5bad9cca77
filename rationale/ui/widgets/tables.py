"""Show tables, with their notes and downloads."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from rationale.reports import results, tables, typesetting
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.reports.paper import FORMATS
from rationale.reports.typesetting import Table

# Streamlit's own table cuts long cells off. These wrap, and keep their headings in view.
_STYLE = """<style>
.scrolling { max-height: 72vh; overflow: auto; }
table.results { width: 100%; border-collapse: collapse; font-size: 0.92rem; line-height: 1.25; }
table.results :is(th, td) { padding: 0.22rem 0.5rem; text-align: left; font-weight: 400; }
table.results tbody tr { border-bottom: 1px solid #80808033; }
table.results th[scope="row"] { min-width: 11em; overflow-wrap: anywhere; }
table.results :is(thead th, th[scope="rowgroup"]) { font-weight: 600; vertical-align: bottom; }
table.results th[scope="rowgroup"] { padding-top: 0.5rem; }
table.results th[scope="colgroup"] { text-align: center; border-bottom: 1px solid #80808088; }
table.results .number { text-align: right; font-variant-numeric: tabular-nums; }
table.results td.number { white-space: nowrap; }
table.results thead { position: sticky; top: 3.75rem; z-index: 1;
  background: linear-gradient(#80808022, #80808022), Canvas; }
.scrolling table.results thead { top: 0; }
</style>"""


def show(
    table: pd.DataFrame,
    *,
    name: str,
    caption: str,
    notes: Sequence[str] = (),
    exact: pd.DataFrame | None = None,
) -> None:
    """Show a table whose first column names its rows. The CSV holds `exact`, if it is given."""
    typeset = Table.of(table, caption, notes)

    def file(suffix: str) -> bytes:
        if suffix != ".csv":
            return typesetting.WRITERS[suffix](typeset).encode()
        below = pd.DataFrame({table.columns[0]: notes})
        noted = pd.concat([table.astype(object), below]) if notes else table
        return tables.as_csv(noted if exact is None else exact)

    show_typeset(typeset)
    offer_files(name, file)


def show_typeset(table: Table) -> None:
    frame = 'class="scrolling" tabindex="0" role="group" aria-label="Table"'
    show_html(f"<div {frame}>{typesetting.html(table)}</div>")
    st.caption(markdown("\n".join([table.caption, *table.notes])))


def show_html(html: str) -> None:
    st.html(_STYLE + html)


def offer_files(name: str, file: Callable[[str], bytes]) -> None:
    """Offer a table in each format. `file` takes a suffix, and is called only on a click."""
    with st.container(horizontal=True):
        for suffix, title in FORMATS.items():
            st.download_button(
                title,
                partial(file, suffix),
                name + suffix,
                key=name + suffix,
                on_click="ignore",
                icon=":material/download:",
            )


def notices(lines: Iterable[str]) -> None:
    """Say what a reader must know about the numbers nearby."""
    for line in dict.fromkeys(lines):
        st.markdown(f":orange[:material/warning:] {markdown(line)}")


def warn_if_mixed(compared: Sequence[Group]) -> None:
    notices(filter(None, [results.mixture(compared)]))
