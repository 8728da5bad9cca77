"""Score one text with stored runs, at once and in this process."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from threading import RLock
from typing import TYPE_CHECKING, Any

from rationale.data import words
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.models.variants import VARIANTS
from rationale.operations import storing
from rationale.operations.attention_targets import targeter
from rationale.progress import silent
from rationale.systems.random_scores import uniform_scores
from rationale.systems.trained import kept_runner
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.training.encoder_runner import EncoderRunner
    from rationale.training.example import Example
    from rationale.training.runner import Runner
    from rationale.training.vector_runner import VectorRunner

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


def _has_head(run: Run) -> bool:
    return run.record.encoder is not None and run.record.mode != storing.PRETRAINED


def scorable(workspace: Workspace, run: Run) -> bool:
    """Whether the run holds all that it needs to score a new text."""
    known = run.record.variant in VARIANTS
    return known and (not _has_head(run) or workspace.runs.weights(run) is not None)


class Scorer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def score(
        self, runs: Sequence[Run], document: Document, *, traced: bool = False
    ) -> list[Prediction]:
        """`traced` adds each word's attention, target and effect, from the runs that have them."""
        from rationale.training import loop
        from rationale.training.device import memory_explained
        from rationale.training.runner import completed

        with TORCH, memory_explained():
            runners = {run: kept_runner(self._workspace, run) for run in runs if _has_head(run)}
            examples, predictions = _examples(list(runners.values()), document), {}
            for run, runner in runners.items():
                example, target = examples[runner], None
                if traced:
                    # The scores stand even if the target's list or model is out of reach.
                    with suppress(RationaleError):
                        if find := targeter(self._workspace, runner.recipe, silent, cached=False):
                            (target,) = find([example.document])
                example = completed(example, document, target, traced=traced)
                (predictions[run],) = loop.predict(runner.network, [example], len(document))
            return [predictions.get(run) or _without_head(run, document) for run in runs]


def _examples(
    runners: Sequence[EncoderRunner | VectorRunner], document: Document
) -> dict[Runner, Example[Any]]:
    """Runs that read the same words in the same way with one frozen encoder share a pass."""
    from rationale.training.features import encode
    from rationale.training.vector_runner import VectorRunner

    examples: dict[Runner, Example[Any]] = {}
    passes = defaultdict(list)
    for runner in runners:
        cut = runner.cut(document)
        if isinstance(runner, VectorRunner):
            examples[runner] = runner.fresh_example(cut)
        elif runner.needs_features:
            reading = runner.recipe.definition.reading.frozen_pass
            passes[runner.pretrained, reading, len(cut)].append(runner)
        else:
            examples[runner] = runner.example(cut, None)
    for (encoder, reading, length), sharing in passes.items():
        layers = sorted({layer for runner in sharing for layer in runner.frozen_layers})
        cut = document.first(length)
        (found,) = encode(encoder, [cut], reading, layers, sharing[0].device)
        examples |= {runner: runner.example(cut, found) for runner in sharing}
    return examples


def _without_head(run: Run, document: Document) -> Prediction:
    record = run.record
    if record.encoder is None:
        return uniform_scores(document, record.seed)
    from rationale.systems.hub_classifier import Classifier

    positive = str(record.options["positive"])
    return Classifier(record.encoder, positive, revision=record.encoder_revision).predict(document)
