"""Load a trained run's model and weights, ready to predict."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rationale.data.corpora import CORPORA
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.models.variants import known_variant
from rationale.options import Value
from rationale.progress import Progress, silent
from rationale.systems import plugins
from rationale.systems.system import Abilities, Splits, Use
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.run_checks import check_weights
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Trained
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.systems.attribution import Gates
    from rationale.training.encoder_runner import EncoderRunner
    from rationale.training.example import Example
    from rationale.training.vector_runner import VectorRunner

ANY_DEVICE: dict[str, Value] = {"device": Settings.device, "precision": Settings.precision}
_DOCUMENTS_AT_ONCE = 64  # whose features are held in memory, where they are not cached


class TrainedSystem:
    def __init__(self, runner: EncoderRunner | VectorRunner, use: Use) -> None:
        self.runner, self.device, self._use = runner, runner.device, use

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        found: list[Prediction] = []
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            progress("Scoring", start, len(documents))
            some = documents[start : start + _DOCUMENTS_AT_ONCE]
            found += self.finish(some, self.read(some))
        return found

    def read(self, documents: Sequence[Document]) -> list[Example[Any]]:
        """Return the documents as the head takes them, without touching the feature cache."""
        from rationale.training.encoder_runner import EncoderRunner
        from rationale.training.features import encode

        runner, cut = self.runner, list(map(self.runner.cut, documents))
        if not isinstance(runner, EncoderRunner) or not runner.needs_features:
            return list(map(runner.fresh_example, cut))
        reading, layers = runner.recipe.definition.reading, runner.frozen_layers
        features = encode(runner.pretrained, cut, reading, layers, runner.device)
        return list(map(runner.example, cut, features))

    def finish(
        self, documents: Sequence[Document], examples: Sequence[Example[Any]]
    ) -> list[Prediction]:
        """Return the predictions for documents that the encoder has already read."""
        from rationale.training.runner import completed

        recipe, traced = self.runner.recipe, self._use.traced
        targets: Sequence[Any] = [None] * len(examples)
        # The scores stand even if the target's word list or model is out of reach.
        with suppress(RationaleError):
            if traced and (find := self._use.targets(recipe)):
                targets = find([example.document for example in examples])
        ready = [
            completed(*each, traced=traced)
            for each in zip(examples, documents, targets, strict=True)
        ]
        return self.runner.predict(ready)

    def score_splits(self, splits: Splits, progress: Progress) -> Result:
        """Score a dataset as training does, through the feature cache."""
        targets = self._use.targets(self.runner.recipe)
        return self.runner.score(self.runner.examples(splits, progress, targets), progress)

    def batches(self, documents: Sequence[Document]) -> list[list[int]]:
        return [[position] for position in range(len(documents))]

    def gates(self, documents: Sequence[Document], towards_padding: bool) -> Gates:
        from rationale.systems.attribution import Gates

        (document,) = documents
        gated = self.runner.gated(document, towards_padding)
        return Gates(
            logits=lambda gates: [gated.logits(gates[0])],
            at_once=gated.at_once,
            blanks=[Prediction(id=document.id, unread=gated.unread)],
        )


def recipe_of(record: RunRecord) -> Recipe:
    """Return the recipe that the run was trained by, with device and precision left open."""
    return Recipe.make(
        dataset=record.trained_on or record.dataset,
        variant=record.variant,
        encoder=record.encoder,
        mode=record.mode,
        seed=record.seed,
        options=record.options | ANY_DEVICE,
        preset=preset_of(record),  # for the options that an older record lacks
    )


def preset_of(record: RunRecord) -> str:
    """Return the preset that gave the run's defaults: the suggested one, or else its corpus'."""
    if isinstance(record.model, Trained) and record.model.preset:
        return record.model.preset
    corpus = CORPORA.get(record.trained_on or record.dataset_id)
    return corpus.about.preset if corpus else ""


def new_runner(
    recipe: Recipe, task: Task, cache_root: Path, revision: str | None = None
) -> EncoderRunner | VectorRunner:
    """Return an untrained runner, on the device and in the precision that the recipe asks for."""
    from rationale.training.precision import device_for
    from rationale.training.runners import make_runner

    device = device_for(recipe, cache_root, revision)
    return make_runner(recipe, device, cache_root, revision, task)


def load_runner(
    run: Run, weights: Path, cache_root: Path, precision: str = "auto"
) -> EncoderRunner | VectorRunner:
    """Load the run on this machine's device, with the encoder's revision that it recorded."""
    from rationale.training.precision import for_scoring
    from rationale.training.weights import read_weights

    plugins.require(run)
    check_weights(weights)
    record, recipe = run.record, recipe_of(run.record)
    if precision == "auto":
        asked = record.options.get("precision")
        revision = record.model.encoder_revision
        precision = for_scoring(recipe, cache_root, revision, asked, record.costs.precision)
    recipe = replace(recipe, options=recipe.options | {"precision": precision})
    runner = new_runner(recipe, record.own_task, cache_root, record.model.encoder_revision)
    runner.load(read_weights(weights))
    runner.network.eval()
    return runner


_frozen_runner = lru_cache(maxsize=32)(load_runner)
_finetuned_runner = lru_cache(maxsize=2)(load_runner)  # each holds an encoder of its own


def kept_runner(
    workspace: Workspace, run: Run, precision: str = "auto"
) -> EncoderRunner | VectorRunner:
    """Return the run's runner, which is loaded once and shared within this process."""
    weights = workspace.runs.weights(run)
    if weights is None:
        raise RationaleError(no_weights(run))
    keep = _frozen_runner if run.record.mode == "frozen" else _finetuned_runner
    return keep(run, weights, workspace.features, precision)


def no_weights(run: Run) -> str:
    return (
        f"The run {run.id} holds no weights, so it cannot score new text. "
        "Choose its first seed, or a run that you trained."
    )


def abilities(workspace: Workspace, run: Run, spec: Trained) -> Abilities:
    variant, why_not = known_variant(spec.variant), plugins.why_absent(run.id, spec.plugin)
    if variant is None and spec.plugin is None:
        why_not = (
            f"The run {run.id} is of the variant {spec.variant}, which this release does not "
            "have, so it cannot score new text. Update Rationale."
        )
    return Abilities(
        word_scores=run.record.has_word_scores,
        why_not=why_not or ("" if workspace.runs.weights(run) else no_weights(run)),
        gradients=not variant or variant.has_gradients,
        counterfactuals=bool(variant and variant.traces),
        task=run.record.own_task,
        model=run.id,
    )
