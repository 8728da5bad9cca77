"""Runs of a Hugging Face classifier: how one is opened, recorded and described."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from rationale import access
from rationale.data.dataset import About
from rationale.models.encoders import sources
from rationale.models.encoders.reading import LONGFORMER_FROM, encoder_title
from rationale.systems.adapting import own_task
from rationale.systems.class_matching import Matching
from rationale.systems.system import Abilities, Description, Kind, System, Use
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

PRETRAINED = "pretrained"  # the mode of a classifier that is used as it is
_DEPTHS = ("encoder_layers", "num_hidden_layers", "n_layers", "n_layer")
_WIDTHS = ("hidden_size", "d_model", "dim", "n_embd")
_SUBWORDS_PER_WORD = 1.15


def _config(name: str) -> dict[str, Any] | None:
    """Return a model's configuration without loading it, or None if it cannot be had."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    path = Path(name).expanduser() / "config.json"
    with suppress(OSError, ValueError, TypeError):  # loading the model says what is wrong
        if not path.is_file():
            found = try_to_load_from_cache(name, path.name)
            offline = access.is_read_only()
            path = Path(found or hf_hub_download(name, path.name, local_files_only=offline))
        return dict(json.loads(path.read_bytes()))
    return None


def labels_of(name: str) -> list[str] | None:
    """Return a classifier's labels without loading it, or None if they cannot be had that way."""
    if (config := _config(name)) is None:
        return None
    labels = config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
    return [str(labels[number]) for number in sorted(labels, key=int)]


def operations_per_word(name: str) -> float:
    """Return the arithmetic of a transformer's forward pass. An unknown one counts as BERT."""
    config, usual = _config(name.removeprefix(LONGFORMER_FROM)) or {}, sources.Shape()
    depth = next((config[key] for key in _DEPTHS if key in config), usual.depth)
    width = next((config[key] for key in _WIDTHS if key in config), usual.width)
    # A decoder's layer attends twice, and so has a third more weights.
    depth += config.get("decoder_layers", 0) * 4 / 3
    return float(24 * depth * width**2 * _SUBWORDS_PER_WORD)


def open_new(
    name: str, about: About, matching: Matching, *, any_order: bool = False
) -> tuple[System, dict[str, Any]]:
    """Return the classifier at its current revision, and the fields of a record for it.

    With `any_order`, it does not matter which label is which class.
    """
    from rationale.systems.hub_classifier import Classifier

    name, task = sources.absolute(name), about.task
    classifier = Classifier(name)
    if not any_order or len(classifier.labels) != len(task.classes):
        classifier.chosen = matching.find(task, classifier.labels, name)
    is_swapped = matching.reads_text_first(about, classifier.labels, name)
    text_first = {"text_first": True} if is_swapped else {}
    return classifier, {
        "encoder": name,
        "mode": PRETRAINED,
        "seed": 0,
        "uses_word_labels": False,
        "options": {"positive": classifier.chosen[-1]} if task.has_two_classes else {},
        "details": {"labels": classifier.chosen, **text_first},
    }


def _chosen(record: RunRecord) -> list[str]:
    labels: Any = record.details.get("labels") or [record.options.get("positive")]
    return list(map(str, labels))


def _open(workspace: Workspace, run: Run, use: Use) -> System:
    from rationale.systems.hub_classifier import Classifier

    classifier = Classifier(str(run.record.encoder), run.record.encoder_revision)
    classifier.chosen = _chosen(run.record)
    return classifier


def short_name(record: RunRecord) -> str:
    return Path(encoder_title(record.encoder)).name


def _describe(record: RunRecord) -> Description:
    chosen = _chosen(record)
    pairs = zip(chosen, own_task(record).classes[-len(chosen) :], strict=False)
    renamed = [f"{a} as {b}" for a, b in pairs if a.casefold() != b.casefold()]
    reading = f" We read {', '.join(renamed)}." if renamed else ""
    return Description(
        title=short_name(record),
        summary=f"A published classifier, whose last layer's attention scores the words.{reading}",
        details=("attention", *(renamed if len(chosen) == 1 else ())),
        setup=f"{encoder_title(record.encoder)}, as published",
    )


KIND = Kind(
    describe=_describe,
    abilities=lambda workspace, run: Abilities(
        word_scores=True,
        probabilities=True,
        gradients=True,
        task=own_task(run.record),
        model=str(run.record.encoder),
    ),
    open=_open,
    operations_per_word=lambda record: operations_per_word(str(record.encoder)),
)
