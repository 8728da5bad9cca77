"""What files in format 1 lack, and how their readers fill it in. They are never rewritten."""

import hashlib
from dataclasses import asdict
from typing import Any

from rationale.data.corpora import CORPORA
from rationale.data.dataset import Dataset, Fingerprint
from rationale.data.spacing import Spacing
from rationale.workspace.layer import EvidenceEdit, Layer

# The datasets that were built in. A dataset of any other name was the user's own.
BUILT_IN = (
    *("sample-reviews", "sample-essays", "fce", "bea2019", "imdb-pos", "imdb-neg"),
    *("eraser-movies", "sst2", "imdb", "imdb-edited", "20ng"),
)
_SPACINGS = {  # of the corpora that do not come as people wrote them
    "imdb-pos": Spacing(punctuation=True, lower_case=True),
    "imdb-neg": Spacing(punctuation=True, lower_case=True),
    "eraser-movies": Spacing(punctuation=True, contractions=True, hyphens=True, lower_case=True),
    "sst2": Spacing(punctuation=True, contractions=True, lower_case=True),
}
_SYSTEM_OF_VARIANT = {
    "random": "random",
    "integrated-gradients": "explainer",
    "gradient-x-input": "explainer",
    "occlusion": "explainer",
    "fresh-full": "fresh",
}
_FIXED_PASS = 512  # fine-tuning's default, which is now written as 0: what suits the device
_SYSTEM_OF_MODE = {"imported": "imported", "pretrained": "classifier"}


def dataset_id(name: str, record: bytes) -> str:
    """Return the same id each time for the dataset of this name and this `rationale.json`."""
    digest = hashlib.sha256(name.encode() + record.strip()).hexdigest()
    return name if name in BUILT_IN else f"{name[:100]}-{digest[:8]}"


def without_outdated(layer: Layer, made_on: Dataset, replacement: Dataset) -> Layer:
    """Return the layer without its corrections of documents that came again with new evidence."""

    def fingerprint(dataset: Dataset, correction: EvidenceEdit) -> Fingerprint | None:
        split = dataset.splits.get(correction.split)
        found = split is not None and correction.id in split.positions
        return Fingerprint.of([split.find(correction.id)]) if split and found else None

    kept = [e for e in layer.edits if fingerprint(made_on, e) == fingerprint(replacement, e)]
    return layer.model_copy(update={"edits": kept})


def system_of(run: dict[str, Any]) -> str:
    of_mode = _SYSTEM_OF_MODE.get(str(run.get("mode")), "trained")
    return _SYSTEM_OF_VARIANT.get(str(run.get("variant")), of_mode)


def upgrade_run(run: dict[str, Any]) -> dict[str, Any]:
    """Fill in what follows from the record alone. `run_owner` adds what needs a user's dataset."""
    filled: dict[str, Any] = {"system": system_of(run)}
    if filled["system"] == "imported" and "name" in run["options"]:
        filled["name"] = str(run["options"]["name"])
    if run["dataset"] in BUILT_IN:
        filled |= {"dataset_id": run["dataset"], "task": asdict(CORPORA[run["dataset"]].about.task)}
    if filled["system"] == "trained":
        trained_on = run.get("trained_on") or run["dataset"]
        if trained_on in BUILT_IN:
            filled["spacing"] = asdict(_SPACINGS.get(trained_on, Spacing()))
    if run["mode"] == "finetune" and run["options"].get("words_per_pass") == _FIXED_PASS:
        run = {**run, "options": run["options"] | {"words_per_pass": 0}}
    return {**filled, **run}
