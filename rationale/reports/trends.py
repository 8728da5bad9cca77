"""How a metric moves with one thing: a swept setting, the number of annotations, or the epoch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative

from rationale.evaluation.glossary import METRICS
from rationale.models.encoders.reading import encoder_title
from rationale.reports import groups, tables
from rationale.reports.charts.frame import framed
from rationale.reports.charts.results import label
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import Group
from rationale.reports.results import Average, Footnotes
from rationale.systems.kinds import describe

UNGUIDED, SUPERVISED = "evidence-rate-auto", "supervised"  # the two ends of a learning curve
_METRICS = ("map", "token_f1", "document_f1")
_GUIDED = "evidence-rate-guided"
_ENDS = {UNGUIDED: 0, SUPERVISED: "all"}


@dataclass(frozen=True)
class Trend:
    axis: str  # the title of what varies
    split: str
    lines: dict[str, dict[object, Group]] = field(default_factory=dict)  # by name, then by value
    remarks: list[str] = field(default_factory=list)

    def add(self, line: str, value: object, group: Group) -> None:
        """Add a point. Of two groups for one point, that with more seeds stays, or the newer."""
        points = self.lines.setdefault(line, {})
        candidates = (points.get(value, group), group)
        points[value] = max(candidates, key=lambda each: (len(each.runs), each.record.created))

    def values(self) -> list[object]:
        return sorted({value for line in self.lines.values() for value in line}, key=_order)

    def metrics(self) -> list[str]:
        """Return those that were measured: without evidence there are no word metrics."""
        points = [group for line in self.lines.values() for group in line.values()]
        return [name for name in _METRICS if any(self.mean(group, name) for group in points)]

    def mean(self, group: Group | None, metric: str) -> Average | None:
        return None if group is None else Average.of(group.metric(self.split, metric).values())

    def describe(self, metric: str) -> str:
        return (
            f"{METRICS[metric].title} on {self.split}, in percent, as mean ± deviation over seeds."
        )

    def table(self, metric: str) -> tuple[pd.DataFrame, list[str]]:
        """Return a row for each line and a column for each value, with the table's notes."""
        notes = Footnotes()
        rows = [
            {self.axis: notes.marked(name, self._notices(line))}
            | {str(x): tables.percent(self.mean(line.get(x), metric), 1) for x in self.values()}
            for name, line in self.lines.items()
        ]
        return pd.DataFrame(rows), notes.lines() + self.remarks

    def chart(self, metric: str) -> go.Figure:
        traces, notes = [], Footnotes()
        for index, (name, line) in enumerate(self.lines.items()):
            means = {x: mean for x in self.values() if (mean := self.mean(line.get(x), metric))}
            traces.append(
                go.Scatter(
                    x=[text(str(value)) for value in means],
                    y=[100 * each.mean for each in means.values()],
                    error_y={"array": [100 * (each.deviation or 0) for each in means.values()]},
                    name=label(notes.marked(name, self._notices(line)), 30),
                    line={"color": qualitative.Safe[index % len(qualitative.Safe)], "width": 2.5},
                    marker={"symbol": index % 20, "size": 9},
                    mode="lines+markers",
                    showlegend=True,
                )
            )
        y = f"{METRICS[metric].title} on {self.split} (%)"
        below = notes.lines() + self.remarks
        chart = framed(traces, x=text(self.axis), y=y, height=340, legend_beside=True, notes=below)
        order = [text(str(value)) for value in self.values()]
        return chart.update_xaxes(type="category", categoryorder="array", categoryarray=order)

    def _notices(self, line: Mapping[object, Group]) -> list[str]:
        places = defaultdict(list)
        for value in sorted(line, key=_order):
            for notice in line[value].notices(self.split):
                places[notice].append(str(value))
        return [
            notice if len(values) == len(line) else f"At {', '.join(values)}: {notice}"
            for notice, values in places.items()
        ]


def _order(value: object) -> tuple[float, str]:
    try:
        return float(str(value)), ""
    except ValueError:
        return float("inf"), str(value)


def _settings(group: Group) -> dict[str, object]:
    record = group.record
    fixed = {"encoder": encoder_title(record.encoder), "mode": record.mode}
    options = {k: f"{v:g}" if isinstance(v, float) else v for k, v in record.options.items()}
    return {**options, **fixed}


def varied(chosen: Sequence[Group]) -> list[str]:
    """Return the settings in which these groups differ: the swept ones first, the seed last."""
    values = defaultdict(set)
    for group in chosen:
        for name, value in _settings(group).items():
            values[name].add(value)
    runs = [run for group in chosen for run in group.runs]
    swept = {name for run in runs for name in (run.record.sweep or "").split(", ")}
    names = sorted((n for n in values if len(values[n]) > 1), key=lambda name: name not in swept)
    return names + ["seed"] * (len({run.record.seed for run in runs}) > 1)


def by_setting(chosen: Sequence[Group], swept: str, split: str) -> Trend:
    """Groups share a line only if they differ in no other setting, as in Tables 6.1-6.7."""
    chosen, left_out = groups.for_one_chart(chosen, split)
    trend = Trend(swept, split, remarks=left_out)
    others = [name for name in varied(chosen) if name not in (swept, "seed")]
    for group in chosen:
        settings = _settings(group)
        parts = [group.record.dataset, *(f"{n}={settings[n]}" for n in others if n in settings)]
        if swept == "seed":
            for seed in group.seeds:
                trend.add(", ".join(parts), seed, group.of_seeds([seed]))
        elif swept in settings:
            trend.add(", ".join(parts), settings[swept], group)
    return trend


def by_epoch(chosen: Iterable[Group], split: str) -> Trend:
    """Follow each model that was trained elsewhere, and recorded a run at each evaluation."""
    recorded = [group for group in chosen if group.record.epoch is not None]
    recorded, left_out = groups.for_one_chart(recorded, split)
    trend = Trend("Epoch", split, remarks=left_out)
    for group in recorded:
        trend.add(groups.title(group.runs[0], with_epoch=False), group.record.epoch, group)
    return trend


def by_annotations(chosen: Sequence[Group], titles: Mapping[str, str], split: str) -> Trend:
    """Return the learning curve of the guided runs on each dataset, whose titles are given.

    It begins with the same method unguided, and ends with the one that all evidence supervises,
    where those were trained with the same set-up on the same dataset.
    """
    guided = [group for group in chosen if groups.annotations(group.record) is not None]
    set_ups = set(map(_set_up, guided))
    ends = [g for g in chosen if g.record.variant in _ENDS and _set_up(g) in set_ups]
    drawn, left_out = groups.for_one_chart([*guided, *ends], split)
    trend = Trend("Annotated training documents", split, remarks=left_out)
    for group in (each for each in guided if each in drawn):
        name = _line_name(group, titles[group.record.dataset_id])
        trend.add(name, groups.annotations(group.record), group)
        alike = [end for end in ends if end in drawn and _set_up(end) == _set_up(group)]
        for end in alike:
            trend.add(name, _ENDS[end.record.variant], end)
    return trend


def _line_name(group: Group, dataset: str) -> str:
    """Return the dataset's title, with what sets the method apart from the plain guided one."""
    method = groups.title(group.runs[0], with_annotations=False)
    details = method.removeprefix(groups.system_title(_GUIDED))
    return f"{dataset}: {method}" if details == method else dataset + details


def _set_up(group: Group) -> tuple[object, ...]:
    """Return what the points of one learning curve share."""
    record = group.record
    options = {name: each for name, each in record.options.items() if name != "annotated_size"}
    changed = describe(record.model_copy(update={"options": options})).details
    return record.dataset_id, record.trained_on, record.encoder, record.mode, *changed
