"""Runs that differ only in their seed form a group, with one name and colour on every page."""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.evaluation.curves import Curves
from rationale.evaluation.metrics import Outcome
from rationale.models.encoders.reading import ENCODER_TITLES, Reading, encoder_title
from rationale.models.recipe import option_groups
from rationale.models.settings import MODES
from rationale.models.variants import VARIANTS
from rationale.systems.explainer_methods import FULL_FRESH, METHODS, Attribution
from rationale.workspace import current_metrics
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
MODE_TITLES = {"frozen": "frozen", "finetune": "fine-tuned", "pretrained": "as published"}


@dataclass(frozen=True, kw_only=True)
class Group:
    title: str
    colour: str
    runs: tuple[Run, ...]  # by seed, and the newest first within a seed
    dataset: Dataset | None = None  # if it is here, the figures follow its corrections

    @property
    def record(self) -> RunRecord:
        return self.runs[0].record

    @property
    def seeds(self) -> dict[int, Run]:
        """One run a seed, so that a repeated run does not count twice."""
        return dict(sorted({run.record.seed: run for run in reversed(self.runs)}.items()))

    def of_seeds(self, seeds: Collection[int]) -> "Group":
        return replace(self, runs=tuple(run for run in self.runs if run.record.seed in seeds))

    def metric(self, split: str, name: str) -> dict[int, float]:
        """By seed."""
        found = {
            seed: current_metrics.metrics(run, self.dataset, split, name).get(name)
            for seed, run in self._current(split).items()
        }
        return {seed: value for seed, value in found.items() if value is not None}

    def outcomes(self, split: str) -> list[Sequence[Outcome]]:
        return [
            current_metrics.outcomes(run, self.dataset, split)
            for run in self._current(split).values()
        ]

    def curves(self, split: str) -> list[Curves]:
        found = (
            current_metrics.curves(run, self.dataset, split)
            for run in self._current(split).values()
        )
        return [each for each in found if each]

    def _current(self, split: str) -> dict[int, Run]:
        """A mean never mixes figures from before and after a change of the evidence."""
        seeds = self.seeds.items()
        return {
            s: run for s, run in seeds if not current_metrics.is_outdated(run, self.dataset, split)
        } or self.seeds


def group(runs: Iterable[Run], dataset: Dataset | None = None) -> list[Group]:
    members = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.record.seed, -run.record.created.timestamp())):
        words = [each.words for each in run.record.fingerprints.values()]
        # Two imports of one name are two systems, and not two seeds of one.
        apart = run.id if run.record.mode == "imported" else json.dumps(words)
        members[run.record.dataset, title(run), apart].append(run)
    groups = [
        Group(title=name, colour=colour(same[0]), runs=tuple(same), dataset=dataset)
        for (_, name, _), same in members.items()
    ]
    order = {name: position for position, name in enumerate(VARIANTS)}
    return sorted(groups, key=lambda each: (order.get(each.record.variant, len(order)), each.title))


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
