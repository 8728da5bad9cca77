"""The rows of the results table: ours, the baselines and the published figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean, stdev
from typing import Literal

from rationale.data.dataset import Dataset
from rationale.data.published import published
from rationale.evaluation import baselines
from rationale.evaluation.agreement import Agreement, agreement
from rationale.evaluation.metrics import METRIC_TITLES, Metrics, Outcome
from rationale.models.variants import VARIANTS
from rationale.reports import groups
from rationale.reports.groups import Group
from rationale.systems.explainer_methods import METHODS

Kind = Literal["ours", "baseline", "published"]

THESIS = "Bujel"  # how its figures' sources begin
_GREY = "#8c8c8c"
_RUNS_TO_LOOK_AT = 4


@dataclass(frozen=True)
class Figure:
    mean: float
    deviation: float | None = None

    @classmethod
    def of(cls, values: Sequence[float | None]) -> "Figure | None":
        """Over seeds. The deviation is the sample's."""
        known = [value for value in values if value is not None]
        return cls(fmean(known), stdev(known) if len(known) > 1 else None) if known else None

    def percent(self) -> str:
        spread = "" if self.deviation is None else f" ± {100 * self.deviation:.2f}"
        return f"{100 * self.mean:.2f}{spread}"


@dataclass(frozen=True, kw_only=True)
class Row:
    system: str
    kind: Kind
    setup: str
    figures: Mapping[str, Figure | None]
    variant: str | None = None
    colour: str = _GREY
    seeds: int | None = None
    rule: str = ""
    hardware: str = ""

    @property
    def name(self) -> str:
        return f"{self.system} (published)" if self.kind == "published" else self.system


def rows(
    chosen: Sequence[Group], split: str, metrics: Collection[str] = tuple(METRIC_TITLES)
) -> list[Row]:
    """The groups are of one dataset. Each published row follows our rows of its variant."""
    ours = [_ours(group, split, metrics) for group in chosen]
    theirs = _published(chosen[0].record.dataset, metrics) if split == "test" else []
    order = {name: position for position, name in enumerate([*VARIANTS, *METHODS])}
    systems = sorted([*ours, *theirs], key=lambda row: order.get(row.variant or "", len(order)))
    return [*_baselines(chosen, split), *systems, *_ceiling(chosen[0].dataset, split)]


def _ours(group: Group, split: str, metrics: Collection[str]) -> Row:
    record, by_seed = group.record, {name: group.metric(split, name) for name in metrics}
    rule = str(record.rule) if record.has_word_scores else ""
    return Row(
        system=group.title,
        kind="ours",
        setup=groups.setup(record),
        figures={name: Figure.of(list(values.values())) for name, values in by_seed.items()},
        variant=record.variant,
        colour=group.colour,
        seeds=min(filter(None, map(len, by_seed.values())), default=len(group.seeds)),
        rule="threshold from dev word labels" if record.rule_tuned_on_dev else rule,
        hardware=hardware(group),
    )


@lru_cache(maxsize=8)
def agreement_of(dataset: Dataset | None, split: str) -> Agreement | None:
    several = dataset and split in dataset.splits and len(dataset.split(split).annotators) > 1
    return agreement(dataset.split(split)) if dataset and several else None


def _ceiling(dataset: Dataset | None, split: str) -> list[Row]:
    if (found := agreement_of(dataset, split)) is None:
        return []
    setup = "one annotator against another, as the mean over pairs"
    return [
        Row(
            system="Human ceiling",
            kind="baseline",
            setup=setup,
            figures={"token_f1": Figure(found.f1)},
        )
    ]


def hardware(group: Group) -> str:
    costs = (run.record.costs for run in group.seeds.values() if run.record.encoder)
    return "; ".join(dict.fromkeys(f"{each.hardware}, {each.precision}" for each in costs))


def fullest(chosen: Sequence[Group], split: str) -> Sequence[Outcome]:
    """The outcomes of a run that scored the most documents."""
    sizes = [len(group.runs[0].outcomes(split)) for group in chosen[:_RUNS_TO_LOOK_AT]]
    return chosen[sizes.index(max(sizes))].outcomes(split)[0]


def _baselines(chosen: Sequence[Group], split: str) -> list[Row]:
    def row(system: str, setup: str, metrics: Metrics) -> Row:
        figures = {name: Figure.of([value]) for name, value in metrics.items()}
        return Row(system=system, kind="baseline", setup=setup, figures=figures)

    outcomes = fullest(chosen, split)
    if not any(each.evidence for each in outcomes):
        return []
    everything = baselines.every_word(outcomes, [1])
    found = [row("Every word of each positive document", "from the true labels", everything)]
    if all(group.record.variant != "random" for group in chosen):
        found.append(row("Random", "expected value", baselines.expected_random(outcomes)))
    return found


def _published(dataset: str, metrics: Collection[str]) -> list[Row]:
    figures = [f for f in published() if f.dataset == dataset and f.metric in metrics]
    return [
        Row(
            system=groups.system_title(variant),
            kind="published",
            setup=f"{source}: {published_setup(variant)}" if source.startswith(THESIS) else source,
            figures={
                f.metric: Figure(f.value, f.deviation) for f in figures if f.variant == variant
            },
            variant=variant,
            seeds=3 if source.startswith(THESIS) else None,
        )
        for variant, source in dict.fromkeys((f.variant, f.source) for f in figures)
    ]


def published_setup(variant: str) -> str:
    """In the thesis."""
    if variant == "random":
        return "no encoder"
    return f"{'RoBERTa' if variant in ('roberta', 'compositional') else 'Longformer'}, fine-tuned"


def mixture(chosen: Sequence[Group]) -> str:
    """A warning if these groups were not all made the same way."""
    learned = [group for group in chosen if group.record.encoder]
    modes = {groups.MODE_TITLES.get(group.record.mode, group.record.mode) for group in learned}
    machines = {part for group in learned for part in hardware(group).split("; ")}
    mixed = [
        f"{name} ({'; '.join(sorted(values))})"
        for name, values in (("modes", modes), ("hardware", machines))
        if len(values) > 1
    ]
    return f"This comparison mixes {' and '.join(mixed)}." if mixed else ""
