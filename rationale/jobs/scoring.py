"""Score one text with stored runs, at once and in this process."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from rationale.data import words
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.explainers.uniform import uniform_scores
from rationale.jobs import storing
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.training.cache import Features
    from rationale.training.runner import Runner

MAX_WORDS = 3000
MAX_CHARACTERS = 30_000
# Viewers share the encoders and torch's random numbers, and two passes at once gain nothing.
TORCH = RLock()


def typed_document(text: str) -> Document:
    if not text.strip():
        raise RationaleError("The text is empty. Type or paste some words.")
    document = words.from_text("typed text", text) if len(text) <= MAX_CHARACTERS else None
    if document is None or len(document) > MAX_WORDS:
        raise RationaleError(
            f"The text is too long: the limit is {MAX_WORDS:,} words and {MAX_CHARACTERS:,} "
            "characters. Shorten it."
        )
    return document


def scorable(workspace: Workspace, run: Run) -> bool:
    """Whether the run holds all that it needs to score a new text."""
    needs_weights = run.record.encoder is not None and run.record.mode != storing.PRETRAINED
    return not needs_weights or workspace.runs.weights(run) is not None


class Scorer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def load(self, run: Run) -> Runner | None:
        """None for the runs that have no head of their own."""
        if run.record.encoder is None or run.record.mode == storing.PRETRAINED:
            return None
        keep = _frozen_runner if run.record.mode == "frozen" else _finetuned_runner
        return keep(run, storing.weights_of(self._workspace, run), self._workspace.features)

    def score(self, runs: Sequence[Run], document: Document) -> list[Prediction]:
        """Runs that read the same way with the same frozen encoder share one pass."""
        from rationale.training import loop
        from rationale.training.device import memory_explained
        from rationale.training.features import encode

        with TORCH, memory_explained():
            runners = {run: runner for run in runs if (runner := self.load(run))}
            passes = defaultdict(list)
            for runner in runners.values():
                if runner.frozen_layers or runner.recipe.mode == "frozen":
                    reading = runner.recipe.definition.reading.frozen_pass
                    passes[runner.pretrained, reading].append(runner)
            features: dict[Runner, Features] = {}
            for (encoder, reading), sharing in passes.items():
                layers = sorted({layer for runner in sharing for layer in runner.frozen_layers})
                (found,) = encode(encoder, [document], reading, layers, sharing[0].device)
                features |= dict.fromkeys(sharing, found)
            predictions = {}
            for run, runner in runners.items():
                example = runner.example(document, features.get(runner))
                (predictions[run],) = loop.predict(runner.system, [example], len(document))
            return [predictions.get(run) or _without_head(run, document) for run in runs]


def _without_head(run: Run, document: Document) -> Prediction:
    record = run.record
    if record.encoder is None:
        return uniform_scores(document, record.seed)
    from rationale.explainers.classifier import Classifier

    classifier = Classifier(record.encoder, record.encoder_revision)
    return classifier.predict(
        document, classifier.positive_label(str(record.options["positive"]), "")
    )


def load_runner(run: Run, weights: Path, cache_root: Path) -> Runner:
    """The run's system on this machine's device, whichever it was trained on."""
    from rationale.training.device import Device
    from rationale.training.runner import Runner
    from rationale.training.weights import read_weights

    recipe = storing.recipe_of(run.record)
    runner = Runner(recipe, Device.choose(), cache_root, run.record.encoder_revision)
    runner.load(read_weights(weights))
    return runner


_frozen_runner = lru_cache(maxsize=32)(load_runner)
_finetuned_runner = lru_cache(maxsize=2)(load_runner)  # each holds an encoder of its own
