"""The experiments of Choi et al. 2020, from stored runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from rationale.data.corpora import CORPORA, PUBLISHED_AS, SANA_CORPORA
from rationale.data.published import published
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.metrics import Outcome, count_classes
from rationale.reports import comparison, groups, tables
from rationale.reports.groups import Group
from rationale.reports.table import Cell, Table, Value
from rationale.sana import targets
from rationale.systems.kinds import describe
from rationale.wording import plural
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
_ACCURACY = "document_accuracy"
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


def _beside(chosen: Sequence[Group], dataset: str) -> list[Group]:
    """Return the groups that stand beside the figures that were published for a corpus."""
    return [g for g in chosen if PUBLISHED_AS.get(g.record.dataset, g.record.dataset) == dataset]


def _accuracy(group: Group) -> Value | None:
    return tables.average(group.metric("test", _ACCURACY).values())


def _setting(group: Group) -> str:
    """Name the dataset, and how much of it was trained on."""
    size = group.record.options.get("train_size")
    return dataset_title(group.record.dataset) + (f", {size:,} to train on" if size else "")


def accuracy(chosen: Sequence[Group]) -> Table:
    """Return the slides' table with 95% intervals. Its caption gives each column's set-up."""
    columns: dict[str, dict[str, Cell]] = {}
    notices: dict[str, list[str]] = {variant: [] for variant in SYSTEMS}
    captions = []
    for dataset in SANA_CORPORA:
        shown: dict[str, dict[str, Group]] = defaultdict(dict)
        for group in sorted(_beside(chosen, dataset), key=_setting):
            record = group.record
            if record.variant in SYSTEMS and not record.varies_only_size and _accuracy(group):
                shown[_setting(group)].setdefault(record.variant, group)
        for setting, own in shown.items():
            columns[setting] = {variant: _with_interval(group) for variant, group in own.items()}
            captions.append(f"{setting}: {'; '.join(_remarks(list(own.values())))}.")
            for variant, group in own.items():
                notices[variant] += [f"For {setting}: {each}" for each in group.notices("test")]
        theirs = (
            each for each in published() if (each.dataset, each.metric) == (dataset, _ACCURACY)
        )
        columns[f"{dataset_title(dataset)} (published)"] = {
            e.variant: 100 * e.value for e in theirs
        }
    rows = (
        {"System": groups.system_title(variant)}
        | {n: own.get(variant) for n, own in columns.items()}
        for variant in SYSTEMS
    )
    return Table(rows, notices.values(), " ".join(captions))


def _with_interval(group: Group) -> Cell:
    mean = fmean(group.metric("test", _ACCURACY).values())
    value = Value(100 * mean, ".1f", interval=comparison.interval(group, "test", _ACCURACY))
    return f"{value}, partial" if group.is_partial("test") else value


def _remarks(column: Sequence[Group]) -> list[str]:
    """Return the seeds of a column's systems, and what in them departs from the defaults."""
    students = [group for group in column if group.record.variant != "bert"]
    values = {name: {g.record.options.get(name) for g in students} - {None} for name in _TUNED}
    differing = [title for name, title in _TUNED.items() if len(values[name]) > 1]
    remarks = []
    for group in sorted(column, key=lambda each: each not in students):
        setup = describe(group.record).setup
        remarks.append(plural(len(group.seeds), "seed"))
        remarks.append(setup if group in students else f"the BERT row is {setup}")
        details = describe(
            group.record, without=("train_size", *(_TUNED if differing else ()))
        ).details
        remarks += [each for each in details if each not in setup]
    if differing:
        remarks.append(f"the systems differ in {', '.join(dict.fromkeys(differing))}")
    return list(dict.fromkeys(remarks))


def pairs(chosen: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Yield each group with its base, where the two were otherwise trained alike.

    Fall back to the only base that differs just in tuned options.
    """
    for group in chosen:
        bases = [each for each in chosen if _is_base(each, group)]
        alike = [each for each in bases if not _differences(group, each)]
        yield from ((group, base) for base in alike or (bases if len(bases) == 1 else ()))


def _is_base(base: Group, group: Group) -> bool:
    """Return whether the group adds one idea to the base, and differs only in tuned options."""
    mine, theirs = group.record, base.record
    free = {*_TUNED, "traced_documents"}  # tracing changes nothing that is learned
    return (
        theirs.variant == BASES.get(mine.variant)
        and all(getattr(mine, n) == getattr(theirs, n) for n in ("dataset", "encoder", "mode"))
        and all(mine.options.get(k, v) == v or k in free for k, v in theirs.options.items())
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


def gains(chosen: Sequence[Group], metric: str) -> Table:
    """Return what each variant gains over its base, on the seeds that both have."""
    rows, notices = [], []
    whole = [each for each in chosen if not each.record.varies_only_size]
    for group, base in pairs(sorted(whole, key=_setting)):
        if seeds := group.seeds.keys() & base.seeds.keys():
            group, base = group.of_seeds(seeds), base.of_seeds(seeds)
        if gap := comparison.difference(group, base, "test", metric):
            row: dict[str, Cell] = {
                "Dataset": _setting(group),
                "System": groups.system_title(group.record.variant),
                "Compared with": groups.system_title(base.record.variant),
                METRICS[metric].title: 100 * fmean(group.metric("test", metric).values()),
                **tables.gap_cells(gap),
                "Seeds": len(group.seeds),
            }
            if not all(comparison.stands_for_system(each, "test") for each in (group, base)):
                row["95% interval"] = "one seed"
            rows.append(row)
            notices.append(_differences(group, base) + group.notices("test") + base.notices("test"))
    return Table(rows, notices)


def effects(chosen: Sequence[Group]) -> Table:
    """Return the mean effect of the words that a target marks, without SANA and with it."""
    rows: list[dict[str, Cell]] = []
    for group, base in pairs(sorted(chosen, key=_setting)):
        if group.record.variant.endswith("-sana"):
            before, after = _mean_effect(base.runs[0]), _mean_effect(group.runs[0])
            about = {"Dataset": _setting(group), "System": groups.system_title(base.record.variant)}
            if before and after:
                rows.append({**about, "Without SANA": before, "With SANA": after})
    return Table(rows)


@lru_cache(maxsize=64)
def _mean_effect(run: Run) -> Value | None:
    if not run.has_predictions("test"):
        return None
    predictions = run.predictions("test")
    traces = (predictions[id].arrays for id in predictions.having(targets.TARGET))
    found = [s for t in traces for s in t[targets.SHIFT][targets.marked(t[targets.TARGET])]]
    return Value(100 * float(np.abs(found).mean()), ".2f") if found else None


def pair_accuracy(outcomes: Sequence[Outcome]) -> float | None:
    """Return the share of pairs with both reviews right. Their ids differ in the last letter."""
    right = defaultdict(list)
    for each in outcomes if count_classes(outcomes) else ():
        if each.label is not None:
            right[each.id[:-1]].append(each.predicted == each.label)
    whole = [all(pair) for pair in right.values() if len(pair) == 2]
    return sum(whole) / len(whole) if whole else None


def robustness(chosen: Sequence[Group]) -> Table:
    rows: list[dict[str, Any]] = []
    notices = []
    for group in sorted(chosen, key=lambda each: int(each.record.options.get("train_size", 0))):
        if both := tables.average(map(pair_accuracy, group.outcomes("test"))):
            values = {"Both of a pair right": both, "Each review right": _accuracy(group)}
            about = {"Seeds": len(group.seeds), "Set-up": describe(group.record).setup}
            rows.append({"System": group.title, **values, **about})
            notices.append(group.notices("test"))
    return Table(rows, notices)
