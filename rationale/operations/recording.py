"""Record a model as a run while it trains: from the transformers Trainer, or from a plain loop."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import PreTrainedModel, TrainerCallback

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.models.encoders.encoder import Encoder
from rationale.operations import storing
from rationale.operations.score_import import Origin
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import DEFAULT_METHOD, EXPLAINERS, Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.workspace.run import Run
from rationale.workspace.spec import Adaptation
from rationale.workspace.workspace import Workspace


def record_model(
    workspace: Workspace,
    model: Any,
    tokenizer: Any,
    *,
    dataset: str | Dataset,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    epoch: int | None = None,
    **arguments: Any,
) -> Run:
    """Explain a transformers sequence classifier as it is now, and store the scores as a run.

    It takes the arguments of `RecordingCallback` too. The model's weights, gradients and mode stay
    as they were, and so do torch's random numbers. For any other model, use `add_scores`.
    """
    recorder = RecordingCallback(workspace, dataset=dataset, method=method, **arguments)
    return recorder.record(model, tokenizer, seed, epoch)


class RecordingCallback(TrainerCallback):
    """Records a run at each of a Trainer's evaluations, and keeps them in `runs`.

    `method`, `labels`, `text_first` and `options` are those of `explain`. The seed and the epoch
    are the Trainer's, and so is the tokenizer unless one is given.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        dataset: str | Dataset,
        split: str | Sequence[str] = "dev",
        name: str = "My model",
        tokenizer: Any = None,
        method: str = DEFAULT_METHOD,
        labels: Mapping[str, str] | None = None,
        text_first: bool | None = None,
        uses_word_labels: bool = False,
        **options: object,
    ) -> None:
        access.require_writing("Recording a run")
        self.runs: list[Run] = []
        self._workspace, self._tokenizer, self._recorded_step = workspace, tokenizer, -1
        self._name, self._uses_word_labels = name, uses_word_labels
        self._method, self._options = method, Attribution.parse(method, options)
        self._matching = Matching(labels=labels or {}, text_first=text_first)
        self._dataset = workspace.dataset(dataset.id if isinstance(dataset, Dataset) else dataset)
        self._splits: dict[str, list[Document]] = {}
        for each in [split] if isinstance(split, str) else split:
            sample = self._options.sample_size
            self._splits |= storing.scored_splits(self._dataset, only=each, sample=sample)

    def record(
        self, model: Any, tokenizer: Any, seed: int, epoch: int | None, suffix: str = ""
    ) -> Run:
        """Store a run of the model as it is now. `suffix` follows its name."""
        name, supervised = self._name + suffix, self._uses_word_labels
        origin = Origin(name=name, seed=seed, epoch=epoch, uses_word_labels=supervised)
        spec = origin.spec(method=self._method, **self._options.recorded(self._method))
        with self._explainer(model, tokenizer) as explainer:
            result = explainer.score_splits(self._splits)
        return storing.store(self._workspace, self._dataset, result, spec, storing.TOP_TENTH)

    def on_train_begin(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        # A mistake, or a layer without a rule, should show now and not after the first epoch.
        with self._explainer(given["model"], given.get("processing_class")) as explainer:
            if EXPLAINERS[self._method].one_pass:
                explainer.predict(next(iter(self._splits.values()))[:1])
        self._recorded_step = -1
        if args.eval_strategy == "no":
            warnings.warn(
                'The Trainer never evaluates, so no run is recorded. Set eval_strategy="epoch".',
                stacklevel=2,
            )

    def on_evaluate(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if not state.is_world_process_zero or state.global_step == self._recorded_step:
            return
        self._recorded_step, epochs = state.global_step, round(float(state.epoch or 0), 6)
        when = (int(epochs), "") if epochs.is_integer() else (None, f", step {state.global_step}")
        try:
            model, tokenizer = given["model"], given.get("processing_class")
            self.runs.append(self.record(model, tokenizer, args.seed, *when))
        except RationaleError as error:  # such as a full disk, which must not end a long training
            warnings.warn(f"No run was recorded at step {state.global_step}: {error}", stacklevel=2)

    @contextmanager
    def _explainer(self, wrapped: Any, tokenizer: Any) -> Iterator[Adapted]:
        """Explain in evaluation mode. Afterwards restore the modes and the random numbers."""
        encoder, about = _encoder_of(wrapped, self._tokenizer or tokenizer), self._dataset.about
        classifier = Classifier(encoder)
        try:
            classifier.chosen = self._matching.find(about.task, classifier.labels, self._name)
            text_first = self._matching.reads_text_first(about, classifier.labels, self._name)
        except RationaleError as error:
            raise RationaleError(
                f"{error} In Python, give labels={{CLASS: LABEL}} or text_first=True or False."
            ) from error
        system = Adapted(classifier, Adaptation(text_first=text_first))
        modes = {module: module.training for module in encoder.model.modules()}
        try:
            with torch.random.fork_rng(devices=[]):
                encoder.eval()
                yield system.explained(about.task, self._method, self._options)
        finally:
            for module, training in modes.items():
                module.training = training


def _encoder_of(wrapped: Any, tokenizer: Any) -> Encoder:
    """Return the transformers model inside any wrappers, such as DistributedDataParallel."""
    modules = wrapped.modules() if isinstance(wrapped, torch.nn.Module) else ()
    model: Any = next((each for each in modules if isinstance(each, PreTrainedModel)), None)
    kinds = [kind.__name__ for kind in type(model).__mro__]
    if not any(kind.endswith("ForSequenceClassification") for kind in kinds):
        raise RationaleError(
            f"{type(wrapped).__name__} is no transformers sequence classifier. Compute its word "
            "scores yourself, and give them to add_scores with the seed and the epoch."
        )
    if not getattr(tokenizer, "is_fast", False):
        raise RationaleError("The model's fast tokenizer is needed. Give it as tokenizer.")
    return Encoder(model, tokenizer, "in training")
