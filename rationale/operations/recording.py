"""Record a model as a run while it trains: from the transformers Trainer, or from a plain loop."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch
from transformers import PreTrainedModel, TrainerCallback

from rationale import access
from rationale.data.dataset import About, Dataset
from rationale.errors import RationaleError
from rationale.models.encoders.encoder import Encoder
from rationale.operations import storing
from rationale.operations.score_import import Origin
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import DEFAULT_METHOD, EXPLAINERS, Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.systems.system import Splits
from rationale.workspace.run import Run
from rationale.workspace.spec import Adaptation
from rationale.workspace.workspace import Workspace


def record_model(
    workspace: Workspace,
    model: Any,
    tokenizer: Any,
    *,
    dataset: str | Dataset,
    split: str | Sequence[str] = "dev",
    name: str = "My model",
    seed: int = 0,
    epoch: int | None = None,
    method: str = DEFAULT_METHOD,
    labels: Mapping[str, str] | None = None,
    text_first: bool | None = None,
    uses_word_labels: bool = False,
    **options: object,
) -> Run:
    """Explain a transformers sequence classifier as it is now, and store the scores as a run.

    `method`, `labels`, `text_first` and `options` are those of `explain`. The model's weights,
    gradients and mode stay as they were, and so do torch's random numbers. For any other model, use
    `add_scores`.
    """
    access.require_writing("Recording a run")
    origin = Origin(name=name, seed=seed, epoch=epoch, uses_word_labels=uses_word_labels)
    chosen, settings = _opened(workspace, dataset), Attribution.parse(method, options)
    spec = origin.spec(method=method, **settings.recorded(method))
    splits = _splits(chosen, split, settings.sample_size)
    with _fitted(model, tokenizer, chosen.about, labels, text_first, name) as system:
        result = system.explained(chosen.task, method, settings).score_splits(splits)
    return storing.store(workspace, chosen, result, spec, storing.TOP_TENTH)


class RecordingCallback(TrainerCallback):
    """Records a run at each of a Trainer's evaluations, and keeps them in `runs`.

    It takes the arguments of `record_model`. The seed and the epoch are the Trainer's, and so is
    the tokenizer unless one is given.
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
        # A mistake should show now, and not after the first epoch.
        Attribution.parse(method, options)
        self._dataset = _opened(workspace, dataset)
        self._first, *_ = chain(*_splits(self._dataset, split, 1).values())
        self.runs: list[Run] = []
        self._workspace, self._name, self._tokenizer = workspace, name, tokenizer
        self._method, self._labels, self._text_first = method, labels, text_first
        self._further: dict[str, Any] = {"split": split, "uses_word_labels": uses_word_labels}
        self._further |= {"method": method, "labels": labels, "text_first": text_first, **options}
        self._recorded_step = -1

    def on_train_begin(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        tokenizer, about = self._tokenizer or given.get("processing_class"), self._dataset.about
        choices = self._labels, self._text_first, self._name
        with _fitted(given["model"], tokenizer, about, *choices) as system:
            if EXPLAINERS[self._method].one_pass:  # a layer that has no rule shows now too
                system.explained(about.task, self._method, Attribution()).predict([self._first])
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
        try:
            run = record_model(
                self._workspace,
                given["model"],
                self._tokenizer or given.get("processing_class"),
                dataset=self._dataset,
                name=self._name
                if epochs.is_integer()
                else f"{self._name}, step {state.global_step}",
                seed=args.seed,
                epoch=int(epochs) if epochs.is_integer() else None,
                **self._further,
            )
        except RationaleError as error:  # such as a full disk, which must not end a long training
            warnings.warn(f"No run was recorded at step {state.global_step}: {error}", stacklevel=2)
        else:
            self.runs.append(run)


def _opened(workspace: Workspace, dataset: str | Dataset) -> Dataset:
    return workspace.dataset(dataset.id if isinstance(dataset, Dataset) else dataset)


def _splits(dataset: Dataset, split: str | Sequence[str], sample: int) -> Splits:
    names = [split] if isinstance(split, str) else split
    return {each: storing.scored_splits(dataset, only=each, sample=sample)[each] for each in names}


def _classifier_in(wrapped: Any, tokenizer: Any) -> Any:
    """Return the transformers model inside any wrappers, such as DistributedDataParallel."""
    modules = wrapped.modules() if isinstance(wrapped, torch.nn.Module) else ()
    model = next((each for each in modules if isinstance(each, PreTrainedModel)), None)
    kinds = [kind.__name__ for kind in type(model).__mro__]
    if not any(kind.endswith("ForSequenceClassification") for kind in kinds):
        raise RationaleError(
            f"{type(wrapped).__name__} is no transformers sequence classifier. Compute its word "
            "scores yourself, and give them to add_scores with the seed and the epoch."
        )
    if not getattr(tokenizer, "is_fast", False):
        raise RationaleError("The model's fast tokenizer is needed. Give it as tokenizer.")
    return model


@contextmanager
def _fitted(
    wrapped: Any,
    tokenizer: Any,
    about: About,
    labels: Mapping[str, str] | None,
    text_first: bool | None,
    name: str,
) -> Iterator[Adapted]:
    """Lend the model, in evaluation mode. Afterwards restore its modes and the random numbers."""
    model = _classifier_in(wrapped, tokenizer)
    classifier = Classifier(Encoder(model, tokenizer, "in training"))
    matching = Matching(labels=labels or {}, text_first=text_first)
    try:
        classifier.chosen = matching.find(about.task, classifier.labels, name)
        text_first = matching.reads_text_first(about, classifier.labels, name)
    except RationaleError as error:
        raise RationaleError(
            f"{error} In Python, give labels={{CLASS: LABEL}} or text_first=True or False."
        ) from error
    modes = {module: module.training for module in model.modules()}
    try:
        with torch.random.fork_rng(devices=[]):
            model.eval()
            yield Adapted(classifier, Adaptation(text_first=text_first))
    finally:
        for module, training in modes.items():
            module.training = training
