"""Bring the record of a run from format 1 to 2, and from 2 to 3."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

from rationale.data.corpora import CORPORA
from rationale.data.dataset import Fingerprint
from rationale.data.spacing import Spacing
from rationale.workspace.formats.datasets import BUILT_IN

Record = dict[str, Any]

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
_SYSTEM_OF_MODE = {"imported": "imported", "pretrained": "classifier"}
_FIXED_PASS = 512  # fine-tuning's default, which is now written as 0: what suits the device
_GUIDED, _IMITATING = "evidence-rate-guided", "evidence-rate-imitating"
_OF_THE_MODEL = (
    *("variant", "mode", "seed", "encoder", "encoder_revision", "uses_word_labels"),
    *("annotated_documents", "training_documents", "training_evidence", "epoch"),
)


def upgrade(run: Record) -> Record:
    if run["format"] == 1:
        run = _from_format_one(run)
    return _with_spec(_guided_as_imitating(run))


def _from_format_one(run: Record) -> Record:
    """Fill in what follows from the record alone. The rest waits for the user's dataset."""
    filled: Record = {"system": _system_of(run)}
    if filled["system"] == "imported" and "name" in run["options"]:
        filled["name"] = str(run["options"]["name"])
    if run["dataset"] in BUILT_IN:
        filled |= {"dataset_id": run["dataset"], "task": asdict(CORPORA[run["dataset"]].about.task)}
    trained_on = run.get("trained_on") or run["dataset"]
    if filled["system"] == "trained" and trained_on in BUILT_IN:
        filled["spacing"] = asdict(_SPACINGS.get(trained_on, Spacing()))
    if run["mode"] == "finetune" and run["options"].get("words_per_pass") == _FIXED_PASS:
        run = {**run, "options": run["options"] | {"words_per_pass": 0}}
    return {**filled, **run}


def _system_of(run: Record) -> str:
    return _SYSTEM_OF_VARIANT.get(run["variant"], _SYSTEM_OF_MODE.get(run["mode"], "trained"))


def _guided_as_imitating(run: Record) -> Record:
    """Name a guided run for what it is: its scores were corrected after its label was decided."""
    if run["variant"] == _GUIDED and run["options"].get("annotated_size"):
        return {**run, "variant": _IMITATING}
    if (explains := run.get("explains")) and explains["variant"] == _GUIDED:
        return {**run, "explains": {**explains, "variant": _IMITATING}}
    return run


def _with_spec(run: Record) -> Record:
    """Sort the flat fields, the options and the details into the typed parts of format 3."""
    options, details = {**run["options"]}, {**run.get("details", {})}
    scored_first = options.pop("scored_size", 0)
    return {
        **run,
        "scored_first": scored_first,
        "spec": _spec(run, options, details),
        "adaptation": {**details, "spacing": run.get("spacing")},
        "learned": details.get("learned", {}),
    }


def _spec(run: Record, options: Record, details: Record) -> Record:
    """Return the spec with every field that it may have. Reading keeps those of its kind."""
    kind, explains = run["system"], run.get("explains")
    model = {name: run[name] for name in _OF_THE_MODEL if name in run}
    model |= {**details, "kind": kind, "options": options}
    if run.get("plugin"):
        model["plugin"] = {**details, "name": run["plugin"]}
    if run["mode"] == "pretrained":
        positive = str(options.pop("positive", ""))
        model |= {"kind": "hub", "options": {}, "labels": details.get("labels") or [positive]}
    match kind:
        case "explainer":
            if explains:
                model |= {"kind": "trained", "variant": explains["variant"], "options": {}}
            own = {"variant": run["variant"], "options": options}
            return {"kind": kind, "model": model, "explains": explains, **own}
        case "fresh":
            model |= {"kind": "trained", "variant": options.pop("classifier")}
            own = {"share": options.pop("share"), "contiguous": options.pop("contiguous")}
            return {"kind": kind, "model": model, "explains": explains, **own}
        case "language-model":
            model |= {"kind": "prompted", "model_name": options.pop("model")}
            model |= {"url": options.pop("url"), "template": options.pop("template")}
        case "imported":
            model["name"] = str(options.pop("name", "Imported scores"))
    return model


def lost_dataset_id(name: str, fingerprints: Mapping[str, Fingerprint]) -> str:
    """Return an id for the dataset of a run in format 1, which recorded none, if it is gone."""
    return f"{name[:100]}-{min(each.words for each in fingerprints.values())[:8]}"


def has_same_classes(labels: Iterable[tuple[int | None, int | None]]) -> bool:
    """Format 1 recorded no classes, so a run's and a dataset's labels must mostly agree."""
    same = [ours == theirs for ours, theirs in labels if None not in (ours, theirs)]
    return not same or fmean(same) > 1 / 2
