"""The rows of every table of results: our runs, the trivial baselines and the published values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import fmean, stdev
from string import ascii_lowercase
from typing import Literal

from rationale.data.corpora import PUBLISHED_AS
from rationale.data.dataset import Dataset
from rationale.data.published import THESIS_SOURCE, published, thesis_setup
from rationale.data.task import Task
from rationale.evaluation import baselines, significance
from rationale.evaluation.agreement import Agreement, agreement
from rationale.evaluation.faithfulness import Faithfulness
from rationale.evaluation.glossary import (
    FAITHFULNESS_METRICS,
    LOWER_IS_BETTER,
    METRICS,
    THESIS_METRICS,
)
from rationale.evaluation.metrics import Metrics, Outcome
from rationale.evaluation.rules import Rule
from rationale.reports import groups
from rationale.reports.groups import GREY, Group
from rationale.systems.kinds import describe, describe_variant
from rationale.systems.wording import MODE_TITLES
from rationale.workspace.current_metrics import documents, evidence_changes, is_tuned_on
from rationale.workspace.run_record import RunFaithfulness
from rationale.workspace.workspace import Workspace

Kind = Literal["ours", "baseline", "published"]


@dataclass(frozen=True)
class Average:
    mean: float
    deviation: float | None = None

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Average | None":
        """Return the mean over seeds with the sample's deviation, or None if there is no value."""
        known = [value for value in values if value is not None]
        return cls(fmean(known), stdev(known) if len(known) > 1 else None) if known else None

    def percent(self, decimals: int = 2) -> str:
        spread = "" if self.deviation is None else f" ± {100 * self.deviation:.{decimals}f}"
        return f"{100 * self.mean:z.{decimals}f}{spread}"


@dataclass(frozen=True, kw_only=True, eq=False)
class Row:
    system: str
    kind: Kind
    setup: str
    values: Mapping[str, Average | None]
    summary: str = ""  # one sentence on the system
    notices: Sequence[str] = ()
    is_partial: bool = False
    variant: str | None = None
    seeds: int | None = None
    group: Group | None = None  # of our own rows
    faithfulness: RunFaithfulness | None = None

    @property
    def name(self) -> str:
        mark = "published" if self.kind == "published" else "partial" * self.is_partial
        return f"{self.system} ({mark})" if mark else self.system

    @property
    def colour(self) -> str:
        return self.group.colour if self.group else GREY


@dataclass
class Footnotes:
    """Gives each distinct notice a letter, in the order in which they are met."""

    letters: dict[str, str] = field(default_factory=dict)  # by notice

    def marks(self, notices: Iterable[str]) -> str:
        """Return the letters of these notices, with commas between."""
        for notice in (wanted := list(dict.fromkeys(notices))):
            repeats, letter = divmod(len(self.letters), len(ascii_lowercase))
            self.letters.setdefault(notice, ascii_lowercase[letter] * (repeats + 1))
        return ",".join(sorted(self.letters[notice] for notice in wanted))

    def marked(self, name: str, notices: Iterable[str]) -> str:
        return f"{name} [{marks}]" if (marks := self.marks(notices)) else name

    def titled(self, group: Group, split: str, rule: Rule | None = None) -> Group:
        """Return the group with its notices marked in its title."""
        name = f"{group.title} (partial)" if group.is_partial(split) else group.title
        return replace(group, title=self.marked(name, group.notices(split, rule)))

    def lines(self) -> list[str]:
        return [f"[{letter}] {notice}" for notice, letter in self.letters.items()]


def rows(
    chosen: Sequence[Group],
    split: str,
    metrics: Collection[str] = THESIS_METRICS.keys(),
    workspace: Workspace | None = None,
) -> list[Row]:
    """Return the rows of one dataset's groups. Faithfulness is read from the workspace."""
    ours = [_ours(group, split, metrics, workspace) for group in chosen]
    found, dataset = [*baseline_rows(chosen, split), *ours], chosen[0].dataset
    if all(row.is_partial for row in ours):  # what follows is of the whole split
        return found
    if split == "test" and not (dataset and evidence_changes(dataset, split)):
        found += _published(chosen[0].record.dataset_id, metrics)
    return found + _ceiling(dataset, split)


def ranked(found: Sequence[Row], metric: str) -> list[Row]:
    """Return the rows with the best first. Partial runs follow the whole ones."""
    sign = 1 if metric in LOWER_IS_BETTER else -1

    def place(row: Row) -> tuple[bool, bool, float]:
        value = row.values.get(metric)
        return row.is_partial, value is None, sign * value.mean if value else 0

    return sorted(found, key=place)


def measured(found: Iterable[Row], metrics: Iterable[str]) -> list[str]:
    """Return the metrics that any of our runs has: without evidence there are no word metrics."""
    ours = [row for row in found if row.kind == "ours"]
    return [name for name in metrics if any(row.values.get(name) for row in ours)]


def _ours(group: Group, split: str, metrics: Collection[str], workspace: Workspace | None) -> Row:
    by_seed = {name: group.metric(split, name) for name in metrics}
    values = {name: Average.of(each.values()) for name, each in by_seed.items()}
    seeds = len(group.measured(split))
    notices = group.notices(split) + _word_label_notices(group, split)
    if fewer := {name: len(each) for name, each in by_seed.items() if 0 < len(each) < seeds}:
        titles = ", ".join(METRICS[name].title for name in fewer)
        notices.append(f"Only {min(fewer.values())} of its {seeds} seeds can give {titles}.")
    faithfulness = None
    if workspace and FAITHFULNESS_METRICS.keys() & set(metrics):
        stored = (workspace.runs.faithfulness(run, split) for run in group.having(split))
        faithfulness = next(filter(None, stored), None)
    if faithfulness:
        drop = Faithfulness.mean(faithfulness.figures.curve)
        values |= {name: Average(getattr(drop, name)) for name in FAITHFULNESS_METRICS}
        count = documents(faithfulness.figures.documents)
        notices.append(f"Faithfulness is of one seed, on {count}, to {faithfulness.model}.")
    described = describe(group.record)
    return Row(
        system=group.title,
        kind="ours",
        setup=described.setup,
        values=values,
        summary=described.summary,
        notices=notices,
        is_partial=group.is_partial(split),
        variant=group.record.variant,
        seeds=seeds,
        group=group,
        faithfulness=faithfulness,
    )


def _word_label_notices(group: Group, split: str) -> list[str]:
    record = group.record
    if (count := groups.annotations(record)) is not None:
        notices = [f"Trained with the evidence of {documents(count)}."]
    else:
        notices = ["Trained on word labels."] * record.uses_word_labels
    if record.rule_tuned_on_dev and not is_tuned_on(record, split):
        notices.append("Its threshold was chosen with dev word labels.")
    return notices


def on_equal_samples(found: Sequence[Row]) -> list[Row]:
    """Keep faithfulness only where it was measured on the commonest number of documents."""
    sizes = [row.faithfulness.figures.documents for row in found if row.faithfulness]
    usual = max(sizes, key=lambda size: (sizes.count(size), size), default=0)
    notice = f"Its faithfulness is left out, since that of the others is on {documents(usual)}."

    def checked(row: Row) -> Row:
        if row.faithfulness is None or row.faithfulness.figures.documents == usual:
            return row
        return replace(
            row,
            values={**row.values, **dict.fromkeys(FAITHFULNESS_METRICS)},
            notices=[*row.notices, notice],
            faithfulness=None,
        )

    return list(map(checked, found))


@lru_cache(maxsize=512)
def interval(group: Group, split: str, metric: str) -> tuple[float, float] | None:
    """Return the 95% interval of the group's mean, over documents and seeds."""
    known = metric not in FAITHFULNESS_METRICS and group.outcomes(split, metric)
    return significance.interval(known, metric) if known else None


@lru_cache(maxsize=512)
def difference(
    group: Group, other: Group, split: str, metric: str, resamples: int = significance.RESAMPLES
) -> significance.Difference | None:
    """Return `group` minus `other`, if they share the documents and the metric."""
    if metric in FAITHFULNESS_METRICS:
        return None
    first, second = group.outcomes(split, metric), other.outcomes(split, metric)
    return significance.compare(first, second, metric, resamples) if first and second else None


def stands_for_system(group: Group, split: str) -> bool:
    """Return whether a test of the group says anything of its system: one trained seed does not."""
    return len(group.outcomes(split)) > 1 or group.record.mode not in ("frozen", "finetune")


def differences(
    others: Sequence[Group], reference: Group, split: str, metric: str
) -> dict[Group, tuple[significance.Difference, float]]:
    """Return each group's difference from the reference, with its p after Holm's correction."""
    if not stands_for_system(reference, split):
        return {}
    others = [group for group in others if stands_for_system(group, split)]
    resamples = significance.resamples_for(len(others))
    gaps = {group: difference(group, reference, split, metric, resamples) for group in others}
    tested = {group: gap for group, gap in gaps.items() if gap}
    corrected = significance.holm([gap.p for gap in tested.values()])
    return {group: (gap, p) for (group, gap), p in zip(tested.items(), corrected, strict=True)}


@lru_cache(maxsize=8)
def agreement_of(dataset: Dataset | None, split: str) -> Agreement | None:
    several = dataset and split in dataset.splits and len(dataset.split(split).annotators) > 1
    return agreement(dataset.split(split)) if dataset and several else None


def _ceiling(dataset: Dataset | None, split: str) -> list[Row]:
    if (found := agreement_of(dataset, split)) is None or found.f1 is None:
        return []
    setup = "one annotator against another, as the mean over pairs"
    values = {"token_f1": Average(found.f1)}
    return [Row(system="Human ceiling", kind="baseline", setup=setup, values=values)]


def hardware(group: Group) -> str:
    costs = (run.record.costs for run in group.runs if run.record.encoder)
    parts = (", ".join(filter(None, [each.hardware, each.precision])) for each in costs)
    return "; ".join(dict.fromkeys(parts))


def _every_word_title(task: Task) -> str:
    names = [task.classes[label] for label in baselines.flagged_classes(task)]
    if len(names) == len(task.classes):
        return "Every word"
    is_usual = task.has_two_classes and task.evidence_classes[-1:] == (1,)
    return f"Every word of each {'positive' if is_usual else ' or '.join(names)} document"


def baseline_rows(chosen: Sequence[Group], split: str) -> list[Row]:
    """Return the trivial baselines on the whole split, or else on the largest part of it."""
    singles = (each.of_seeds([run.record.seed]) for each in chosen for run in each.measured(split))
    best_first = (each for same in groups.by_documents(singles, split) for each in same)
    fullest = next((each for each in best_first if each.outcomes(split)), None)
    has_random = any(describe(group.record).trivial for group in chosen)
    return _baselines_of(fullest, split, has_random) if fullest else []


@lru_cache(maxsize=32)
def _baselines_of(group: Group, split: str, has_random: bool) -> list[Row]:
    outcomes, task, partial = group.outcomes(split)[0], group.record.task, group.is_partial(split)
    notices = []
    if partial:
        outcomes = list(map(_where_answered, outcomes))
        notices.append(f"Of only the documents that {group.title} scored.")
    if group.dataset and (changes := evidence_changes(group.dataset, split)):
        notices.append(f"Measured with {changes}.")

    def row(system: str, setup: str, summary: str, metrics: Metrics) -> Row:
        values = {name: Average.of([value]) for name, value in metrics.items()}
        return Row(
            system=system,
            kind="baseline",
            setup=setup,
            summary=summary,
            values=values,
            notices=notices,
            is_partial=partial,
        )

    found: list[Row] = []
    if any(each.evidence or (each.query and each.query.evidence) for each in outcomes):
        metrics = baselines.every_word(outcomes, baselines.flagged_classes(task))
        summary = "Knows each document's label, and nothing about its words."
        found.append(row(_every_word_title(task), "from the true labels", summary, metrics))
        if not has_random:
            summary = "What random scores give on average, with a tenth of the words marked."
            metrics = baselines.expected_random(outcomes)
            found.append(row("Random scores", "expected value", summary, metrics))
    if metrics := baselines.most_frequent_class(outcomes, len(task.classes)):
        summary = "Gives every document the commonest label of the split."
        found.append(row("Most frequent class", "from the true labels", summary, metrics))
    return found


def _where_answered(outcome: Outcome) -> Outcome:
    """Drop the evidence of a text or query that has no scores, as the run's metrics do."""
    evidence = None if outcome.marked is None else outcome.evidence
    query = outcome.query and _where_answered(outcome.query)
    return replace(outcome, evidence=evidence, query=query)


def _published(dataset: str, metrics: Collection[str]) -> list[Row]:
    dataset = PUBLISHED_AS.get(dataset, dataset)
    wanted = [each for each in published() if each.dataset == dataset and each.metric in metrics]
    found = []
    for variant, source in dict.fromkeys((each.variant, each.source) for each in wanted):
        of_thesis, described = source.startswith(THESIS_SOURCE), describe_variant(variant)
        own = (each for each in wanted if (each.variant, each.source) == (variant, source))
        row = Row(
            system=described.title,
            kind="published",
            setup=f"{source}: {thesis_setup(variant)}" if of_thesis else source,
            summary=described.summary,
            values={each.metric: Average(each.value, each.deviation) for each in own},
            variant=variant,
            seeds=3 if of_thesis else None,
        )
        found.append(row)
    return found


def mixture(chosen: Sequence[Group]) -> str:
    """Return a sentence that says so if these groups were not all trained in the same mode."""
    modes = {MODE_TITLES.get(g.record.mode, g.record.mode) for g in chosen if g.record.encoder}
    return f"This comparison mixes modes ({'; '.join(sorted(modes))})." if len(modes) > 1 else ""
