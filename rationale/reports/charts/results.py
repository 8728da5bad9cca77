"""Charts of stored runs: decision rules, costs and training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.costs import Epoch
from rationale.evaluation.curves import Curves, grid
from rationale.evaluation.rules import GRID, Kind, Rule
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import GREY, Group, for_one_chart
from rationale.reports.groups import group as regrouped
from rationale.reports.results import Footnotes, Row
from rationale.workspace.current_metrics import evidence_changes

EPOCH_TITLES = {
    "dev_loss": "Dev loss",
    "train_loss": "Training loss",
    "dev_map": "Dev MAP (%)",
    "dev_token_f1": "Dev token F1 (%)",
    "dev_document_f1": "Dev document F1 (%)",
}
_LABEL_CHARACTERS = 42
_NO_RUNS_OWN = Rule("top-k", 1)  # a curve is of every cut-off, however a run chose its own


def label(name: str, width: int = _LABEL_CHARACTERS) -> str:
    """Break a name into lines, so that a long one leaves the chart its room."""
    return "<br>".join(map(text, wrap(name, width)))


def cost_bars(table: pd.DataFrame, column: str, colours: Mapping[str, str]) -> go.Figure:
    """Return a bar for each system, the cheapest first."""
    known = table.dropna(subset=column).sort_values(column)
    bars = go.Bar(
        y=[label(name) for name in known["System"]],
        x=list(known[column]),
        marker={"color": [colours[name] for name in known["System"]]},
        texttemplate="%{x:,.3~r}",
        textposition="outside",
        cliponaxis=False,
        orientation="h",
    )
    lines = max(name.count("<br>") for name in bars.y) + 1
    chart = framed([bars], x=column, y="", height=90 + (8 + 18 * lines) * len(known))
    return chart.update_yaxes(autorange="reversed", dtick=1).update_layout(margin={"r": 40})


def _along(group: Group, split: str, kind: Kind, metric: str) -> list[float] | None:
    """Return a token metric at each value of the rule, as the mean over seeds in percent."""
    curves = _curves(group, split)
    values = [[getattr(counts, metric) for counts in each.along(kind)] for each in curves]
    return (100 * np.mean(values, axis=0)).tolist() if values else None


def _curves(group: Group, split: str) -> list[Curves]:
    """Return the seeds' curves that share the first's thresholds, and so can be averaged."""
    curves = group.curves(split)
    return [each for each in curves if each.span == curves[0].span]


def _titled(groups: Sequence[Group], split: str, notes: Footnotes) -> list[Group]:
    found = []
    for group in groups:
        if drawn := len(_curves(group, split)):
            fewer = [f"Of {drawn} of its seeds: the others' scores have another range."]
            titled = notes.titled(group, split, _NO_RUNS_OWN)
            name = notes.marked(titled.title, fewer * (drawn < len(group.curves(split))))
            found.append(replace(titled, title=name))
    return found


def _line(group: Group, x: Sequence[float], y: Sequence[float], **style: object) -> go.Scatter:
    dash = "dash" if group.record.uses_word_labels else "dot" if not group.record.encoder else None
    line = {"color": group.colour, "width": 2.5, "dash": dash}
    return go.Scatter(x=x, y=y, name=label(group.title), line=line, **{"mode": "lines", **style})


def f1_against(groups: Sequence[Group], split: str, kind: Kind, floor: Row | None) -> go.Figure:
    """Return token F1 at each threshold or k. `floor` is the trivial baseline."""
    top_k, notes = kind == "top-k", Footnotes()
    groups, left_out = for_one_chart(groups, split)
    steps = (GRID * 100 if top_k else GRID).tolist()

    def own_steps(group: Group) -> list[float]:
        return list(steps[1:] if top_k else grid(kind, _curves(group, split)[0].span).tolist())

    lines = [
        _line(group, own_steps(group), f1[top_k:])
        for group in _titled(groups, split, notes)
        if (f1 := _along(group, split, kind, "f1"))
    ]
    if floor and (value := floor.values.get("token_f1")):
        name, ends = label(notes.marked(floor.name, floor.notices)), [steps[0], steps[-1]]
        style = {"line": {"color": GREY, "dash": "longdash"}, "mode": "lines"}
        lines.append(go.Scatter(x=ends, y=[100 * value.mean] * 2, name=name, **style))
    x = "Words marked, k (% of each document)" if top_k else "Threshold on the score"
    below = notes.lines() + left_out
    chart = framed(lines, x=x, y=f"Token F1 on {split} (%)", legend_beside=True, notes=below)
    return chart.update_yaxes(rangemode="tozero")


def precision_recall(groups: Sequence[Group], split: str) -> go.Figure:
    lines, notes = [], Footnotes()
    groups, left_out = for_one_chart(groups, split)
    for group in _titled(groups, split, notes):
        recall, precision = (_along(group, split, "threshold", f) for f in ("recall", "precision"))
        counts = [curves.marked["threshold"] for curves in _curves(group, split)]
        if recall and precision:
            steps = int(np.all(counts, axis=0).sum())  # precision needs a marked word
            hover = [
                f"threshold {value:g}"
                for value in grid("threshold", _curves(group, split)[0].span)[:steps]
            ]
            lines.append(_line(group, recall[:steps], precision[:steps], hovertext=hover))
    chart = framed(
        lines,
        x="Token recall (%)",
        y="Token precision (%)",
        legend_beside=True,
        notes=notes.lines() + left_out,
    )
    return chart.update_yaxes(rangemode="tozero")


def _epoch_values(history: Sequence[Epoch], name: str) -> list[float | None]:
    scale = 1 if name.endswith("loss") else 100
    return [None if (v := getattr(epoch, name)) is None else scale * v for epoch in history]


def training_curves(groups: Sequence[Group], name: str) -> go.Figure:
    """Return a line for each seed. The larger point is the epoch that was kept."""
    trained = [run for each in groups for run in each.runs if run.record.history]
    # An epoch cannot be measured again, so the evidence is the one that the runs had then.
    drawn, left_out = for_one_chart(regrouped(trained), "dev")
    shown = {run for each in drawn for run in each.measured("dev")}
    lines = []
    for group in groups:
        for index, run in enumerate(run for run in group.runs if run in shown):
            history, values = run.record.history, _epoch_values(run.record.history, name)
            if any(value is not None for value in values):
                sizes = [11 if each.number == run.record.best_epoch else 4 for each in history]
                lines.append(
                    _line(
                        group,
                        [each.number for each in history],
                        values,  # type: ignore[arg-type]
                        mode="lines+markers",
                        marker={"size": sizes},
                        legendgroup=group.title,
                        showlegend=index == 0,
                    )
                )
    corrected = any(each.dataset and evidence_changes(each.dataset, "dev") for each in groups)
    notes = ["Measured during training, on the evidence as it was then."] if corrected else []
    return framed(
        lines, x="Epoch", y=EPOCH_TITLES[name], legend_beside=True, notes=notes + left_out
    )


def live_loss(losses: Sequence[tuple[float, float]], history: Sequence[Epoch]) -> go.Figure:
    epochs = [each.number for each in history]
    lines = [
        go.Scatter(
            x=[x for x, _ in losses], y=[y for _, y in losses], name="training", mode="lines"
        ),
        go.Scatter(
            x=epochs, y=_epoch_values(history, "dev_loss"), name="dev", mode="lines+markers"
        ),
    ]
    return framed(lines, x="Epoch", y="Loss", height=260)


def live_metrics(history: Sequence[Epoch]) -> go.Figure:
    epochs = [each.number for each in history]
    names = {"dev_map": "MAP", "dev_token_f1": "token F1", "dev_document_f1": "document F1"}
    lines = [
        go.Scatter(x=epochs, y=_epoch_values(history, name), name=title, mode="lines+markers")
        for name, title in names.items()
    ]
    return framed(lines, x="Epoch", y="On dev (%)", height=260)
