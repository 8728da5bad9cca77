"""Open a Hugging Face classifier: for the first time, or as a run recorded it."""

import json
from contextlib import suppress
from pathlib import Path

from rationale import access
from rationale.data.dataset import About
from rationale.models.encoders import sources
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.system import System
from rationale.workspace.spec import Adaptation, Hub


def labels_of(name: str) -> list[str] | None:
    """Return a classifier's labels without loading it, or None if they cannot be had that way."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with suppress(OSError, RuntimeError, ValueError, TypeError):  # loading it says what is wrong
        path = Path(name).expanduser() / "config.json"
        if not path.is_file():
            found = try_to_load_from_cache(name, path.name)
            offline = access.is_read_only()
            path = Path(found or hf_hub_download(name, path.name, local_files_only=offline))
        config = dict(json.loads(path.read_bytes()))
        labels = config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
        return [str(labels[number]) for number in sorted(labels, key=int)]
    return None


def open_new(
    name: str, about: About, matching: Matching, *, any_order: bool = False
) -> tuple[Adapted, Hub]:
    """Return the classifier at its current revision, and its spec.

    With `any_order`, it does not matter which label is which class.
    """
    from rationale.systems.hub_classifier import Classifier

    name = sources.absolute(name)
    classifier = Classifier(name)
    if not any_order or len(classifier.labels) != len(about.classes):
        classifier.chosen = matching.find(about.task, classifier.labels, name)
    adaptation = Adaptation(text_first=matching.reads_text_first(about, classifier.labels, name))
    spec = Hub(encoder=name, encoder_revision=classifier.revision, labels=classifier.chosen)
    return Adapted(classifier, adaptation), spec


def reopen(spec: Hub) -> System:
    from rationale.systems.hub_classifier import Classifier

    classifier = Classifier(spec.encoder, spec.encoder_revision)
    classifier.chosen = spec.labels
    return classifier
