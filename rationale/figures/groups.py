"""Runs that differ only in their seed form a group, with one name and colour on every page."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from rationale.errors import RationaleError
from rationale.models.reading import encoder_title
from rationale.models.recipe import option_groups
from rationale.models.settings import MODES
from rationale.models.variants import VARIANTS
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
}
_SPARE_COLOURS = ("#3fa7a0", "#7b83eb", "#c2703e", "#6a9f3a", "#b55bd1", "#3d8fb0", "#9c8f3c")
MODE_TITLES = {"frozen": "frozen", "finetune": "fine-tuned", "pretrained": "as published"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Group:
    title: str
    colour: str
    runs: tuple[Run, ...]  # by seed, and the newest first within a seed

    @property
    def record(self) -> RunRecord:
        return self.runs[0].record

    @property
    def seeds(self) -> dict[int, Run]:
        """One run a seed, so that a repeated run does not count twice."""
        return dict(sorted({run.record.seed: run for run in reversed(self.runs)}.items()))


def group(runs: Iterable[Run]) -> list[Group]:
    members = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.record.seed, -run.record.created.timestamp())):
        words = [each.words for each in run.record.fingerprints.values()]
        members[run.record.dataset, title(run), json.dumps(words)].append(run)
    groups = [
        Group(title=name, colour=colour(same[0]), runs=tuple(same))
        for (_, name, _), same in members.items()
    ]
    order = {name: position for position, name in enumerate(VARIANTS)}
    return sorted(groups, key=lambda each: (order.get(each.record.variant, len(order)), each.title))


@lru_cache(maxsize=4096)
def title(run: Run) -> str:
    """The variant, and whatever sets the run apart from that variant's frozen defaults."""
    record = run.record
    variant = VARIANTS.get(record.variant)
    marks = []
    if record.uses_word_labels and not (variant and variant.uses_word_labels):
        marks.append("supervised")
    if variant and variant.scores == "attention" and record.mode == "frozen":
        marks.append("pretrained attention")
    if record.encoder and record.encoder != (variant and variant.encoders.get("frozen")):
        marks.append(encoder_title(record.encoder))
    if record.mode != "frozen":
        marks.append(MODE_TITLES.get(record.mode, record.mode))
    marks += [f"{name}={value}" for name, value in changed_options(record).items()]
    if not run.shipped:
        marks.append(f"yours, from {record.trained_on}" if record.trained_on else "yours")
    name = variant.title if variant else record.variant
    return f"{name} ({', '.join(marks)})" if marks else name


def changed_options(record: RunRecord) -> dict[str, str]:
    defaults = {}
    if record.variant in VARIANTS and record.mode in MODES:
        try:
            groups = option_groups(
                VARIANTS[record.variant],
                record.mode,
                record.options.get("loss"),
                record.trained_on or record.dataset,
            )
        except RationaleError:  # a loss that this release does not know
            groups = {}
        defaults = {each.name: each.default for options in groups.values() for each in options}
    return {
        name: f"{value:g}" if isinstance(value, float) else str(value)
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
        return "no encoder"
    origin = f", trained on {record.trained_on}" if record.trained_on else ""
    return f"{encoder_title(record.encoder)}, {MODE_TITLES.get(record.mode, record.mode)}{origin}"
