"""Runs that differ only in their seed form a group, with one name and colour on every page."""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from rationale.data.dataset import Dataset, Fingerprint
from rationale.evaluation.curves import Curves
from rationale.evaluation.glossary import ERASER_METRICS
from rationale.evaluation.metrics import Metrics, Outcome, answered, summarise
from rationale.evaluation.rules import Rule
from rationale.models.variants import VARIANTS, known_variant
from rationale.reports.titles import Title, annotations, told_apart
from rationale.systems.kinds import describe, describe_variant
from rationale.systems.wording import CHANGE_NO_RESULT
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Fresh, Imported
from rationale.workspace.workspace import Workspace

GREY = "#8c8c8c"
_OUR_OTHER_VARIANTS = (
    *("evidence-rate", "evidence-rate-guided", "evidence-rate-imitating"),
    *("ranked", "surprise", "supervised", "soft-task", "soft-task-sana"),
)
# They stand on light and dark pages alike, and avoid the evidence view's orange, green and red.
_SPARE_COLOURS = ("#3fa7a0", "#7b83eb", "#c2703e", "#6a9f3a", "#b55bd1", "#3d8fb0", "#9c8f3c")
_OTHER_COLOURS = {  # of systems that are no variant
    "relevance": "#7b83eb",
    "integrated-gradients": "#3d8fb0",
    "gradient-x-input": "#6a9f3a",
    "occlusion": "#bfa70a",
    Fresh.variant: "#a0569b",
}
# What the seeds of one system agree in. `_can_join` compares their options.
_IDENTIFYING = {
    "dataset_id",
    "spec",
    "adaptation",
    "trained_on",
    "rule_tuned_on_dev",
    "scored_first",
}
_OF_ONE_SEED = {"seed": True, "options": True, "annotated_documents": True}
_NOT_IDENTIFYING: Any = {"spec": {**_OF_ONE_SEED, "model": _OF_ONE_SEED}, "adaptation": {"spacing"}}


@dataclass(frozen=True, kw_only=True)
class Group:
    heading: Title = field(compare=False)
    title: str = field(compare=False)  # what the heading needs to say among the groups in view
    colour: str = field(compare=False)
    runs: tuple[Run, ...]  # one for each seed, in their order
    dataset: Dataset | None = None  # if it is here, the metrics follow its corrections
    # Without the dataset: by split, the evidence that all its groups are to be measured on.
    evidence: frozenset[tuple[str, Fingerprint]] = frozenset()
    rule: Rule | None = None  # in place of each seed's own
    only: frozenset[str] | None = None  # the ids of the documents that count, if not all do

    @property
    def id(self) -> str:
        return self.runs[0].id

    @property
    def record(self) -> RunRecord:
        return self.runs[0].record

    @property
    def seeds(self) -> dict[int, Run]:
        return {run.record.seed: run for run in self.runs}

    def of_seeds(self, seeds: Collection[int]) -> "Group":
        return replace(self, runs=tuple(run for run in self.runs if run.record.seed in seeds))

    def metric(self, split: str, name: str) -> dict[int, float]:
        """Return a metric by seed. Show `notices` with it."""
        found = _measurements(self, split, name in ERASER_METRICS)
        return {
            seed: value for seed, each in found.items() if (value := each.get(name)) is not None
        }

    def is_partial(self, split: str) -> bool:
        gaps = (current_metrics.gaps(run, self.dataset, split) for run in self.measured(split))
        return self.only is None and any(gaps)

    def notices(self, split: str, rule: Rule | None = None) -> list[str]:
        """Return what a reader must be told of its metrics, under a rule or each seed's own."""
        scored, measured = self.having(split), self.measured(split)
        seeds_of = defaultdict(list)
        for run in scored:
            for notice in self._notices_of(run, split, rule or self.rule):
                seeds_of[notice].append(run)
        notices = [
            notice if runs in (scored, measured) else f"{_seeds(runs)}: {notice}"
            for notice, runs in seeds_of.items()
        ]
        if len(scored) < len(self.runs):
            notices.append(f"Only {len(scored)} of {len(self.runs)} seeds scored this split.")
        return notices

    def outcomes(self, split: str, metric: str | None = None) -> list[Sequence[Outcome]]:
        """Return each seed's outcomes, or none unless every seed has them, and the metric."""
        runs = self.measured(split)
        if metric is not None and len(self.metric(split, metric)) < len(runs):
            return []
        found = [self.outcomes_of(run, split) for run in runs]
        return found if all(found) else []

    def outcomes_of(self, run: Run, split: str) -> Sequence[Outcome]:
        """Return one seed's outcomes, or none if the group's rule needs scores that it lacks."""
        if self.rule and not current_metrics.can_judge(run, self.dataset, split):
            return []
        every = current_metrics.outcomes(run, self.dataset, split, self.rule)
        return [each for each in every if self.only is None or each.id in self.only]

    @property
    def is_levelled(self) -> bool:
        """Whether it is measured afresh, to put it on equal terms with other groups."""
        return self.rule is not None or self.only is not None

    def curves(self, split: str) -> list[Curves]:
        found = (current_metrics.curves(run, self.dataset, split) for run in self.measured(split))
        return [each for each in found if each]

    def having(self, split: str) -> list[Run]:
        """Return the seeds that scored the split."""
        return [run for run in self.runs if split in run.record.fingerprints]

    def measured(self, split: str) -> list[Run]:
        """Return the seeds that count: on today's evidence, and the whole ones if any is whole."""
        current = [run for run in self.having(split) if self._is_current(run, split)]
        current = [run for run in current if not self.is_levelled or self.outcomes_of(run, split)]
        whole = [run for run in current if not current_metrics.gaps(run, self.dataset, split)]
        return whole or current

    def _is_current(self, run: Run, split: str) -> bool:
        if self.dataset is None:
            return (split, run.record.fingerprints[split]) in self.evidence
        return not current_metrics.is_outdated(run, self.dataset, split)

    def _notices_of(self, run: Run, split: str, rule: Rule | None) -> Sequence[str]:
        is_current = self._is_current(run, split)
        if is_current and self.is_levelled and not self.outcomes_of(run, split):
            return ["Left out of the mean, since its scores on this split are not kept."]
        if is_current and run not in self.measured(split):
            return ["Left out of the mean, since it scored only part of the split."]
        if not is_current and self.dataset is None:
            return ["Not measured, since it was judged on other evidence than the rest."]
        return current_metrics.notices(run, self.dataset, split, rule)


def _seeds(runs: Sequence[Run]) -> str:
    numbers = ", ".join(str(run.record.seed) for run in runs)
    return f"Seed {numbers}" if len(runs) == 1 else f"Seeds {numbers}"


@lru_cache(maxsize=2048)
def _measurements(group: Group, split: str, with_eraser: bool) -> dict[int, Metrics]:
    if group.is_levelled:
        return {
            r.record.seed: summarise(group.outcomes_of(r, split)) for r in group.measured(split)
        }
    needed = ERASER_METRICS if with_eraser else ()
    return {
        run.record.seed: current_metrics.measure(run, group.dataset, split, needed=needed)
        for run in group.measured(split)
    }


def by_documents(chosen: Iterable[Group], split: str) -> list[list[Group]]:
    """Gather one dataset's groups that scored the same documents, those of the most first."""
    whole: list[Group] = []
    partial: dict[frozenset[tuple[str, bool, bool]], list[Group]] = defaultdict(list)
    for each in chosen:
        (partial[_scored(each, split)] if each.is_partial(split) else whole).append(each)
    largest_first = sorted(partial, key=len, reverse=True)
    return [same for same in (whole, *(partial[key] for key in largest_first)) if same]


def _scored(group: Group, split: str) -> frozenset[tuple[str, bool, bool]]:
    """Return each document's id, and whether its text and its query have scores."""
    return frozenset(
        (each.id, each.marked is not None, bool(each.query and each.query.marked is not None))
        for run in group.measured(split)
        for each in current_metrics.outcomes(run, group.dataset, split, run.record.rule)
    )


def on_shared_documents(chosen: Sequence[Group], split: str) -> list[Group]:
    """Keep of each dataset the documents that all its groups scored, with every answer."""
    shared: dict[str, frozenset[str]] = {}
    for each in chosen:
        for run in each.measured(split):
            if outcomes := each.outcomes_of(run, split):
                own, dataset = frozenset(answered(outcomes)), run.record.dataset_id
                shared[dataset] = shared.get(dataset, own) & own
    return [replace(each, only=shared.get(each.record.dataset_id, frozenset())) for each in chosen]


def for_one_chart(chosen: Sequence[Group], split: str) -> tuple[list[Group], list[str]]:
    """Return the groups that share documents and evidence, and notes that name the others."""
    by_dataset = defaultdict(list)
    for each in chosen:
        if each.measured(split):
            by_dataset[each.record.dataset_id].append(each)
    kept = {each for own in by_dataset.values() for each in by_documents(own, split)[0]}
    names = "; ".join(dict.fromkeys(each.title for each in chosen if each not in kept))
    note = f"Left out, since they were not measured on the same documents and evidence: {names}."
    return [each for each in chosen if each in kept], [note] if names else []


def group(runs: Iterable[Run], dataset: Dataset | None = None) -> list[Group]:
    """Gather the runs that agree in all but the seed. A repeated seed starts another group.

    Unnamed seeds join a named one, but runs with different names stand apart.
    """
    runs = sorted(runs, key=lambda run: (run.record.created, run.id))
    given = defaultdict(set)
    for run in runs:
        if name := _given_name(run.record):
            given[_identity(run)].add(name)
    alike: dict[tuple[str, str], list[list[Run]]] = defaultdict(list)
    for run in runs:
        identity = _identity(run)
        candidates = alike[identity, _given_name(run.record) if len(given[identity]) > 1 else ""]
        joined = next((each for each in candidates if _can_join(run, each)), None)
        if joined is None:
            candidates.append(joined := [])
        joined.append(run)
    members = [
        tuple(sorted(same, key=lambda run: run.record.seed))
        for candidates in alike.values()
        for same in candidates
    ]
    shades, evidence = colours(same[0] for same in members), _leading_evidence(runs)
    groups = [
        Group(
            heading=Title.of(next((run for run in same if run.record.name), same[0])),
            title="",
            colour=shades[same[0].id],
            runs=same,
            dataset=dataset,
            evidence=frozenset() if dataset else evidence[same[0].record.dataset_id],
        )
        for same in members
    ]
    order = {name: position for position, name in enumerate(VARIANTS)}
    return sorted(in_view(groups), key=lambda g: (order.get(g.record.variant, len(order)), g.title))


def in_view(chosen: Sequence[Group]) -> list[Group]:
    """Return the groups, of any datasets, with titles that say only what differs among them."""
    found = told_apart([each.runs[0] for each in chosen], [each.heading for each in chosen])
    return [replace(each, title=title) for each, title in zip(chosen, found, strict=True)]


def for_a_default_view(offered: Sequence[Group]) -> list[Group]:
    """Return a dataset's groups without side experiments. Of our variants, only auto stays."""

    def is_aside(run: Run) -> bool:
        is_spare = run.record.variant in _OUR_OTHER_VARIANTS
        return run.shipped and (is_spare or run.section in ("curve", "trial"))

    return [group for group in offered if not is_aside(group.runs[0])]


def _given_name(record: RunRecord) -> str:
    """Return the name that the user gave a run, by renaming it or when it was imported."""
    return record.name or (record.spec.name if isinstance(record.spec, Imported) else "")


def _leading_evidence(runs: Sequence[Run]) -> dict[str, frozenset[tuple[str, Fingerprint]]]:
    """Return each dataset's fingerprints by split: the shipped runs', or else the newest's."""
    found: dict[str, dict[str, Fingerprint]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: (run.shipped, run.record.created)):
        found[run.record.dataset_id] |= run.record.fingerprints
    return {id: frozenset(each.items()) for id, each in found.items()}


def in_workspace(workspace: Workspace, runs: Iterable[Run]) -> list[Group]:
    """Group the runs of any datasets, so that their metrics follow each dataset's corrections."""
    by_dataset = defaultdict(list)
    for run in runs:
        by_dataset[run.record.dataset_id].append(run)
    return [
        each for id, own in by_dataset.items() for each in group(own, workspace.stored_dataset(id))
    ]


@lru_cache(maxsize=4096)
def _identity(run: Run) -> str:
    record = run.record
    facts = record.model_dump(mode="json", include=_IDENTIFYING, exclude=_NOT_IDENTIFYING)
    facts["changed_options"] = describe(record).details
    if record.rule_tuned_on_dev and "dev" in record.fingerprints:
        facts["dev_evidence"] = record.fingerprints["dev"].evidence
    return json.dumps([run.shipped, annotations(record), facts], sort_keys=True)


def _can_join(run: Run, others: Sequence[Run]) -> bool:
    """Return whether the run is one more seed. Options that an older record lacks are skipped."""
    ours = run.record
    return all(
        theirs.seed != ours.seed
        and all(
            ours.options.get(name, value) == value
            for name, value in theirs.options.items()
            if name not in CHANGE_NO_RESULT
        )
        and all(
            ours.fingerprints.get(split, each).words == each.words
            for split, each in theirs.fingerprints.items()
        )
        for theirs in (other.record for other in others)
    )


def titles(runs: Iterable[Run]) -> dict[str, str]:
    """Return a title for each run's id, which says only what tells these runs apart."""
    unique = list({run.id: run for run in runs}.values())
    seeds = defaultdict(set)
    for run in unique:
        seeds[run.record.dataset_id, title(run)].add(run.record.seed)
    found = [
        replace(Title.of(run), seed=run.record.seed)
        if len(seeds[run.record.dataset_id, title(run)]) > 1
        else Title.of(run)
        for run in unique
    ]
    return {run.id: each for run, each in zip(unique, told_apart(unique, found), strict=True)}


def colours(runs: Iterable[Run]) -> dict[str, str]:
    """Return a colour for each run's id. The user's runs differ while the spare colours last."""
    found: dict[str, str] = {}
    taken: dict[str, set[str]] = defaultdict(set)
    for run in sorted(runs, key=lambda run: (not run.shipped, run.record.created, run.id)):
        used, wanted = taken[run.record.dataset_id], colour(run)
        free = (each for each in (wanted, *_SPARE_COLOURS) if each not in used)
        found[run.id] = wanted if run.shipped else next(free, wanted)
        used.add(found[run.id])
    return found


def title(run: Run) -> str:
    """Return the full title, for a run that is named on its own."""
    return str(Title.of(run))


def system_title(variant: str) -> str:
    return describe_variant(variant).title


def rule_of(group: Group) -> str:
    """Say how the group turns scores into marked words, or return "" if it scores none."""
    if not group.record.has_word_scores:
        return ""
    if group.rule:
        return str(group.rule)
    if group.record.rule_tuned_on_dev:
        return "a threshold chosen with dev word labels"
    rules = {run.record.rule for run in group.runs}
    return str(group.record.rule) if len(rules) == 1 else "each seed's own cut-off"


def hardware(group: Group) -> str:
    """Name the machines and precisions that timed the group's encoder, if it has one."""
    costs = (run.record.costs for run in group.runs if run.record.encoder)
    parts = (", ".join(filter(None, [each.hardware, each.precision])) for each in costs)
    return "; ".join(dict.fromkeys(parts))


def colour(run: Run) -> str:
    variant = VARIANTS.get(run.record.variant)
    plain = run.shipped and (run.record.mode == "frozen" or bool(variant and variant.traces))
    return variant_colour(run.record.variant if plain else title(run))


def variant_colour(name: str) -> str:
    variant = known_variant(name)
    own = variant.colour if variant else _OTHER_COLOURS.get(name)
    return own or _SPARE_COLOURS[zlib.crc32(name.encode()) % len(_SPARE_COLOURS)]
