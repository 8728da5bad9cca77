"""Record a model as a run while it trains: from the transformers Trainer, or from a plain loop."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import PreTrainedModel, TrainerCallback

from rationale import access
from rationale.data.dataset import About, Dataset
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.models.encoders.encoder import Encoder
from rationale.operations import storing
from rationale.operations.score_import import Origin
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.workspace.run import Run
from rationale.workspace.spec import Adaptation
from rationale.workspace.workspace import Workspace

_METHOD = "gradient-x-input"  # the quickest explainer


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
    method: str = _METHOD,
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
    splits: dict[str, Sequence[Document]] = {}
    for each in [split] if isinstance(split, str) else split:
        splits |= storing.scored_splits(chosen, only=each, sample=settings.sample_size)
    model = _classifier_in(model, tokenizer)
    matched, is_swapped = _fit(model, chosen.about, labels, text_first, name)
    with _undisturbed(model):
        classifier = Classifier(Encoder(model, tokenizer, "in training"))
        classifier.chosen = matched
        adapted = Adapted(classifier, Adaptation(text_first=is_swapped))
        result = adapted.explained(chosen.task, method, settings).score_splits(splits)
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
        method: str = _METHOD,
        labels: Mapping[str, str] | None = None,
        text_first: bool | None = None,
        uses_word_labels: bool = False,
        **options: object,
    ) -> None:
        # A mistake should show now, and not after the first epoch.
        Attribution.parse(method, options)
        chosen = _opened(workspace, dataset)
        for each in [split] if isinstance(split, str) else split:
            chosen.split(each)
        self.runs: list[Run] = []
        self._workspace, self._about, self._name = workspace, chosen.about, name
        self._tokenizer, self._labels, self._recorded_step = tokenizer, labels, -1
        self._arguments: dict[str, Any] = {"dataset": chosen.id, "split": split, "method": method}
        self._arguments |= {"labels": labels, "text_first": text_first}
        self._arguments |= {"uses_word_labels": uses_word_labels, **options}

    def on_train_begin(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        model = _classifier_in(given["model"], self._tokenizer or given.get("processing_class"))
        _fit(model, self._about, self._labels, self._arguments["text_first"], self._name)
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
                name=self._name
                if epochs.is_integer()
                else f"{self._name}, step {state.global_step}",
                seed=args.seed,
                epoch=int(epochs) if epochs.is_integer() else None,
                **self._arguments,
            )
        except RationaleError as error:  # such as a full disk, which must not end a long training
            warnings.warn(f"No run was recorded at step {state.global_step}: {error}", stacklevel=2)
        else:
            self.runs.append(run)


def _opened(workspace: Workspace, dataset: str | Dataset) -> Dataset:
    return workspace.dataset(dataset.id if isinstance(dataset, Dataset) else dataset)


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


def _fit(
    model: Any, about: About, labels: Mapping[str, str] | None, text_first: bool | None, name: str
) -> tuple[list[str], bool]:
    """Return the model's label for each class, and whether it reads the text before the query."""
    own = [str(label) for _, label in sorted(model.config.id2label.items())]
    matching = Matching(labels=labels or {}, text_first=text_first)
    try:
        return matching.find(about.task, own, name), matching.reads_text_first(about, own, name)
    except RationaleError as error:
        raise RationaleError(
            f"{error} In Python, give labels={{CLASS: LABEL}} or text_first=True or False."
        ) from error


@contextmanager
def _undisturbed(model: torch.nn.Module) -> Iterator[None]:
    """Put the model in evaluation mode, and afterwards restore its modes and the random numbers."""
    modes = {module: module.training for module in model.modules()}
    try:
        with torch.random.fork_rng(devices=[]):
            model.eval()
            yield
    finally:
        for module, training in modes.items():
            module.training = training
