"""The experiments of Choi et al. 2020, from stored runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from rationale.data.corpora import CORPORA
from rationale.data.published import published
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.metrics import Outcome
from rationale.reports import groups, results
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import Group
from rationale.reports.results import Average
from rationale.sana import targets
from rationale.systems.kinds import describe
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


def _accuracy(group: Group) -> Average | None:
    return Average.of(list(group.metric("test", "document_accuracy").values()))


def _notices(*shown: Group) -> list[str]:
    return [
        f"{groups.system_title(group.record.variant)}: {notice}"
        for group in shown
        for notice in group.notices("test")
    ]


def _table(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """Return the rows, without their column of notes if it is empty."""
    has_notes = any(row["Notes"] for row in rows)
    return pd.DataFrame(rows).drop(columns=[] if has_notes else ["Notes"], errors="ignore")


def _setting(group: Group) -> str:
    """Name the dataset, and how much of it was trained on."""
    size = group.record.options.get("train_size")
    return dataset_title(group.record.dataset) + (f", {size:,} to train on" if size else "")


def accuracy(chosen: Sequence[Group], datasets: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """Return the slides' table, and a note of the seeds and of what departs from the defaults."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    for dataset in datasets:
        own = [g for g in chosen if g.record.dataset == dataset and g.record.variant in SYSTEMS]
        for group in sorted((g for g in own if not g.record.varies_only_size), key=_setting):
            record, setting, value = group.record, _setting(group), _accuracy(group)
            if value and record.variant not in columns[setting]:
                columns[setting][record.variant] = value.percent()
                remarks = [f"{len(group.seeds)} seed{'s' * (len(group.seeds) > 1)}"]
                options = {k: v for k, v in record.options.items() if k != "train_size"}
                remarks += describe(record.model_copy(update={"options": options})).details
                alike = [g for g in own if _setting(g) == setting]
                is_shared = all(g.notices("test") == group.notices("test") for g in alike)
                notices = group.notices("test") if is_shared else _notices(group)
                remarks += [notice.rstrip(".") for notice in notices]
                if record.variant == "bert":
                    remarks.append(f"the BERT row is {groups.setup(record)}")
                notes[setting] |= dict.fromkeys(remarks)
        columns[f"{dataset_title(dataset)} (published)"] = {
            each.variant: Average(each.value).percent()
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
    """Yield each group with its base, where the two were otherwise trained alike."""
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
        gap = results.difference(both[0], both[1], "test", metric)
        if gap and (value := Average.of(both[0].metric("test", metric).values())):
            rows.append(
                {
                    "Dataset": _setting(group),
                    "System": groups.system_title(group.record.variant),
                    "Compared with": groups.system_title(base.record.variant),
                    METRICS[metric].title: f"{100 * value.mean:.2f}",
                    "Difference": f"{100 * gap.value:+.2f}",
                    "95% interval": f"{100 * gap.low:+.2f} to {100 * gap.high:+.2f}",
                    "Seeds": len(both[0].seeds),
                    "Notes": " ".join(dict.fromkeys(n for g in both for n in g.notices("test"))),
                }
            )
    return _table(sorted(rows, key=lambda row: str(row["Dataset"])))


def by_size(chosen: Sequence[Group]) -> go.Figure | None:
    """Chart accuracy against the documents trained on, or return None unless those vary."""
    lines: dict[str, dict[int, Average]] = defaultdict(dict)
    notes: dict[str, None] = {}
    for group in chosen:
        record = group.record
        if record.training_data and not group.is_partial("test") and (value := _accuracy(group)):
            lines[record.variant].setdefault(record.training_data.documents, value)
            notes |= dict.fromkeys(_notices(group))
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
    chart = framed(
        traces,
        x="Training documents (log scale)",
        y="Test accuracy (%)",
        height=440,
        notes=list(notes),
    )
    return chart.update_xaxes(type="log", tickvals=sizes) if traces else None


def effects(run: Run, split: str, which: str) -> NDArray[np.float32]:
    """Return the TVD without each `marked` word, or each document's `top` word by attention."""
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
    """Return the share of pairs with both reviews right. Their ids differ in the last letter."""
    right = defaultdict(list)
    for each in outcomes:
        if each.is_right is not None:
            right[each.id[:-1]].append(each.is_right)
    whole = [all(pair) for pair in right.values() if len(pair) == 2]
    return sum(whole) / len(whole) if whole else None


def robustness(chosen: Sequence[Group]) -> pd.DataFrame:
    rows = []
    for group in sorted(chosen, key=lambda each: int(each.record.options.get("train_size", 0))):
        both, single = (
            Average.of(list(map(pair_accuracy, group.outcomes("test")))),
            _accuracy(group),
        )
        if both and single:
            rows.append(
                {
                    "System": group.title,
                    "Both of a pair right": both.percent(),
                    "Each review right": single.percent(),
                    "Seeds": len(group.seeds),
                    "Set-up": groups.setup(group.record),
                    "Notes": " ".join(group.notices("test")),
                }
            )
    return _table(rows)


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
