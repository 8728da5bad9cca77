"""One metric of every system on several datasets, as an HTML table with a bar in each cell."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, groups, results
from rationale.reports.charts.frame import error_bars, framed
from rationale.reports.escaping import plotly
from rationale.reports.results import BASELINE, OURS, PUBLISHED
from rationale.reports.table import MISSING, Footnotes, Result, each_of, lines, notices_of

_SECTIONS = _TRIVIAL, _THESIS, _YOURS, _FURTHER, _PUBLISHED, _PARTIAL = (
    "Baselines",
    "The thesis' systems",
    "Your runs",
    "Further systems",
    "Published only",
    "Scored on part of the split, so not ranked with the others",
)
_HEADROOM = 1.12  # of the bars' track, beyond the best value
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


def sections(found: pd.DataFrame) -> dict[str, list[list[Result]]]:
    """Return the lines of one metric's results under their headings, each section's best first."""
    shipped = {each.variant for each in each_of(found) if _is_shipped(each)}
    by_section: dict[str, list[list[Result]]] = {name: [] for name in _SECTIONS}
    known = found.dropna(subset="value")
    ranked = (
        results.ranked(own, found["metric"].iloc[0])
        for _, own in known.groupby("dataset", sort=False)
    )
    for line in lines(pd.concat(ranked)):
        if not (line[0].kind == PUBLISHED and line[0].variant in shipped):
            by_section[_section(line)].append(line)
    return {name: own for name, own in by_section.items() if own}


def _is_shipped(result: Result) -> bool:
    return bool(result.group and result.group.runs[0].section)


def _section(line: Sequence[Result]) -> str:
    first = line[0]
    if first.kind != OURS:
        return _TRIVIAL if first.kind == BASELINE else _PUBLISHED
    if any(each.partial for each in line):
        return _PARTIAL
    return {None: _YOURS, "thesis": _THESIS}.get(first.group.runs[0].section, _FURTHER)


def _interval(result: Result) -> tuple[float, float] | None:
    return comparison.interval(result.group, result.split, result.metric) if result.group else None


def bars(found: pd.DataFrame) -> go.Figure:
    """Return the same as a chart for a paper: a bar for each dataset, with the same intervals."""
    split, metric = found.iloc[0][["split", "metric"]]
    drawn, left_out = groups.for_one_chart(list(results.ours(found)["group"]), split)
    found = results.named(found[[each in (None, *drawn) for each in found["group"]]])
    every, notes = [line for own in sections(found).values() for line in own], Footnotes()
    names = [plotly(notes.marked(line[0].name, notices_of(line, "corpus"))) for line in every]
    traces = []
    for title in found["corpus"].unique():
        values = np.full((3, len(every)), math.nan)
        for row, line in enumerate(every):
            for each in (each for each in line if each.corpus == title):
                values[:, row] = 100 * each.value, *(_interval(each) or (math.nan, math.nan))
        x, errors = values[0].tolist(), error_bars(*values)
        traces.append(go.Bar(y=names, x=x, error_x=errors, name=plotly(title), orientation="h"))
    return framed(
        traces,
        x=f"{METRICS[metric].title} on {split} (%), with 95% intervals",
        y="",
        height=120 + len(every) * max(24, 11 * len(traces)),
        notes=notes.lines() + left_out,
    ).update_yaxes(autorange="reversed")


def html(found: pd.DataFrame, notes: Footnotes) -> str:
    """Return the table of one metric's results. The notices that it marks are added to `notes`."""
    titles = list(found["corpus"].unique())
    head = [f"{METRICS[found['metric'].iloc[0]].title} (%)", *map(escape, titles)]
    parts = ["<thead><tr>", *(f'<th scope="col">{each}</th>' for each in head), "</tr></thead>"]
    longest = min(1, _HEADROOM * found["value"].max()) or 1
    every = each_of(found.dropna(subset="value"))
    for heading, own in sections(found).items():
        parts.append("<tbody>")
        if heading != _TRIVIAL:
            parts.append(f'<tr><th scope="rowgroup" colspan="{len(head)}">{heading}</th></tr>')
        for line in own:
            first, cells = line[0], dict.fromkeys(titles, f"<td>{MISSING}</td>")
            shared = [note for note in first.notes if all(note in each.notes for each in line)]
            hint = escape(f"{first.summary} Set-up: {first.setup}.".strip())
            name = f"{escape(first.name)}<sup>{notes.marks(shared)}</sup>"
            for each in line:
                marks = notes.marks(note for note in each.notes if note not in shared)
                cells[each.corpus] = _cell(each, every, 100 * longest, marks)
            parts += [f'<tr><th scope="row" title="{hint}">{name}</th>', *cells.values(), "</tr>"]
        parts.append("</tbody>")
    return f'{_STYLE}<table class="results overview">{"".join(parts)}</table>'


def _cell(result: Result, every: Sequence[Result], longest: float, marks: str) -> str:
    def at(value: float) -> str:
        return f"{100 * min(max(value / longest, 0), 1):.1f}%"

    def beside(kind: str, variant: str | None) -> float | None:
        wanted = (result.dataset, kind, variant)
        same = (100 * r.value for r in every if (r.dataset, r.kind, r.variant) == wanted)
        return None if result.partial else next(same, None)

    mean, colour = 100 * result.value, result.group.colour if result.group else groups.GREY
    numbers = [f"<b>{mean:.1f}<sup>{marks}</sup></b>"]
    drawn = [f'<i class="bar" style="width:{at(mean)};background:{colour}"></i>']
    if ends := _interval(result):
        low, high = ends
        numbers.append(f'<small title="95% interval">{low:.1f}–{high:.1f}</small>')
        drawn.append(f'<i class="range" style="left:{at(low)};right:{at(longest - high)}"></i>')
    elif not math.isnan(spread := 100 * result.deviation):
        numbers.append(f'<small title="Deviation over seeds">± {spread:.1f}</small>')
    if result.group and (floor := beside(BASELINE, None)) is not None:
        drawn.append(f'<i class="floor" style="left:{at(floor)}"></i>')
    if _is_shipped(result) and (cited := beside(PUBLISHED, result.variant)) is not None:
        numbers.append(f'<small title="Published">◆ {cited:.1f}</small>')
        drawn.append(f'<i class="point" style="left:{at(cited)}"></i>')
    track = f'<div class="track" aria-hidden="true">{"".join(drawn)}</div>'
    return f'<td><div class="numbers">{" ".join(numbers)}</div>{track}</td>'
