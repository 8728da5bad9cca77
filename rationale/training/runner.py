"""Carry a recipe from documents to predictions: feed its network, then train or apply it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rationale.data import rewriting
from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction, Scores
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs, TrainingData
from rationale.evaluation.rules import Rule
from rationale.models.heads.self_setting import SelfSettingHead
from rationale.models.recipe import Recipe
from rationale.progress import Progress, silent
from rationale.sana.rounds import Target
from rationale.training import loop, threshold
from rationale.training.batching import Examples, with_rare_classes_repeated
from rationale.training.device import Device, Stopwatch
from rationale.training.example import Example
from rationale.training.network import Network
from rationale.training.observer import Observer
from rationale.training.predictions import with_ignored
from rationale.training.result import Result
from rationale.training.self_setting import SelfSetting, needs_surprise
from rationale.workspace.formats.weights import NEWER_WEIGHTS

Splits = Mapping[str, Sequence[Document]]
# Gives each document's first attention target, over its text and then its query, if it has one.
Targeter = Callable[[Sequence[Document]], Sequence[Scores | None]]
# Small passes save a CPU memory at no cost in time, but leave a GPU waiting for Python.
_WORDS_PER_PASS = {"cpu": 512, "mps": 512, "cuda": 8192}


@dataclass(frozen=True)
class Gated:
    """A model on one document, as a function of a gate for each word (`encoders/gating.py`).

    The gates are (versions, words): first the text's words, and then the query's.
    """

    logits: Callable[[Tensor], Tensor]  # gates -> (versions, classes)
    at_once: int  # the versions that fit in memory together
    unread: Marks | None = None  # of the text's words, if the model leaves any unread


class Runner:
    """What the runners of all variants share. A subclass says how documents become examples."""

    revision: str
    network: Network[Any]

    def __init__(self, recipe: Recipe, device: Device) -> None:
        words = recipe.settings.words_per_pass or _WORDS_PER_PASS[device.type]
        self.recipe = replace(recipe, options=recipe.options | {"words_per_pass": words})
        self.device = device
        self.reads_surprise = recipe.reads_surprise  # until it turns out to have no weight

    def _read(self, splits: Splits, progress: Progress) -> dict[str, Examples]:
        """Return examples of documents that are already cut to `max_words`."""
        raise NotImplementedError

    def predict(self, examples: Examples, progress: Progress = silent) -> list[Prediction]:
        """Return the predictions for the whole documents of `completed` examples."""
        settings = self.recipe.settings
        found = loop.predict(self.network, examples, settings.words_per_pass, progress)
        if not settings.ignore:
            return found
        wholes = (example.whole or example.document for example in examples)
        return [
            with_ignored(each, list(map(settings.ignored, whole.segments)))
            for each, whole in zip(found, wholes, strict=True)
        ]

    def _lengths(self, documents: Sequence[Document]) -> Sequence[int | None]:
        """Return each document's length in subwords, if the model reads subwords."""
        return [None] * len(documents)

    def _encoding_seconds(self, examples: Mapping[str, Examples]) -> float | None:
        return None

    def load(self, weights: Mapping[str, Tensor]) -> None:
        own = self.network.state_dict()
        weights = {**{name: own[name] for name in NEWER_WEIGHTS if name in own}, **weights}
        expected = {name: each.shape for name, each in own.items()}
        found = {name: each.shape for name, each in weights.items()}
        if wrong := sorted({name for name, _ in expected.items() ^ found.items()}):
            raise RationaleError(
                f"The weights do not fit {self.recipe.variant} on {self.recipe.encoder}: "
                f"{wrong[0]} is missing, unknown or of another shape. Get the run again."
            )
        self.network.load_state_dict(weights)
        if isinstance(self.network.head, SelfSettingHead):
            self.reads_surprise &= self.network.head.weighs_surprise

    def cut(self, document: Document) -> Document:
        return self.recipe.settings.cut(document)

    def _gated_whole(self, whole: Document, cut: Document, of_cut: Gated) -> Gated:
        """Return a model with gates for the whole document, from one that reads a part of it."""
        positions, start = list[int](), 0
        for segment, read in zip(whole.segments, cut.segments, strict=True):
            kept = start + np.flatnonzero(~self.recipe.settings.ignored(segment))
            # The stop that stands in for an empty segment gets a last gate, which is always open.
            positions += kept[: len(read)].tolist() or [-1]
            start += len(segment)

        def logits(gates: Tensor) -> Tensor:
            return of_cut.logits(torch.nn.functional.pad(gates, (0, 1), value=1)[:, positions])

        unread = np.ones(start + 1, bool)
        unread[positions] = False if of_cut.unread is None else of_cut.unread
        unread = unread[: len(whole)]
        return Gated(logits, of_cut.at_once, unread if unread.any() else None)

    def examples(
        self, splits: Splits, progress: Progress = silent, targeter: Targeter | None = None
    ) -> dict[str, Examples]:
        """Return each split's examples, encoding whatever the cache lacks."""
        cut = {name: [self.cut(each) for each in split] for name, split in splits.items()}
        examples = self._read(cut, progress)
        for name, split in splits.items():
            traced = 0 if name == "train" else self.recipe.traced_documents
            wanted = cut[name] if name == "train" else cut[name][:traced]
            found = dict(enumerate(targeter(wanted) if targeter and wanted else ()))
            examples[name] = [
                completed(example, document, found.get(index), traced=index < traced)
                for index, (example, document) in enumerate(zip(examples[name], split, strict=True))
            ]
        return examples

    def read(self, documents: Sequence[Document], progress: Progress = silent) -> Examples:
        """Return the examples of a sample of documents, without attention targets."""

        def of_sample(stage: str, done: float, total: float) -> None:
            progress(f"{stage} a sample", done, total)

        return self.examples({"train": documents}, of_sample)["train"]

    def identity(self, splits: Splits) -> str:
        """Return a name for the saved epochs, which changes only with what the training reads.

        So a correction of the evidence keeps the epochs of every variant that reads none.
        """
        how = [asdict(self.recipe), self.revision, str(self.device), self.network.task.classes]
        digest = hashlib.sha256(json.dumps(how, sort_keys=True).encode())
        for name, documents in splits.items():
            reads_evidence = self.recipe.definition.uses_word_labels and name != "test"
            for document in documents:
                for part in document.segments:
                    digest.update(json.dumps([name, document.label, part.text]).encode())
                    digest.update(part.word_starts.tobytes() + part.sentence_starts.tobytes())
                    if reads_evidence and part.evidence is not None:
                        digest.update(part.evidence.tobytes())
        return digest.hexdigest()[:20]

    def train(
        self,
        splits: Splits,
        observer: Observer,
        checkpoint: Path | None = None,
        targeter: Targeter | None = None,
    ) -> Result:
        """Train on `train`, choose the epoch on `dev`, and score every split but `train`."""
        if left_out := self.recipe.left_out(splits["train"]):
            observer.notice(left_out)
        for phrase in self.recipe.settings.ignored_phrases:
            segments = (each for document in splits["train"] for each in document.segments)
            if not any(rewriting.find(each, phrase) for each in segments):
                observer.notice(f"No training document holds the ignored phrase “{phrase}”.")
        if self.recipe.definition.sets_itself and self.reads_surprise:
            read = partial(self.read, progress=observer.progress)
            self.reads_surprise = needs_surprise(
                splits["train"], read, self.network.task, self.recipe
            )
        examples = self.examples(splits, observer.progress, targeter)
        train, dev = self._usable(examples, "train"), self._usable(examples, "dev")
        scored = {name: each for name, each in examples.items() if name != "train"}
        self.network.standardise_on(train)
        own = None
        if self.recipe.definition.sets_itself:
            own = SelfSetting(self.network, self.recipe, train)
        state = loop.fit(
            self.network,
            own.begin() if own else with_rare_classes_repeated(train),
            dev,
            settings=own.settings if own else self.recipe.settings,
            seed=self.recipe.seed,
            observer=observer,
            checkpoint=checkpoint,
            followed=list(chain(*scored.values())),
        )
        learned = own.finish(dev, observer.notice) if own else {}
        result = self.score(scored, observer.progress)
        costs = replace(
            result.costs,
            seconds_per_epoch=state.seconds_per_epoch,
            encoding_seconds=self._encoding_seconds(examples),
            peak_memory_bytes=state.peak_memory,
        )
        return replace(
            result,
            costs=costs,
            weights=self.network.state_dict() if own else state.best_weights,
            history=state.history,
            best_epoch=state.best_epoch,
            training_data=_counted(train),
            rule=self._threshold(train) if self.recipe.definition.fits_threshold else None,
            learned=learned,
            annotated_documents=[each.document.id for each in own.annotated] if own else (),
        )

    def score(self, examples: Mapping[str, Examples], progress: Progress = silent) -> Result:
        watch = Stopwatch(self.device)
        predictions = {name: self.predict(each, progress) for name, each in examples.items()}
        seconds = watch.seconds() + (self._encoding_seconds(examples) or 0)
        for name, split in examples.items():
            lengths = self._lengths([example.document for example in split])
            predictions[name] = [
                replace(each, subwords=None if example.cut_off else length)
                for each, example, length in zip(predictions[name], split, lengths, strict=True)
            ]
        costs = Costs(
            hardware=self.device.hardware,
            precision=self.device.precision,
            inference_seconds_per_document=seconds / sum(map(len, examples.values())),
        )
        return Result(predictions=predictions, costs=costs, encoder_revision=self.revision)

    def _threshold(self, train: Examples) -> Rule:
        sample = threshold.for_threshold(train, self.network.task)
        chosen = [replace(example, cut_off=0) for example in sample]
        predictions = loop.predict(self.network, chosen, self.recipe.settings.words_per_pass)
        documents = [example.document for example in chosen]
        uses_evidence = self.recipe.definition.uses_word_labels
        return threshold.fitted(documents, predictions, by_evidence=uses_evidence)

    def _usable(self, examples: Mapping[str, Examples], split: str) -> Examples:
        return [each for each in examples[split] if self.recipe.learns_from(each.document)]


def completed(
    example: Example[Any], whole: Document, target: Scores | None, *, traced: bool
) -> Example[Any]:
    """Return the example with its attention target, and the count of words that were cut off."""
    return replace(
        example,
        target=None if target is None else Target.starting_at(target),
        traced=traced,
        cut_off=len(whole) - len(example.document),
        whole=whole,
    )


def _counted(train: Examples) -> TrainingData:
    marks = [each.target.marks for each in train if each.target is not None]
    texts = [part for each in train for part in each.document.segments]
    return TrainingData(
        documents=len(train),
        words=sum(each.words for each in train),
        distinct_words=len({word.lower() for part in texts for word in part.words}),
        marked_words=int(sum(each.sum() for each in marks)) if marks else None,
    )
