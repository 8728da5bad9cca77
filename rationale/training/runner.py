"""Carry a recipe from documents to predictions: build its system, feed it, train or apply it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.models import sources
from rationale.models.recipe import Recipe
from rationale.progress import Progress, silent
from rationale.training import loop
from rationale.training.cache import FeatureCache, Features, Values, stored_layers
from rationale.training.device import Device, Stopwatch
from rationale.training.features import encode, frozen_encoder
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.training.systems import Example, FinetunedSystem, FrozenSystem, System

if TYPE_CHECKING:
    from rationale.models.encoder import Encoder

Splits = Mapping[str, Sequence[Document]]


class Runner:
    def __init__(
        self, recipe: Recipe, device: Device, cache_root: Path, revision: str | None = None
    ) -> None:
        assert recipe.encoder is not None
        self.recipe, self.device, self._encoder_name = recipe, device, recipe.encoder
        # Importing transformers takes longer than an epoch, so cached features must not need it.
        here, shape = sources.revision(recipe.encoder), sources.shape(recipe.encoder)
        self.revision = revision or here or ""
        if recipe.mode != "frozen" or shape is None or self.revision != here:
            shape = sources.Shape(self.encoder.depth, self.encoder.width)
            self.revision = self.encoder.revision
        self.depth = shape.depth
        torch.manual_seed(recipe.seed)
        self.system: System[Any] = (
            FrozenSystem(recipe, shape.depth, shape.width, device)
            if recipe.mode == "frozen"
            else FinetunedSystem(recipe, self.encoder, device)
        )
        self.system.to(device.type)
        self._cache = FeatureCache(
            cache_root,
            encoder=recipe.encoder,
            revision=self.revision,
            reading=recipe.definition.reading,
            precision=device.precision,
        )

    @cached_property
    def encoder(self) -> Encoder:
        """In frozen mode the shared one, and in fine-tuning this run's own copy."""
        if self.recipe.mode == "frozen":
            return self.pretrained
        from rationale.models.pretrained import load_encoder

        torch.manual_seed(self.recipe.seed)  # an unused pooler is drawn at random
        return load_encoder(self._encoder_name, self.revision or None)

    def load(self, weights: Mapping[str, Tensor]) -> None:
        expected = {name: each.shape for name, each in self.system.state_dict().items()}
        found = {name: each.shape for name, each in weights.items()}
        if wrong := sorted({name for name, _ in expected.items() ^ found.items()}):
            raise RationaleError(
                f"The weights do not fit {self.recipe.variant} on {self.recipe.encoder}: "
                f"{wrong[0]} is missing, unknown or of another shape. Get the run again."
            )
        self.system.load_state_dict(weights)

    def examples(self, splits: Splits, progress: Progress = silent) -> dict[str, loop.Examples]:
        """This encodes whatever is needed that the cache lacks."""
        if not self.frozen_layers and self.recipe.mode != "frozen":
            return {name: [self.example(d, None) for d in each] for name, each in splits.items()}
        reading, layers = self.system.variant.reading, self.frozen_layers
        stored = stored_layers(layers, self.depth)
        features = self._cache.load(
            list(splits.values()),
            layers,
            lambda piece: encode(self.pretrained, piece, reading, stored, self.device),
            progress,
        )
        examples: dict[str, loop.Examples] = {}
        for (name, documents), found in zip(splits.items(), features, strict=True):
            examples[name] = self._from_cache(documents, dict(zip(documents, found, strict=True)))
        return examples

    @property
    def pretrained(self) -> Encoder:
        """The encoder as it was published, whatever fine-tuning does to this run's copy."""
        return frozen_encoder(self._encoder_name, self.revision or None, self.device)

    @property
    def frozen_layers(self) -> list[int]:
        """The layers that are needed of the pretrained encoder."""
        own = self.system.layers if self.recipe.mode == "frozen" else []
        return sorted({*own, self.depth}) if self.recipe.reads_surprise else own

    def example(
        self, document: Document, features: Features | None, surprise: Values | None = None
    ) -> Example[Any]:
        if surprise is None and features is not None and self.recipe.reads_surprise:
            surprise = self._surprise(document, features)
        if self.recipe.mode == "frozen":
            assert features is not None
            return Example(document, features, surprise)
        return Example(
            document, self.encoder.split(document, self.system.variant.reading), surprise
        )

    def _from_cache(
        self, documents: Sequence[Document], features: Mapping[Document, Features]
    ) -> loop.Examples:
        surprises: Sequence[Values | None] = [None] * len(documents)
        if self.recipe.reads_surprise:
            surprises = self._cache.derived(
                "surprise", documents, lambda each: self._surprise(each, features[each])
            )
        return [self.example(d, features[d], s) for d, s in zip(documents, surprises, strict=True)]

    def _surprise(self, document: Document, features: Features) -> Values:
        from rationale.models.surprise import load_surprise

        surprise = load_surprise(self._encoder_name, self.revision)
        subwords = self.encoder.split(document, self.system.variant.reading)
        return surprise(torch.from_numpy(features.vectors[self.depth]), subwords).numpy()

    def train(self, splits: Splits, observer: Observer, checkpoint: Path | None = None) -> Result:
        """Train on `train`, choose the epoch on `dev`, and score every split but `train`."""
        settings = self.recipe.settings
        examples = self.examples(splits, observer.progress)
        train, dev = self._usable(examples, "train"), self._usable(examples, "dev")
        self.system.standardise_on(train)
        if self.recipe.mode == "finetune" and settings.gradient_checkpointing:
            self.encoder.model.gradient_checkpointing_enable({"use_reentrant": False})
        state = loop.fit(
            self.system,
            train,
            dev,
            settings=settings,
            seed=self.recipe.seed,
            observer=observer,
            checkpoint=checkpoint,
        )
        scored = {name: each for name, each in examples.items() if name != "train"}
        result = self.score(scored, observer.progress)
        costs = replace(
            result.costs,
            # A time limit may cut an epoch short, which would flatter this figure.
            seconds_per_epoch=None if state.cut_short else state.seconds / len(state.history),
            encoding_seconds=self._encoding_seconds(examples),
            peak_memory_bytes=state.peak_memory,
        )
        return replace(
            result,
            costs=costs,
            weights=state.best_weights,
            history=state.history,
            best_epoch=state.best_epoch,
        )

    def score(self, examples: Mapping[str, loop.Examples], progress: Progress = silent) -> Result:
        watch, words_per_pass = Stopwatch(self.device), self.recipe.settings.words_per_pass
        predictions = {
            name: loop.predict(self.system, each, words_per_pass, progress)
            for name, each in examples.items()
        }
        seconds = watch.seconds() + (self._encoding_seconds(examples) or 0)
        for name, split in examples.items():
            lengths = self._lengths([example.document for example in split])
            pairs = zip(predictions[name], lengths, strict=True)
            predictions[name] = [replace(each, subwords=length) for each, length in pairs]
        costs = Costs(
            hardware=self.device.hardware,
            precision=self.device.precision,
            inference_seconds_per_document=seconds / sum(map(len, examples.values())),
        )
        return Result(predictions=predictions, costs=costs, encoder_revision=self.revision)

    def _lengths(self, documents: Sequence[Document]) -> list[int]:
        """In subwords. Frozen runs keep them in the cache, once for each word."""
        if self.recipe.mode != "frozen":
            return [self.encoder.split.count(document) for document in documents]

        def repeated(document: Document) -> Values:
            return np.full(len(document), self.encoder.split.count(document), np.float32)

        return [int(each[0]) for each in self._cache.derived("length", documents, repeated)]

    def _encoding_seconds(self, examples: Mapping[str, loop.Examples]) -> float | None:
        if self.recipe.mode != "frozen":
            return None
        return float(np.sum([each.source.seconds for split in examples.values() for each in split]))

    def _usable(self, examples: Mapping[str, loop.Examples], split: str) -> loop.Examples:
        return [each for each in examples[split] if self.recipe.learns_from(each.document)]
