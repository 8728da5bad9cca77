"""Runs that differ only in their seed form a group, with one name and colour on every page."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.evaluation.curves import Curves
from rationale.evaluation.glossary import ERASER_METRICS
from rationale.evaluation.metrics import Outcome
from rationale.models.encoders.reading import ENCODER_TITLES, Reading, encoder_title
from rationale.models.recipe import option_groups
from rationale.models.settings import MODES
from rationale.models.variants import VARIANTS
from rationale.systems.explainer_methods import FULL_FRESH, METHODS, Attribution
from rationale.workspace import current_metrics
from rationale.workspace.current_metrics import Measurement
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord

# They stand on light and dark pages alike, and avoid the evidence view's orange, green and red.
_COLOURS = {
    "random": "#8c8c8c",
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
_OTHER_TITLES = METHODS | {FULL_FRESH: "Full FRESH", "rtp": "Rationalized Transformer Predictor"}
_SPARE_COLOURS = ("#3fa7a0", "#7b83eb", "#c2703e", "#6a9f3a", "#b55bd1", "#3d8fb0", "#9c8f3c")
_ID_TAIL = 6  # the random part of an id
_IDENTIFYING = {
    *("dataset", "variant", "encoder", "encoder_revision", "mode", "options"),
    *("uses_word_labels", "rule_tuned_on_dev", "trained_on", "explains"),
}
MODE_TITLES = {"frozen": "frozen", "finetune": "fine-tuned", "pretrained": "as published"}


@dataclass(frozen=True, kw_only=True)
class Group:
    title: str
    colour: str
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
        runs = self._having(split)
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

    def outcomes(self, split: str) -> list[Sequence[Outcome]]:
        dataset = self._measured_on(split)
        return [current_metrics.outcomes(run, dataset, split) for run in self._having(split)]

    def curves(self, split: str) -> list[Curves]:
        dataset = self._measured_on(split)
        found = (current_metrics.curves(run, dataset, split) for run in self._having(split))
        return [each for each in found if each]

    def _having(self, split: str) -> list[Run]:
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
        for run in group._having(split)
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
    names, shades = _told_apart(firsts, [title(run) for run in firsts]), colours(firsts)
    groups = [
        Group(title=name, colour=shades[same[0].id], runs=same, dataset=dataset)
        for name, same in zip(names, members, strict=True)
    ]
    order = {name: position for position, name in enumerate(VARIANTS)}
    return sorted(groups, key=lambda each: (order.get(each.record.variant, len(order)), each.title))


@lru_cache(maxsize=4096)
def _identity(run: Run) -> str:
    """Return all that the seeds of one system agree in."""
    record = run.record
    facts = record.model_dump(mode="json", include=_IDENTIFYING)
    if record.rule_tuned_on_dev and "dev" in record.fingerprints:
        facts["dev_evidence"] = record.fingerprints["dev"].evidence
    return json.dumps([run.shipped, facts], sort_keys=True)


def _can_join(run: Run, others: Sequence[Run]) -> bool:
    ours = run.record.fingerprints
    return all(
        other.record.seed != run.record.seed
        and all(
            ours.get(s, each).words == each.words for s, each in other.record.fingerprints.items()
        )
        for other in others
    )


def titles(runs: Iterable[Run]) -> dict[str, str]:
    """Return a title for each run's id, no two of them the same."""
    unique = list({run.id: run for run in runs}.values())
    seeds = defaultdict(set)
    for run in unique:
        seeds[run.record.dataset, title(run)].add(run.record.seed)
    names = [
        f"{title(run)}, seed {run.record.seed}"
        if len(seeds[run.record.dataset, title(run)]) > 1
        else title(run)
        for run in unique
    ]
    return {run.id: name for run, name in zip(unique, _told_apart(unique, names), strict=True)}


def _told_apart(runs: Sequence[Run], names: Sequence[str]) -> list[str]:
    """Add the end of its id to each name that several runs of one dataset share."""
    uses = Counter((run.record.dataset, name) for run, name in zip(runs, names, strict=True))
    return [
        f"{name} · {run.id if run.shipped else run.id[-_ID_TAIL:]}"
        if uses[run.record.dataset, name] > 1
        else name
        for run, name in zip(runs, names, strict=True)
    ]


def colours(runs: Iterable[Run]) -> dict[str, str]:
    """Return a colour for each run's id. The user's runs differ while the spare colours last."""
    found: dict[str, str] = {}
    taken: dict[str, set[str]] = defaultdict(set)
    for run in sorted(runs, key=lambda run: (not run.shipped, run.record.created, run.id)):
        used, wanted = taken[run.record.dataset], colour(run)
        free = (each for each in (wanted, *_SPARE_COLOURS) if each not in used)
        found[run.id] = wanted if run.shipped else next(free, wanted)
        used.add(found[run.id])
    return found


@lru_cache(maxsize=4096)
def title(run: Run) -> str:
    """The variant, and whatever sets the run apart from that variant's frozen defaults."""
    record = run.record
    variant = VARIANTS.get(record.variant)
    marks = [f"of {system_title(record.explains.variant)}"] if record.explains else []
    if record.uses_word_labels and not (variant and variant.uses_word_labels):
        marks.append("supervised")
    if record.mode == "imported":
        return f"{record.options.get('name')} ({', '.join([*marks, 'imported'])})"
    if variant and variant.scores == "attention" and record.mode == "frozen":
        marks.append("pretrained attention")
    if (
        record.encoder
        and record.encoder != (variant and variant.encoders.get("frozen"))
        and not record.explains
    ):
        marks.append(encoder_title(record.encoder))
    if record.mode != "frozen":
        marks.append(MODE_TITLES.get(record.mode, record.mode))
    marks += [f"{name}={value}" for name, value in changed_options(record).items()]
    if not run.shipped:
        marks += [record.explains.run] if record.explains else []
        marks.append(f"yours, from {record.trained_on}" if record.trained_on else "yours")
    name = system_title(record.variant)
    return f"{name} ({', '.join(marks)})" if marks else name


def system_title(name: str) -> str:
    return VARIANTS[name].title if name in VARIANTS else _OTHER_TITLES.get(name, name)


def changed_options(record: RunRecord) -> dict[str, str]:
    defaults = asdict(Attribution()) if record.variant in METHODS else {"contiguous": False}
    variant = VARIANTS.get(str(record.options.get("classifier", record.variant)))
    if variant and record.mode in MODES:
        loss, dataset = record.options.get("loss"), record.trained_on or record.dataset
        with suppress(RationaleError):  # a loss that this release does not know
            groups = option_groups(variant, record.mode, loss, dataset)
            defaults |= {each.name: each.default for group in groups.values() for each in group}
    return {
        name: f"{value:g}"
        if isinstance(value, float)
        else ENCODER_TITLES.get(str(value), str(value))
        for name, value in record.options.items()
        if value != defaults.get(name)
    }


def colour(run: Run) -> str:
    plain = run.shipped and run.record.mode == "frozen"
    return variant_colour(run.record.variant if plain else title(run))


def variant_colour(name: str) -> str:
    return _COLOURS.get(name, _SPARE_COLOURS[zlib.crc32(name.encode()) % len(_SPARE_COLOURS)])


def setup(record: RunRecord) -> str:
    """The encoder that the run really used, and how."""
    if record.encoder is None:
        return "imported" if record.mode == "imported" else "no encoder"
    variant = str(record.options.get("classifier") or (record.explains or record).variant)
    vectors = variant in VARIANTS and VARIANTS[variant].reading == Reading.VECTORS
    source = encoder_title(record.encoder) + " word vectors" * vectors
    origin = f", trained on {record.trained_on}" if record.trained_on else ""
    return f"{source}, {MODE_TITLES.get(record.mode, record.mode)}{origin}"
