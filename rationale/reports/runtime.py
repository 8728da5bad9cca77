"""The time of fine-tuning, from shipped measurements, beside the thesis' Table 6.12."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rationale.data.corpora import CORPORA
from rationale.data.published import published
from rationale.locations import SHIPPED_DATA
from rationale.reports.charts.bars import Bar, by_dataset
from rationale.reports.charts.frame import framed, point
from rationale.reports.groups import system_title, variant_colour
from rationale.reports.table import Cell, Table, Value
from rationale.workspace.stored import Part, Stored

FILE = SHIPPED_DATA / "runtime.json"
LONGFORMER, COMPOSITIONAL = "topk-rest0", "compositional"  # they share their loss
UNPADDED = "topk-rest0-unpadded"  # as Rationale computes it, and not as the thesis' library does
SYSTEMS = {  # by variant
    "roberta": "RoBERTa, first 512 subwords",
    LONGFORMER: "Longformer soft attention",
    UNPADDED: "The same, unpadded",
    COMPOSITIONAL: "Compositional",
}
_RELATIVE = "Time for an epoch, % of Longformer's"

Seconds = dict[tuple[str, str], float]  # for an epoch, by dataset and variant


class Step(Part):
    """The forward and backward pass over a batch, with its share of the optimiser's update."""

    variant: str
    dataset: str | None = None  # None for one text that was cut to a length
    documents: int
    subwords: int  # of all its documents, whether or not the system reads them
    seconds: float
    training_documents: int | None = None  # of the whole dataset


class Measurements(Stored):
    hardware: str
    precision: str
    versions: dict[str, str]
    setup: str
    steps: list[Step]


@cache
def measurements() -> Measurements:
    """Return what `python -m benchmarks.runtime` wrote."""
    return Measurements.read(FILE)


def epoch_seconds(*, cited: bool = False) -> Seconds:
    """Return ours, scaled up from the timed documents, or with `cited` the published ones."""
    if cited:
        return {(p.dataset, p.variant): p.value for p in published() if p.metric == "epoch_time"}
    return {
        (step.dataset, step.variant): step.seconds / step.documents * step.training_documents
        for step in measurements().steps
        if step.dataset and step.training_documents
    }


def time_saved(*, cited: bool = False, against: str = LONGFORMER) -> dict[str, float]:
    """Return the share of Longformer soft attention's time that Compositional saves, by dataset."""
    seconds = epoch_seconds(cited=cited)
    return {id: 1 - seconds[id, COMPOSITIONAL] / seconds[id, against] for id, _ in seconds}


def caption() -> str:
    found = measurements()
    return (
        f"Ours: {found.setup} Measured on {found.hardware}, in {found.precision}. Published: Bujel "
        "2022, Table 6.12, on a Tesla T4. The machines differ, so compare shares and not seconds."
    )


def of_corpora() -> list[dict[str, Any]]:
    """Return a row for each corpus and system, ours first and then the published."""
    return [
        {
            "dataset": id,
            "variant": variant,
            "published": cited,
            "seconds_per_epoch": value,
            "share_of_longformer": value / seconds[id, LONGFORMER],
        }
        for cited, seconds in ((False, epoch_seconds()), (True, epoch_seconds(cited=True)))
        for (id, variant), value in seconds.items()
    ]


def of_lengths() -> list[dict[str, Any]]:
    """Return a row for each system and length of one document."""
    wanted = {"variant", "subwords", "seconds"}
    return [each.model_dump(include=wanted) for each in measurements().steps if not each.dataset]


def bars() -> go.Figure:
    """Return each system's time on each corpus, as a share of Longformer soft attention's."""
    found = [
        Bar(
            system=SYSTEMS[row["variant"]],
            dataset=CORPORA[row["dataset"]].about.title,
            value=100 * row["share_of_longformer"],
            colour=variant_colour(row["variant"]),
            published=row["published"],
        )
        for row in of_corpora()
        if row["variant"] in SYSTEMS
    ]
    return by_dataset(found, _RELATIVE)


def by_length() -> go.Figure:
    lines = []
    for index, (variant, name) in enumerate(SYSTEMS.items()):
        own = [row for row in of_lengths() if row["variant"] == variant]
        x, y = [row["subwords"] for row in own], [row["seconds"] for row in own]
        lines.append(point(index, name, variant_colour(variant), x, y).update(mode="lines+markers"))
    return framed(lines, x="Length of a document (subwords)", y="Seconds to fine-tune on it")


def against_quality() -> go.Figure:
    """Return the thesis' MAP against its time for an epoch, as means over the corpora."""
    maps = {(p.dataset, p.variant): p.value for p in published() if p.metric == "map"}
    by_variant = defaultdict(list)
    for row in of_corpora():
        if row["published"] and (key := (row["dataset"], row["variant"])) in maps:
            by_variant[row["variant"]].append((row["share_of_longformer"], maps[key]))
    points = []
    for index, (variant, own) in enumerate(by_variant.items()):
        x, y = 100 * np.mean(own, axis=0)
        points.append(point(index, system_title(variant), variant_colour(variant), [x], [y]))
    return framed(points, x=_RELATIVE, y="Published MAP (%)").update_xaxes(rangemode="tozero")


def table() -> Table:
    """Return the seconds for an epoch, with a row for each system and a column for each corpus."""
    rows: dict[str, dict[str, Cell]] = {}
    for row in of_corpora():
        name = SYSTEMS.get(row["variant"]) or system_title(row["variant"])
        name += " (published)" if row["published"] else ""
        cells = rows.setdefault(name, {"Seconds for an epoch": name})
        cells[CORPORA[row["dataset"]].about.title] = Value(row["seconds_per_epoch"], ",.0f")
    return Table(rows.values(), caption=caption())
