"""What stored runs took to train and to run, each on its own machine."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import plotly.graph_objects as go

from rationale.evaluation.agreement import mean_of_known
from rationale.evaluation.glossary import METRICS
from rationale.reports import groups
from rationale.reports.charts.frame import framed, point
from rationale.reports.groups import Group
from rationale.reports.table import Cell, Table
from rationale.systems.kinds import describe
from rationale.workspace.run import Run

_COSTS = {  # each with its title and scale
    "encoding_seconds": ("Encoding, once (seconds)", 1),
    "seconds_per_epoch": ("Seconds per epoch", 1),
    "inference_seconds_per_document": ("Inference (ms per document)", 1e3),
    "peak_memory_bytes": ("Peak memory (GB)", 1e-9),
}
_CAPTION = (
    "Means over seeds. A frozen epoch trains the head alone, after one encoding that all heads "
    "share. Inference includes the encoder."
)


def table(chosen: Sequence[Group]) -> Table:
    """Return a row for each system that was timed, with its set-up and its hardware."""
    rows = []
    for group in chosen:
        cells: dict[str, Cell] = {}
        for name, (title, scale) in _COSTS.items():
            mean = mean_of_known(getattr(run.record.costs, name) for run in group.runs)
            cells[title] = mean and scale * mean
        if any(cells.values()):
            about = {"Set-up": describe(group.record).setup, "Hardware": groups.hardware(group)}
            rows.append({"System": group.title, **cells, **about})
    return Table(rows, caption=_CAPTION)


def against_quality(chosen: Sequence[Group], split: str) -> go.Figure:
    """Return quality against the whole time of training, on the commonest hardware alone."""
    metric = "map" if any(each.metric(split, "map") for each in chosen) else "document_f1"
    trained = [each for each in chosen if each.record.history and each.metric(split, metric)]
    trained, notes = groups.for_one_chart(trained, split)
    machines = Counter(map(groups.hardware, trained))
    usual = max(machines, key=machines.__getitem__, default="")
    points = [
        point(n, g.title, g.colour, [fmean(map(_seconds, g.runs))], [_percent(g, split, metric)])
        for n, g in enumerate(trained)
        if groups.hardware(g) == usual
    ]
    if others := "; ".join(each.title for each in trained if groups.hardware(each) != usual):
        notes.append(f"Left out, since they were not timed on {usual}: {others}.")
    x, y = "Seconds to encode and train", f"{METRICS[metric].title} on {split} (%)"
    chart = framed(points, x=x, y=y, legend_beside=True, notes=notes)
    return chart.update_xaxes(rangemode="tozero")


def _seconds(run: Run) -> float:
    return (run.record.costs.encoding_seconds or 0) + sum(e.seconds for e in run.record.history)


def _percent(group: Group, split: str, metric: str) -> float:
    return 100 * fmean(group.metric(split, metric).values())
