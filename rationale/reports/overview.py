"""One metric of every system on several datasets, as an HTML table with a bar in each cell."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from html import escape

import plotly.graph_objects as go

from rationale.data.published import THESIS_VARIANTS
from rationale.evaluation.glossary import METRICS
from rationale.models.settings import MODES
from rationale.reports import groups, results
from rationale.reports.charts.frame import framed
from rationale.reports.comparison import Comparison
from rationale.reports.escaping import plotly
from rationale.reports.results import Footnotes, Row

Line = Mapping[str, Row]  # one system's row on each dataset

_SECTIONS = _TRIVIAL, _THESIS, _YOURS, _FURTHER, _PUBLISHED, _PARTIAL = (
    "Baselines",
    "The thesis' systems",
    "Your runs",
    "Further systems",
    "Published only",
    "Scored on part of the split, so not ranked with the others",
)
_STYLE = """<style>
.overview { table-layout: fixed; }
.overview thead th:first-child { width: 27%; }
.overview :is(thead th, td) { text-align: left; }
.overview :is(thead th + th, td) { border-left: 1px solid #80808055; }
.overview .numbers { display: flex; flex-wrap: wrap; gap: 0 0.4em; align-items: baseline; }
.overview small { font-size: 0.8em; white-space: nowrap; }
.overview .track { position: relative; height: 9px; margin-bottom: 2px; }
.overview .track i { position: absolute; box-sizing: border-box; }
.overview .bar { inset-block: 0; left: 0; border-radius: 2px; }
.overview .range { top: 4px; height: 1.5px; background: currentColor; }
.overview .floor { inset-block: -2px; border-left: 2px dotted currentColor; }
.overview .point { top: 1px; width: 7px; height: 7px; margin-left: -3.5px; rotate: 45deg;
  background: currentColor; }
</style>"""
KEY = (
    "After each mean comes its 95% interval over documents and seeds, drawn as a line on the bar. "
    "◆ is the published value, on test only, and the dotted line the trivial baseline."
)


def sections(comparison: Comparison, metric: str) -> dict[str, list[Line]]:
    """Return the lines that have the metric under their headings, each section's best first."""
    shipped = {row.variant for row in comparison.all_rows("ours") if _is_shipped(row)}
    places = {
        row: (column, rank)
        for column, rows in enumerate(comparison.rows.values())
        for rank, row in enumerate(results.ranked(rows, metric))
    }
    found = defaultdict(list)
    for line in comparison.lines():
        rows = [row for row in line.values() if row.values.get(metric)]
        if rows and not (rows[0].kind == "published" and rows[0].variant in shipped):
            found[_section(rows)].append((places[rows[0]], line))
    return {
        name: [line for _, line in sorted(found[name], key=lambda pair: pair[0])]
        for name in _SECTIONS
        if name in found
    }


def bars(comparison: Comparison, metric: str) -> go.Figure:
    """Return the same as a chart for a paper: a bar for each dataset, with the same intervals."""
    every = [line for own in sections(comparison, metric).values() for line in own]
    ours = [row.group for line in every for row in line.values() if row.group]
    drawn, left_out = groups.for_one_chart(ours, comparison.split)
    kept = ({id: row for id, row in line.items() if row.group in (None, *drawn)} for line in every)
    lines, notes = [line for line in kept if line], Footnotes()
    names = [
        notes.marked(
            max(line.values(), key=lambda row: row.is_partial).name,
            (notice for row in line.values() for notice in row.notices),
        )
        for line in lines
    ]
    traces = []
    for dataset, title in comparison.titles.items():
        means, above, below = [], [], []
        for row in (line.get(dataset) for line in lines):
            value = row and row.values.get(metric)
            ends = row and row.group and results.interval(row.group, comparison.split, metric)
            mean = value.mean if value else math.nan
            low, high = ends or (math.nan, math.nan)
            means.append(100 * mean)
            above.append(100 * max(high - mean, 0))
            below.append(100 * max(mean - low, 0))
        errors = {"array": above, "arrayminus": below}
        y, name = list(map(plotly, names)), plotly(title)
        traces.append(go.Bar(y=y, x=means, error_x=errors, name=name, orientation="h"))
    return framed(
        traces,
        x=f"{METRICS[metric].title} on {comparison.split} (%), with 95% intervals",
        y="",
        height=120 + len(lines) * max(24, 11 * len(traces)),
        notes=notes.lines() + left_out,
    ).update_yaxes(autorange="reversed")


def _is_shipped(row: Row) -> bool:
    return row.group is not None and row.group.runs[0].shipped


def _section(rows: Sequence[Row]) -> str:
    if rows[0].kind != "ours":
        return _TRIVIAL if rows[0].kind == "baseline" else _PUBLISHED
    if any(row.is_partial for row in rows):
        return _PARTIAL
    if not _is_shipped(rows[0]):
        return _YOURS
    is_trained_here = rows[0].group is not None and rows[0].group.record.mode in MODES
    return _THESIS if rows[0].variant in THESIS_VARIANTS and is_trained_here else _FURTHER


def html(comparison: Comparison, metric: str, notes: Footnotes) -> str:
    """Return the table. The notices that it marks are added to `notes`."""
    found = sections(comparison, metric)
    every = (row for rows in comparison.rows.values() for row in rows)
    means = [value.mean for row in every if (value := row.values.get(metric))]
    longest = min(1, 1.12 * max(means, default=1)) or 1
    head = "".join(f'<th scope="col">{escape(title)}</th>' for title in comparison.titles.values())
    parts = [f'<thead><tr><th scope="col">{METRICS[metric].title} (%)</th>{head}</tr></thead>']
    for heading, lines in found.items():
        parts.append("<tbody>")
        if heading != _TRIVIAL:
            span = len(comparison.titles) + 1
            parts.append(f'<tr><th scope="rowgroup" colspan="{span}">{heading}</th></tr>')
        parts += [*(_line(comparison, line, metric, longest, notes) for line in lines), "</tbody>"]
    return f'{_STYLE}<table class="results overview">{"".join(parts)}</table>'


def _line(comparison: Comparison, line: Line, metric: str, longest: float, notes: Footnotes) -> str:
    first, *_ = rows = [row for row in line.values() if row.values.get(metric)]
    shared = [notice for notice in first.notices if all(notice in row.notices for row in rows)]
    name = first.name if all(row.name == first.name for row in rows) else first.system
    hint = escape(f"{first.summary} Set-up: {first.setup}.".strip())
    cells = [f'<th scope="row" title="{hint}">{escape(name)}<sup>{notes.marks(shared)}</sup></th>']
    for dataset, others in comparison.rows.items():
        if (row := line.get(dataset)) in rows and row:
            marks = notes.marks(notice for notice in row.notices if notice not in shared)
            cells.append(_cell(row, others, comparison.split, metric, longest, marks))
        else:
            cells.append("<td>–</td>")
    return f"<tr>{''.join(cells)}</tr>"


def _cell(
    row: Row, others: Sequence[Row], split: str, metric: str, longest: float, marks: str
) -> str:
    def at(value: float) -> str:
        return f"{100 * min(max(value / longest, 0), 1):.1f}%"

    def value_of(kind: str, variant: str | None) -> float | None:
        if row.is_partial:
            return None
        same = (each for each in others if (each.kind, each.variant) == (kind, variant))
        return next((found.mean for each in same if (found := each.values.get(metric))), None)

    value = row.values[metric]
    assert value is not None
    numbers = [f"<b>{100 * value.mean:.1f}<sup>{marks}</sup></b>"]
    drawn = [f'<i class="bar" style="width:{at(value.mean)};background:{row.colour}"></i>']
    if row.group and (ends := results.interval(row.group, split, metric)):
        low, high = ends
        numbers.append(f'<small title="95% interval">{100 * low:.1f}–{100 * high:.1f}</small>')
        drawn.append(f'<i class="range" style="left:{at(low)};right:{at(longest - high)}"></i>')
    elif value.deviation is not None:
        numbers.append(f'<small title="Deviation over seeds">± {100 * value.deviation:.1f}</small>')
    if row.group and (floor := value_of("baseline", None)) is not None:
        drawn.append(f'<i class="floor" style="left:{at(floor)}"></i>')
    if _is_shipped(row) and (cited := value_of("published", row.variant)) is not None:
        numbers.append(f'<small title="Published">◆ {100 * cited:.1f}</small>')
        drawn.append(f'<i class="point" style="left:{at(cited)}"></i>')
    track = f'<div class="track" aria-hidden="true">{"".join(drawn)}</div>'
    return f'<td><div class="numbers">{" ".join(numbers)}</div>{track}</td>'
