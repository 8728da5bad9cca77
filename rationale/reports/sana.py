"""The experiments of Choi et al. 2020, from stored runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from rationale.data.corpora import CORPORA
from rationale.data.published import published
from rationale.evaluation.metrics import METRIC_TITLES, Outcome
from rationale.reports import groups, tables
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import Group
from rationale.reports.results import Figure
from rationale.sana import targets
from rationale.workspace.run import Run

SYSTEMS = ("bert", "bigru", "bigru-distil", "bigru-distil-sana", "bigru-task", "bigru-task-sana")
# Each variant, and the one that it adds a single idea to.
BASES = {
    "bigru-task-sana": "bigru-task",
    "bigru-distil-sana": "bigru-distil",
    "soft-task-sana": "soft-task",
    "bigru-task": "bigru",
    "bigru-distil": "bigru",
    "soft-task": "weighted",
}
TVD_BINS = 20


def dataset_title(name: str) -> str:
    return CORPORA[name].about.title if name in CORPORA else name


def _accuracy(group: Group) -> Figure | None:
    return Figure.of(list(group.metric("test", "document_accuracy").values()))


def _setting(group: Group) -> str:
    """The dataset, and how much of it."""
    size = group.record.options.get("train_size")
    return dataset_title(group.record.dataset) + (f", {size:,} to train on" if size else "")


def accuracy(chosen: Sequence[Group], datasets: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """The slides' table, and a note of the seeds and of whatever departs from the defaults."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    for dataset in datasets:
        own = [g for g in chosen if g.record.dataset == dataset and g.record.variant in SYSTEMS]
        for group in sorted((g for g in own if not g.record.varies_only_size), key=_setting):
            record, setting, figure = group.record, _setting(group), _accuracy(group)
            if figure and record.variant not in columns[setting]:
                columns[setting][record.variant] = figure.percent()
                changed = groups.changed_options(record).items()
                remarks = [f"{len(group.seeds)} seed{'s' * (len(group.seeds) > 1)}"]
                remarks += [f"{name}={value}" for name, value in changed if name != "train_size"]
                if record.variant == "bert":
                    remarks.append(f"the BERT row is {groups.setup(record)}")
                notes[setting] |= dict.fromkeys(remarks)
        columns[f"{dataset_title(dataset)} (published)"] = {
            each.variant: Figure(each.value).percent()
            for each in published()
            if (each.dataset, each.metric) == (dataset, "document_accuracy")
        }
    table = pd.DataFrame(
        {"System": groups.system_title(variant)}
        | {name: cells.get(variant, "–") for name, cells in columns.items()}
        for variant in SYSTEMS
    )
    return table, " ".join(f"{name}: {'; '.join(remarks)}." for name, remarks in notes.items())


def pairs(chosen: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Each group with its base, where the two were otherwise trained alike."""
    for group in chosen:
        mine = group.record
        for other in chosen:
            theirs = other.record
            if theirs.variant != BASES.get(mine.variant):
                continue
            same = all(
                getattr(mine, n) == getattr(theirs, n) for n in ("dataset", "encoder", "mode")
            )
            if same and all(mine.options.get(k, v) == v for k, v in theirs.options.items()):
                yield group, other


def gains(chosen: Sequence[Group], metric: str) -> pd.DataFrame:
    rows = []
    for group, base in pairs([each for each in chosen if not each.record.varies_only_size]):
        seeds = group.seeds.keys() & base.seeds.keys()
        both = [each.of_seeds(seeds) for each in (group, base)] if seeds else [group, base]
        if cells := tables.difference(both[0], both[1], "test", metric):
            names = {
                "System": groups.system_title(group.record.variant),
                "Less": groups.system_title(base.record.variant),
            }
            kept = {
                name: cells[name] for name in (METRIC_TITLES[metric], "Difference", "95% interval")
            }
            rows.append({"Dataset": _setting(group)} | names | kept | {"Seeds": len(both[0].seeds)})
    return pd.DataFrame(sorted(rows, key=lambda row: str(row["Dataset"])))


def by_size(chosen: Sequence[Group]) -> go.Figure | None:
    """Accuracy against the documents trained on. None unless some variant has two sizes."""
    lines: dict[str, dict[int, Figure]] = defaultdict(dict)
    for group in chosen:
        record = group.record
        if (
            record.training_data
            and not record.options.get("scored_size")
            and (figure := _accuracy(group))
        ):
            lines[record.variant].setdefault(record.training_data.documents, figure)
    traces = [
        go.Scatter(
            x=sorted(line),
            y=[100 * line[size].mean for size in sorted(line)],
            error_y={"array": [100 * (line[size].deviation or 0) for size in sorted(line)]},
            name=text(groups.system_title(variant)),
            line={"color": groups.variant_colour(variant), "width": 2.5},
            mode="lines+markers",
        )
        for variant, line in lines.items()
        if len(line) > 1
    ]
    sizes = sorted({size for line in lines.values() for size in line})
    chart = framed(traces, x="Training documents (log scale)", y="Test accuracy (%)", height=440)
    return chart.update_xaxes(type="log", tickvals=sizes) if traces else None


def effects(run: Run, split: str, which: str) -> NDArray[np.float32]:
    """The TVD without each `marked` word, or without each document's `top` word by attention."""
    found = [np.empty(0, np.float32)]
    predictions = run.predictions(split)
    for id in predictions.having(targets.SHIFT):
        arrays = predictions[id].arrays
        if which == "top":
            found.append(arrays[targets.SHIFT][[arrays[targets.ATTENTION].argmax()]])
        elif targets.TARGET in arrays:
            found.append(arrays[targets.SHIFT][targets.marked(arrays[targets.TARGET])])
    return np.abs(np.concatenate(found))


def histogram(values: Mapping[str, NDArray[np.float32]], colours: Sequence[str]) -> go.Figure:
    edges = np.linspace(0, 1, TVD_BINS + 1)
    bars = [
        go.Bar(
            x=((edges[1:] + edges[:-1]) / 2).tolist(),
            y=(100 * np.histogram(each, edges)[0] / len(each)).tolist(),
            name=text(f"{name}: mean {each.mean():.3f}, n = {len(each):,}"),
            marker={"color": colour, "pattern": {"shape": "/" * (index == 0)}},
        )
        for index, ((name, each), colour) in enumerate(zip(values.items(), colours, strict=True))
    ]
    chart = framed(
        bars, x="Change in the prediction (TVD)", y="Share of removals (%, log scale)", height=440
    )
    return chart.update_yaxes(type="log", dtick=1)


def pair_accuracy(outcomes: Sequence[Outcome]) -> float | None:
    """The share of pairs with both reviews right. A pair's ids differ in their last letter."""
    right = defaultdict(list)
    for each in outcomes:
        if each.probability is not None:
            right[each.id[:-1]].append((each.probability >= 0.5) == each.label)
    whole = [all(pair) for pair in right.values() if len(pair) == 2]
    return sum(whole) / len(whole) if whole else None


def robustness(chosen: Sequence[Group]) -> pd.DataFrame:
    rows = []
    for group in sorted(chosen, key=lambda each: int(each.record.options.get("train_size", 0))):
        both, single = Figure.of(list(map(pair_accuracy, group.outcomes("test")))), _accuracy(group)
        if both and single:
            rows.append(
                {
                    "System": group.title,
                    "Both of a pair right": both.percent(),
                    "Each review right": single.percent(),
                    "Seeds": len(group.seeds),
                    "Set-up": groups.setup(group.record),
                }
            )
    return pd.DataFrame(rows)


def annotation_space(chosen: Sequence[Group], datasets: Sequence[str]) -> pd.DataFrame:
    def row(name: str, sample: float, task: float, marked: int | None = None) -> dict[str, str]:
        return {
            "Dataset": name,
            "Sample-level: words": f"{sample:,.0f}",
            "Task-level: distinct words": f"{task:,.0f}",
            "Reduction": f"{1 - task / sample:.1%}",
            "Words that the list marks": "–" if marked is None else f"{marked / sample:.1%}",
        }

    rows = []
    for dataset in datasets:
        records = (
            g.record
            for g in chosen
            if (g.record.dataset, g.record.variant) == (dataset, "bigru-task")
        )
        counts = [
            each.training_data
            for each in records
            if each.training_data and not each.options.get("train_size")
        ]
        rows += [
            row(dataset_title(dataset), c.words, c.distinct_words, c.marked_words)
            for c in counts[:1]
        ]
        theirs = {each.metric: each.value for each in published() if each.dataset == dataset}
        rows.append(
            row(
                f"{dataset_title(dataset)} (published)",
                theirs["sample_level_annotations"],
                theirs["task_level_annotations"],
            )
        )
    return pd.DataFrame(rows)
