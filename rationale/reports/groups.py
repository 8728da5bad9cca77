"""Runs that differ only in their seed form a group, with one name and colour on every page."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.evaluation.curves import Curves
from rationale.evaluation.glossary import ERASER_METRICS
from rationale.evaluation.metrics import Outcome
from rationale.models.variants import VARIANTS
from rationale.systems.explainer_methods import FULL_FRESH
from rationale.systems.kinds import describe, describe_variant
from rationale.workspace import current_metrics
from rationale.workspace.current_metrics import Measurement
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

GREY = "#8c8c8c"
# They stand on light and dark pages alike, and avoid the evidence view's orange, green and red.
_COLOURS = {
    "random": GREY,
    "roberta": "#a6761d",
    "longformer": "#7f9a48",
    "bigbird": "#b08a78",
    "fresh-topk": "#8e6bd6",
    "weighted": "#56b4e9",
    "regularised": "#17a2b8",
    "mean": "#bfa70a",
    "topk-bottomk": "#e58fb5",
    "topk-rest0": "#a0569b",
    "compositional": "#2f78d0",
    "evidence-rate": "#e0408a",
    "evidence-rate-auto": "#b0309a",
    "evidence-rate-guided": "#6f52c9",
    "surprise": "#c2703e",
    "supervised": "#5f7585",
    "bert": "#9c8f3c",
    "bigru": "#7b83eb",
    "bigru-distil": "#d9a066",
    "bigru-distil-sana": "#c2703e",
    "bigru-task": "#7cc4bd",
    "bigru-task-sana": "#1f8f87",
    "bigru-human": "#8595a8",
    "soft-task": "#c79be0",
    "soft-task-sana": "#b55bd1",
    "integrated-gradients": "#3d8fb0",
    "gradient-x-input": "#6a9f3a",
    "occlusion": "#bfa70a",
    FULL_FRESH: "#a0569b",
}
_SPARE_COLOURS = ("#3fa7a0", "#7b83eb", "#c2703e", "#6a9f3a", "#b55bd1", "#3d8fb0", "#9c8f3c")
_ID_TAIL = 6  # the random part of an id
_IDENTIFYING = {
    *("dataset_id", "system", "plugin", "variant", "encoder", "encoder_revision", "mode"),
    *("details", "epoch", "uses_word_labels", "rule_tuned_on_dev", "explains"),
    *("trained_on", "training_documents", "training_evidence"),
}
_VARIES_WITH_THE_SEED = {"details": {"learned", "counts"}}
_YOURS = "yours"


@dataclass(frozen=True, kw_only=True)
class Group:
    title: str = field(compare=False)
    colour: str = field(compare=False)
    runs: tuple[Run, ...]  # one for each seed, in their order
    dataset: Dataset | None = None  # if it is here, the metrics follow its corrections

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
        return any(each.is_partial for each in _measurements(self, split, False).values())

    def is_outdated(self, split: str) -> bool:
        """Return whether some seed cannot be measured on the evidence as it is now."""
        runs = self.having(split)
        return any(current_metrics.is_outdated(run, self.dataset, split) for run in runs)

    def notices(self, split: str) -> list[str]:
        """Return what a reader of this group's metrics must be told."""
        found = _measurements(self, split, False)
        seeds_of = defaultdict(list)
        for seed, each in found.items():
            for notice in each.notices:
                seeds_of[notice].append(str(seed))
        notices = [
            notice if len(seeds) == len(found) else f"Seed {', '.join(seeds)}: {notice}"
            for notice, seeds in seeds_of.items()
        ]
        if len(found) < len(self.runs):
            notices.append(f"Only {len(found)} of {len(self.runs)} seeds scored this split.")
        if self.dataset and self.is_outdated(split):
            notices.append(current_metrics.outdated_notice(self.runs[0], self.dataset, split))
        return notices

    def outcomes(self, split: str, metric: str | None = None) -> list[Sequence[Outcome]]:
        """Return each seed's outcomes, or none unless every seed has them, and the metric."""
        runs, dataset = self.having(split), self._measured_on(split)
        if metric is not None and len(self.metric(split, metric)) < len(runs):
            return []
        found = [current_metrics.outcomes(run, dataset, split) for run in runs]
        return found if all(found) else []

    def evidence(self, split: str) -> set[str]:
        """Return the fingerprints of the evidence that the metrics were measured on."""
        if dataset := self._measured_on(split):
            return {dataset.fingerprints[split].evidence}
        return {run.record.fingerprints[split].evidence for run in self.having(split)}

    def curves(self, split: str) -> list[Curves]:
        dataset = self._measured_on(split)
        found = (current_metrics.curves(run, dataset, split) for run in self.having(split))
        return [each for each in found if each]

    def having(self, split: str) -> list[Run]:
        """Return the seeds that scored the split."""
        return [run for run in self.runs if split in run.record.fingerprints]

    def _measured_on(self, split: str) -> Dataset | None:
        # No seed drops out, and no mean mixes two versions of the evidence: if one seed cannot be
        # measured again, all keep the metrics that were stored.
        return None if self.is_outdated(split) else self.dataset


@lru_cache(maxsize=2048)
def _measurements(group: Group, split: str, with_eraser: bool) -> dict[int, Measurement]:
    dataset, needed = group._measured_on(split), ERASER_METRICS if with_eraser else ()
    return {
        run.record.seed: current_metrics.measure(run, dataset, split, needed=needed)
        for run in group.having(split)
    }


def group(runs: Iterable[Run], dataset: Dataset | None = None) -> list[Group]:
    """Gather the runs that agree in all but the seed. A repeated seed starts another group."""
    alike: dict[str, list[list[Run]]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.record.created, run.id)):
        candidates = alike[_identity(run)]
        joined = next((each for each in candidates if _can_join(run, each)), None)
        if joined is None:
            candidates.append(joined := [])
        joined.append(run)
    members = [
        tuple(sorted(same, key=lambda run: run.record.seed))
        for candidates in alike.values()
        for same in candidates
    ]
    firsts = [same[0] for same in members]
    named = (next((run for run in same if run.record.name), same[0]) for same in members)
    names, shades = _told_apart(firsts, list(map(title, named))), colours(firsts)
    groups = [
        Group(title=name, colour=shades[same[0].id], runs=same, dataset=dataset)
        for name, same in zip(names, members, strict=True)
    ]
    order = {name: position for position, name in enumerate(VARIANTS)}
    return sorted(groups, key=lambda each: (order.get(each.record.variant, len(order)), each.title))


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
    """Return what the seeds of one system agree in. `_can_join` compares their options."""
    record = run.record
    facts = record.model_dump(mode="json", include=_IDENTIFYING, exclude=_VARIES_WITH_THE_SEED)
    facts["changed_options"] = describe(record).details
    if record.rule_tuned_on_dev and "dev" in record.fingerprints:
        facts["dev_evidence"] = record.fingerprints["dev"].evidence
    return json.dumps([run.shipped, annotations(record), facts], sort_keys=True)


def _can_join(run: Run, others: Sequence[Run]) -> bool:
    """Only what both records hold is compared: an older one lacks the options added since."""
    ours = run.record
    return all(
        theirs.seed != ours.seed
        and all(ours.options.get(name, value) == value for name, value in theirs.options.items())
        and all(
            ours.fingerprints.get(split, each).words == each.words
            for split, each in theirs.fingerprints.items()
        )
        for theirs in (other.record for other in others)
    )


def titles(runs: Iterable[Run]) -> dict[str, str]:
    """Return a title for each run's id, no two of them the same."""
    unique = list({run.id: run for run in runs}.values())
    seeds = defaultdict(set)
    for run in unique:
        seeds[run.record.dataset_id, title(run)].add(run.record.seed)
    names = [
        f"{title(run)}, seed {run.record.seed}"
        if len(seeds[run.record.dataset_id, title(run)]) > 1
        else title(run)
        for run in unique
    ]
    return {run.id: name for run, name in zip(unique, _told_apart(unique, names), strict=True)}


def _told_apart(runs: Sequence[Run], names: Sequence[str]) -> list[str]:
    """Add the end of its id to each name that several runs of one dataset share."""
    uses = Counter((run.record.dataset_id, name) for run, name in zip(runs, names, strict=True))
    return [
        f"{name} · {run.id if run.shipped else run.id[-_ID_TAIL:]}"
        if uses[run.record.dataset_id, name] > 1
        else name
        for run, name in zip(runs, names, strict=True)
    ]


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


@lru_cache(maxsize=4096)
def title(run: Run, *, with_epoch: bool = True, with_annotations: bool = True) -> str:
    """Return the run's name or its system's, with what sets it apart and any use of word labels."""
    record, count = run.record, annotations(run.record)
    options = {name: each for name, each in record.options.items() if name != "annotated_size"}
    described = describe(record.model_copy(update={"options": options}))
    name = record.name or described.title
    marks = list(described.details) if name == described.title else []
    variant = VARIANTS.get(record.variant)
    said_in_name = variant and variant.uses_word_labels and name == variant.title
    if count is not None:
        marks[:0] = [f"{count:,} annotation{'s' * (count != 1)}"] * with_annotations
    elif record.uses_word_labels and not said_in_name:
        marks.insert(0, "supervised")
    if record.epoch is not None and with_epoch:
        marks.append(f"epoch {record.epoch}")
    if not run.shipped and name == system_title(record.variant):  # as a shipped run may be called
        marks += [f"from {record.trained_on}"] * bool(record.trained_on) + [_YOURS]
    return f"{name} ({', '.join(marks)})" if marks else name


def without_yours(title: str) -> str:
    """Return a title as a paper would print it."""
    return title.replace(f" ({_YOURS})", "").replace(f", {_YOURS})", ")")


def annotations(record: RunRecord) -> int | None:
    """Return how many annotated documents guided the run, or None if it is not guided."""
    is_guided = record.annotated_documents or "annotated_size" in record.options
    return len(record.annotated_documents) if is_guided else None


def system_title(variant: str) -> str:
    return describe_variant(variant).title


def rule_of(group: Group) -> str:
    """Say how the group turns scores into marked words, or return "" if it scores none."""
    if not group.record.has_word_scores:
        return ""
    if group.record.rule_tuned_on_dev:
        return "a threshold chosen with dev word labels"
    rules = {run.record.rule for run in group.runs}
    return str(group.record.rule) if len(rules) == 1 else "each seed's own cut-off"


def colour(run: Run) -> str:
    variant = VARIANTS.get(run.record.variant)
    plain = run.shipped and (run.record.mode == "frozen" or bool(variant and variant.traces))
    return variant_colour(run.record.variant if plain else title(run))


def variant_colour(name: str) -> str:
    return _COLOURS.get(name, _SPARE_COLOURS[zlib.crc32(name.encode()) % len(_SPARE_COLOURS)])


def setup(record: RunRecord) -> str:
    """Return the pretrained model that the run used, and how."""
    return describe(record).setup
