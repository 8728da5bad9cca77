"""Show tables, with their downloads and caveats."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rationale.reports import results, tables
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group

_ROW_HEIGHT = 35


def show(
    table: pd.DataFrame, *, name: str, caption: str, exact: pd.DataFrame | None = None
) -> None:
    """The CSV holds `exact`, if the table on screen is rounded."""
    decimals = st.column_config.NumberColumn(format="%.2f")
    numbers = {str(column): decimals for column in table.select_dtypes(float).columns}
    longest = max(len(str(cell)) for cell in [table.columns[0], *table.iloc[:, 0]])
    names = {str(table.columns[0]): st.column_config.Column(width=min(520, 24 + 7 * longest))}
    st.dataframe(
        table,
        hide_index=True,
        height=_ROW_HEIGHT * (len(table) + 1) + 3,
        column_config=names | numbers,
        placeholder="–",
    )
    st.caption(markdown(caption))
    with st.container(horizontal=True):
        csv = tables.as_csv(table if exact is None else exact)
        st.download_button(
            "CSV",
            csv,
            f"{name}.csv",
            "text/csv",
            key=f"{name}-csv",
            on_click="ignore",
            icon=":material/download:",
        )
        latex = tables.as_booktabs(table, caption)
        st.download_button(
            "LaTeX (booktabs)",
            latex,
            f"{name}.tex",
            key=f"{name}-tex",
            on_click="ignore",
            icon=":material/download:",
        )


def warn_if_mixed(compared: Sequence[Group]) -> None:
    if mixed := results.mixture(compared):
        st.markdown(f":orange[:material/warning:] {markdown(mixed)}")


def pick_row(table: pd.DataFrame, key: str, rows: int = 8, decimals: int = 1) -> int | None:
    """The row that the reader has clicked."""
    event = st.dataframe(
        table,
        key=key,
        hide_index=True,
        column_config={
            str(name): st.column_config.NumberColumn(format=f"%.{decimals}f")
            for name in table.select_dtypes(float).columns
            if (table[name].dropna() % 1).any()
        },
        on_select="rerun",
        selection_mode="single-cell",
        height=_ROW_HEIGHT * (min(rows, len(table)) + 1) + 3,
        placeholder="–",
    )
    cells = event.selection.cells
    return cells[0][0] if cells and cells[0][0] < len(table) else None
