"""Carry a recipe from documents to predictions: feed its network, then train or apply it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from rationale.data.document import Document
from rationale.data.prediction import Prediction, Scores
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs, TrainingData
from rationale.models.recipe import Recipe
from rationale.progress import Progress, silent
from rationale.sana import targets
from rationale.training import loop
from rationale.training.batching import Examples
from rationale.training.device import Device, Stopwatch
from rationale.training.example import Example, Target
from rationale.training.network import Network
from rationale.training.observer import Observer
from rationale.training.result import Result

Splits = Mapping[str, Sequence[Document]]
# The first attention target of each document of a split, if that can be had.
Targeter = Callable[[Sequence[Document]], Sequence[Scores | None]]


@dataclass(frozen=True)
class Gated:
    """A model on one document, as a function of a gate for each word (`models/gating.py`)."""

    log_odds: Callable[[Tensor], Tensor]  # (versions, words) -> (versions,), of label 1
    at_once: int  # the versions that fit in memory together


class Runner:
    recipe: Recipe
    device: Device
    revision: str
    network: Network[Any]

    def _read(self, splits: Splits, progress: Progress) -> dict[str, Examples]:
        """Examples of documents that are already cut."""
        raise NotImplementedError

    def fresh_example(self, document: Document) -> Example[Any]:
        """Of a document that is already cut, past any cache."""
        raise NotImplementedError

    def predict_afresh(self, documents: Sequence[Document]) -> list[Prediction]:
        examples = [
            completed(self.fresh_example(self.cut(d)), d, None, traced=False) for d in documents
        ]
        return loop.predict(self.network, examples, self.recipe.settings.words_per_pass)

    def _lengths(self, documents: Sequence[Document]) -> Sequence[int | None]:
        """In subwords."""
        return [None] * len(documents)

    def _encoding_seconds(self, examples: Mapping[str, Examples]) -> float | None:
        return None

    def load(self, weights: Mapping[str, Tensor]) -> None:
        expected = {name: each.shape for name, each in self.network.state_dict().items()}
        found = {name: each.shape for name, each in weights.items()}
        if wrong := sorted({name for name, _ in expected.items() ^ found.items()}):
            raise RationaleError(
                f"The weights do not fit {self.recipe.variant} on {self.recipe.encoder}: "
                f"{wrong[0]} is missing, unknown or of another shape. Get the run again."
            )
        self.network.load_state_dict(weights)

    def cut(self, document: Document) -> Document:
        return document.first(self.recipe.settings.max_words)

    def examples(
        self, splits: Splits, progress: Progress = silent, targeter: Targeter | None = None
    ) -> dict[str, Examples]:
        """This encodes whatever is needed that the cache lacks."""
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

    def train(
        self,
        splits: Splits,
        observer: Observer,
        checkpoint: Path | None = None,
        targeter: Targeter | None = None,
    ) -> Result:
        """Train on `train`, choose the epoch on `dev`, and score every split but `train`."""
        examples = self.examples(splits, observer.progress, targeter)
        train, dev = self._usable(examples, "train"), self._usable(examples, "dev")
        scored = {name: each for name, each in examples.items() if name != "train"}
        self.network.standardise_on(train)
        state = loop.fit(
            self.network,
            train,
            dev,
            settings=self.recipe.settings,
            seed=self.recipe.seed,
            observer=observer,
            checkpoint=checkpoint,
            followed=list(chain(*scored.values())),
        )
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
            weights=state.best_weights,
            history=state.history,
            best_epoch=state.best_epoch,
            training_data=_counted(train),
        )

    def score(self, examples: Mapping[str, Examples], progress: Progress = silent) -> Result:
        watch, words_per_pass = Stopwatch(self.device), self.recipe.settings.words_per_pass
        predictions = {
            name: loop.predict(self.network, each, words_per_pass, progress)
            for name, each in examples.items()
        }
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

    def _usable(self, examples: Mapping[str, Examples], split: str) -> Examples:
        return [each for each in examples[split] if self.recipe.learns_from(each.document)]


def completed(
    example: Example[Any], whole: Document, target: Scores | None, *, traced: bool
) -> Example[Any]:
    return replace(
        example,
        target=None if target is None else Target(target, np.zeros_like(target)),
        traced=traced,
        cut_off=len(whole) - len(example.document),
    )


def _counted(train: Examples) -> TrainingData:
    marks = [targets.marked(each.target.first) for each in train if each.target is not None]
    return TrainingData(
        documents=len(train),
        words=sum(len(each.document) for each in train),
        distinct_words=len({word.lower() for each in train for word in each.document.words}),
        marked_words=int(sum(each.sum() for each in marks)) if marks else None,
    )
