"""Run the variants that read with a transformer, frozen or fine-tuned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from rationale.data.document import Document
from rationale.data.task import Task
from rationale.models.encoders import sources
from rationale.models.heads.head import class_logits
from rationale.models.recipe import Recipe
from rationale.progress import Progress
from rationale.training.batching import Examples
from rationale.training.cache import FeatureCache, Features, Values
from rationale.training.device import Device
from rationale.training.encoder_networks import FinetunedNetwork, FrozenNetwork
from rationale.training.example import Example
from rationale.training.features import encode, frozen_encoder
from rationale.training.int8_check import INT8
from rationale.training.precision import int8_encoder
from rationale.training.rounding import from_bytes
from rationale.training.runner import Gated, Runner, Splits

if TYPE_CHECKING:
    from rationale.models.encoders.encoder import Encoder

TWO_CLASSES = Task()


class EncoderRunner(Runner):
    network: FrozenNetwork | FinetunedNetwork

    def __init__(
        self,
        recipe: Recipe,
        device: Device,
        cache_root: Path,
        revision: str | None = None,
        task: Task = TWO_CLASSES,
    ) -> None:
        assert recipe.encoder is not None
        super().__init__(recipe, device)
        self._encoder_name, self._cache_root = recipe.encoder, cache_root
        # Importing transformers takes longer than an epoch, so cached features must not need it.
        here, shape = sources.revision(recipe.encoder), sources.shape(recipe.encoder)
        self.revision = revision or here or ""
        if recipe.mode != "frozen" or shape is None or self.revision != here:
            shape = sources.Shape(self.encoder.depth, self.encoder.width)
            self.revision = self.encoder.revision
        self.depth, self._width = shape.depth, shape.width
        if recipe.mode == "finetune" and not self.encoder.mixes_precisions_on(device.type):
            self.device = device = Device(device.type, "fp32")
        torch.manual_seed(recipe.seed)
        self.network = (
            FrozenNetwork(recipe, shape.depth, shape.width, device, task)
            if recipe.mode == "frozen"
            else FinetunedNetwork(recipe, self.encoder, device, task)
        )
        self.network.to(device.type)
        if recipe.mode == "finetune" and recipe.settings.gradient_checkpointing:
            self.network.recompute_activations()
        if recipe.mode == "finetune" and not recipe.settings.attention_dropout:
            self.encoder.stop_attention_dropout()
        self._cache = FeatureCache(
            cache_root,
            encoder=recipe.encoder,
            revision=self.revision,
            reading=recipe.definition.reading,
            precision=device.precision,
        )

    @cached_property
    def encoder(self) -> Encoder:
        """The shared encoder in frozen mode, and this run's own copy in fine-tuning."""
        if self.recipe.mode == "frozen":
            return self.pretrained
        from rationale.models.encoders.pretrained import load_encoder

        torch.manual_seed(self.recipe.seed)  # an unused pooler is drawn at random
        return load_encoder(self._encoder_name, self.revision or None)

    def _read(self, splits: Splits, progress: Progress) -> dict[str, Examples]:
        if not self.needs_features:
            return {name: [self.example(d, None) for d in each] for name, each in splits.items()}
        documents, layers = list(chain(*splits.values())), self._stored_layers
        self._cache.require_room(documents, layers, self._width)
        features = self._cache.load(
            documents, layers, self._encode, progress, surprise=self.reads_surprise
        )
        examples = map(self.example, documents, features)
        return {name: list(islice(examples, len(each))) for name, each in splits.items()}

    def words_to_encode(self, documents: Sequence[Document]) -> int:
        """Return how many words the cache lacks, and refuse if the disk has no room for them."""
        self._cache.require_room(documents, self._stored_layers, self._width)
        return self._cache.missing_words(documents, self._stored_layers)

    def _encode(self, documents: Sequence[Document]) -> list[Features]:
        reading = self.network.variant.reading
        found = encode(self.pretrained, documents, reading, self.frozen_layers, self.device)
        return [
            replace(features, surprise=self._surprise(document, features))
            for document, features in zip(documents, found, strict=True)
        ]

    @property
    def pretrained(self) -> Encoder:
        """The encoder as it was published, whatever fine-tuning does to this run's copy."""
        if self.device.precision == INT8:
            return int8_encoder(self._encoder_name, self.revision or None, self._cache_root)
        return frozen_encoder(self._encoder_name, self.revision or None, self.device)

    @property
    def _stored_layers(self) -> list[int]:
        return self.network.layers if self.recipe.mode == "frozen" else []

    @property
    def frozen_layers(self) -> list[int]:
        """The pretrained encoder's layers that the head and surprise read."""
        own = self._stored_layers
        return sorted({*own, self.depth}) if self.reads_surprise else own

    @property
    def needs_features(self) -> bool:
        return self.recipe.mode == "frozen" or bool(self.frozen_layers)

    def fresh_example(self, document: Document) -> Example[Any]:
        """Return an example of a document that is already cut, without using any cache."""
        return self.example(document, self._encode([document])[0] if self.needs_features else None)

    def gated(self, document: Document, towards_padding: bool) -> Gated:
        """Return the model on one document. Each word's surprise stays that of the whole text."""
        from rationale.models.encoders.gating import GatedReader

        network, cut = self.network, self.cut(document)
        subwords = self.encoder.split(cut, network.variant.reading)
        example = self.fresh_example(cut) if self.reads_surprise else Example(cut, subwords)
        read = GatedReader(
            self.encoder,
            subwords,
            network.layers,
            summary=not network.layers,
            towards_padding=towards_padding,
        )

        def logits(gates: Tensor) -> Tensor:
            with self.device.autocast():
                encoded = read(gates)
            done = network.on_encoded([example] * len(gates), [subwords] * len(gates), encoded)
            return class_logits(done.output.logits)

        at_once = self.encoder.versions_at_once(subwords)
        return self._gated_whole(document, cut, Gated(logits, at_once, subwords.unread))

    def example(self, document: Document, features: Features | None) -> Example[Any]:
        surprise = self._surprise(document, features) if features else None
        if self.recipe.mode == "frozen":
            assert features is not None
            return Example(document, features, surprise)
        return Example(
            document, self.encoder.split(document, self.network.variant.reading), surprise
        )

    def _surprise(self, document: Document, features: Features) -> Values | None:
        if not self.reads_surprise or features.surprise is not None:
            return features.surprise
        from rationale.models.encoders.surprise import load_surprise

        surprise = load_surprise(self._encoder_name, self.revision)
        subwords = self.encoder.split(document, self.network.variant.reading)
        return surprise(
            from_bytes(torch.from_numpy(features.vectors[self.depth])), subwords
        ).numpy()

    def _lengths(self, documents: Sequence[Document]) -> list[int]:
        """Frozen runs keep the lengths in the cache, so that they need no tokenizer."""
        if self.recipe.mode != "frozen":
            return [self.encoder.split.count(document) for document in documents]

        def length(document: Document) -> Values:
            return np.array([self.encoder.split.count(document)], np.float32)

        return [int(each[0]) for each in self._cache.derived("length", documents, length)]

    def _encoding_seconds(self, examples: Mapping[str, Examples]) -> float | None:
        if self.recipe.mode != "frozen":
            return None
        return float(np.sum([each.source.seconds for split in examples.values() for each in split]))
