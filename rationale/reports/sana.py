"""The experiments of Choi et al. 2020, from stored runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from rationale.data.corpora import CORPORA, PUBLISHED_AS, SANA_CORPORA
from rationale.data.published import published
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.metrics import Outcome, count_classes
from rationale.reports import groups, results
from rationale.reports.charts.frame import framed
from rationale.reports.comparison import has_frozen_vectors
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
EDITED = "imdb-edited"
TVD_BINS = 20
_TUNED = {
    "epochs": "epochs",
    "learning_rate": "learning rate",
    "dropout": "dropout",
    "attention_weight": "μ",
    "epsilon": "ε",
    "epsilon_as_quantile": "ε",
}


def dataset_title(name: str) -> str:
    return CORPORA[name].about.title if name in CORPORA else name


def of_one_set_up(chosen: Sequence[Group], *, trained_vectors: bool) -> list[Group]:
    """Where a corpus has BiGRUs with trained and with frozen word vectors, keep only one kind."""
    left_out = []
    for dataset in (*SANA_CORPORA, EDITED):
        own = _beside(chosen, dataset)
        students = [group for group in own if group.record.variant != "bert"]
        if wanted := [group for group in students if has_frozen_vectors(group) != trained_vectors]:
            copies = {group.record.dataset for group in wanted}
            left_out += [group for group in students if group not in wanted]
            left_out += [group for group in own if group.record.dataset not in copies]
    return [group for group in chosen if group not in left_out]


def _beside(chosen: Sequence[Group], dataset: str) -> list[Group]:
    """Return the groups that stand beside the figures that were published for a corpus."""
    return [g for g in chosen if PUBLISHED_AS.get(g.record.dataset, g.record.dataset) == dataset]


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


def accuracy(chosen: Sequence[Group]) -> tuple[pd.DataFrame, str]:
    """Return the slides' table with 95% intervals, and a note on each column's set-up."""
    columns: dict[str, dict[str, str]] = {}
    notes = []
    for dataset in SANA_CORPORA:
        shown: dict[str, dict[str, Group]] = defaultdict(dict)
        for group in sorted(_beside(chosen, dataset), key=_setting):
            record = group.record
            if record.variant in SYSTEMS and not record.varies_only_size and _accuracy(group):
                shown[_setting(group)].setdefault(record.variant, group)
        for setting, own in shown.items():
            columns[setting] = {variant: _with_interval(group) for variant, group in own.items()}
            notes.append(f"{setting}: {'; '.join(_remarks(list(own.values())))}.")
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
    return table, " ".join(notes)


def _with_interval(group: Group) -> str:
    value, ends = _accuracy(group), results.interval(group, "test", "document_accuracy")
    assert value is not None
    cell = f"{100 * value.mean:.1f}"
    if ends:
        cell += f" ({100 * ends[0]:.1f}–{100 * ends[1]:.1f})"
    return f"{cell}, partial" if group.is_partial("test") else cell


def _remarks(column: Sequence[Group]) -> list[str]:
    """Return the seeds of a column's systems, and what in them departs from the defaults."""
    students = [group for group in column if group.record.variant != "bert"]
    values = {name: {g.record.options.get(name) for g in students} - {None} for name in _TUNED}
    differing = [title for name, title in _TUNED.items() if len(values[name]) > 1]
    is_shared = all(g.notices("test") == column[0].notices("test") for g in column)
    remarks = []
    for group in sorted(column, key=lambda each: each not in students):
        setup = groups.setup(group.record)
        remarks.append(f"{len(group.seeds)} seed{'s' * (len(group.seeds) > 1)}")
        remarks.append(setup if group in students else f"the BERT row is {setup}")
        details = _details(group, without=["train_size", *(_TUNED if differing else ())])
        remarks += [each for each in details if each not in setup]
        notices = group.notices("test") if is_shared else _notices(group)
        remarks += [notice.rstrip(".") for notice in notices]
    if differing:
        remarks.append(f"the systems differ in {', '.join(dict.fromkeys(differing))}")
    return list(dict.fromkeys(remarks))


def _details(group: Group, without: Sequence[str] = ()) -> Sequence[str]:
    options = {name: each for name, each in group.record.options.items() if name not in without}
    return describe(group.record.model_copy(update={"options": options})).details


def pairs(chosen: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Yield each group with its base, where the two were otherwise trained alike.

    Where none was, a sole base will do that differs only in what is tuned for each system.
    """
    for group in chosen:
        bases = [each for each in chosen if _is_base(each, group)]
        alike = [each for each in bases if not _differences(group, each)]
        yield from ((group, base) for base in alike or (bases if len(bases) == 1 else ()))


def _is_base(base: Group, group: Group) -> bool:
    """Return whether the group adds one idea to the base, and differs only in tuned options."""
    mine, theirs = group.record, base.record
    return (
        theirs.variant == BASES.get(mine.variant)
        and all(getattr(mine, n) == getattr(theirs, n) for n in ("dataset", "encoder", "mode"))
        and all(mine.options.get(k, v) == v or k in _TUNED for k, v in theirs.options.items())
    )


def _differences(group: Group, base: Group) -> list[str]:
    """Say in which tuned options a group differs from its base."""
    mine, theirs = group.record.options, base.record.options
    found = [
        f"{title} {mine[name]:g} against {theirs[name]:g}"
        for name, title in _TUNED.items()
        if name in theirs and mine.get(name, theirs[name]) != theirs[name]
    ]
    return [f"With {', '.join(found)}."] if found else []


def gains(chosen: Sequence[Group], metric: str) -> pd.DataFrame:
    rows = []
    for group, base in pairs([each for each in chosen if not each.record.varies_only_size]):
        seeds = group.seeds.keys() & base.seeds.keys()
        both = [each.of_seeds(seeds) for each in (group, base)] if seeds else [group, base]
        gap = results.difference(both[0], both[1], "test", metric)
        if gap and (value := Average.of(both[0].metric("test", metric).values())):
            notices = dict.fromkeys(notice for each in both for notice in each.notices("test"))
            tested = all(results.stands_for_system(each, "test") for each in both)
            ends = f"{100 * gap.low:+.2f} to {100 * gap.high:+.2f}"
            rows.append(
                {
                    "Dataset": _setting(group),
                    "System": groups.system_title(group.record.variant),
                    "Compared with": groups.system_title(base.record.variant),
                    METRICS[metric].title: f"{100 * value.mean:.2f}",
                    "Difference": f"{100 * gap.value:+.2f}",
                    "95% interval": ends if tested else "one seed",
                    "Seeds": len(both[0].seeds),
                    "Notes": " ".join([*_differences(group, base), *notices]),
                }
            )
    return _table(sorted(rows, key=lambda row: str(row["Dataset"])))


def by_size(chosen: Sequence[Group]) -> go.Figure | None:
    """Chart accuracy against the documents trained on, or return None unless those vary."""
    lines: dict[str, dict[int, Average]] = defaultdict(dict)
    notes: dict[str, None] = {}
    modes = {group.record.mode for group in chosen if group.record.varies_only_size}
    for group in (each for each in chosen if each.record.mode in modes):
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
    for each in outcomes if count_classes(outcomes) else ():
        if each.label is not None:
            right[each.id[:-1]].append(each.predicted == each.label)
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


def annotation_space(chosen: Sequence[Group]) -> pd.DataFrame:
    def row(name: str, sample: float, task: float, marked: int | None = None) -> dict[str, str]:
        return {
            "Dataset": name,
            "Sample-level: words": f"{sample:,.0f}",
            "Task-level: distinct words": f"{task:,.0f}",
            "Reduction": f"{1 - task / sample:.1%}",
            "Words that the list marks": "–" if marked is None else f"{marked / sample:.1%}",
        }

    rows = []
    for dataset in SANA_CORPORA:
        whole = {
            record.dataset: record.training_data
            for record in (group.record for group in _beside(chosen, dataset))
            if record.variant == "bigru-task"
            and record.training_data
            and not record.options.get("train_size")
        }
        rows += [
            row(dataset_title(name), counts.words, counts.distinct_words, counts.marked_words)
            for name, counts in whole.items()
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
