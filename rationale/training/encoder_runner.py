"""Run the variants that read with a transformer, frozen or fine-tuned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from rationale.data.document import Document
from rationale.data.task import Task
from rationale.models.encoders import sources
from rationale.models.encoders.reading import word_count
from rationale.models.heads.head import class_logits
from rationale.models.recipe import Recipe
from rationale.progress import Progress
from rationale.training.batching import Examples
from rationale.training.cache import FeatureCache, Features, Values, stored_layers
from rationale.training.device import Device
from rationale.training.encoder_networks import FinetunedNetwork, FrozenNetwork
from rationale.training.example import Example
from rationale.training.features import encode, frozen_encoder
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
        self._encoder_name = recipe.encoder
        # Importing transformers takes longer than an epoch, so cached features must not need it.
        here, shape = sources.revision(recipe.encoder), sources.shape(recipe.encoder)
        self.revision = revision or here or ""
        if recipe.mode != "frozen" or shape is None or self.revision != here:
            shape = sources.Shape(self.encoder.depth, self.encoder.width)
            self.revision = self.encoder.revision
        self.depth = shape.depth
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
            self.encoder.model.gradient_checkpointing_enable({"use_reentrant": False})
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
        reading, layers = self.network.variant.reading, self.frozen_layers
        stored = stored_layers(layers, self.depth)
        features = self._cache.load(
            list(splits.values()),
            layers,
            lambda piece: encode(self.pretrained, piece, reading, stored, self.device),
            progress,
        )
        examples: dict[str, Examples] = {}
        for (name, documents), found in zip(splits.items(), features, strict=True):
            examples[name] = self._from_cache(documents, dict(zip(documents, found, strict=True)))
        return examples

    @property
    def pretrained(self) -> Encoder:
        """The encoder as it was published, whatever fine-tuning does to this run's copy."""
        return frozen_encoder(self._encoder_name, self.revision or None, self.device)

    @property
    def frozen_layers(self) -> list[int]:
        """The pretrained encoder's layers that the head and surprise read."""
        own = self.network.layers if self.recipe.mode == "frozen" else []
        return sorted({*own, self.depth}) if self.recipe.reads_surprise else own

    @property
    def needs_features(self) -> bool:
        return self.recipe.mode == "frozen" or bool(self.frozen_layers)

    def fresh_example(self, document: Document) -> Example[Any]:
        features, reading = None, self.network.variant.reading
        if self.needs_features:
            (features,) = encode(
                self.pretrained, [document], reading, self.frozen_layers, self.device
            )
        return self.example(document, features)

    def gated(self, document: Document, towards_padding: bool) -> Gated:
        """Return the model on one document. Each word's surprise stays that of the whole text."""
        from rationale.models.encoders.gating import GatedReader

        network, cut = self.network, self.cut(document)
        subwords = self.encoder.split(cut, network.variant.reading)
        example = self.fresh_example(cut) if self.recipe.reads_surprise else Example(cut, subwords)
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

    def example(
        self, document: Document, features: Features | None, surprise: Values | None = None
    ) -> Example[Any]:
        if surprise is None and features is not None and self.recipe.reads_surprise:
            surprise = self._surprise(document, features)
        if self.recipe.mode == "frozen":
            assert features is not None
            return Example(document, features, surprise)
        return Example(
            document, self.encoder.split(document, self.network.variant.reading), surprise
        )

    def _from_cache(
        self, documents: Sequence[Document], features: Mapping[Document, Features]
    ) -> Examples:
        surprises: Sequence[Values | None] = [None] * len(documents)
        if self.recipe.reads_surprise:
            surprises = self._cache.derived(
                "surprise", documents, lambda each: self._surprise(each, features[each])
            )
        return [self.example(d, features[d], s) for d, s in zip(documents, surprises, strict=True)]

    def _surprise(self, document: Document, features: Features) -> Values:
        from rationale.models.encoders.surprise import load_surprise

        surprise = load_surprise(self._encoder_name, self.revision)
        subwords = self.encoder.split(document, self.network.variant.reading)
        return surprise(torch.from_numpy(features.vectors[self.depth]), subwords).numpy()

    def _lengths(self, documents: Sequence[Document]) -> list[int]:
        """Frozen runs keep the lengths in the cache, which holds a value for each word."""
        if self.recipe.mode != "frozen":
            return [self.encoder.split.count(document) for document in documents]

        def repeated(document: Document) -> Values:
            return np.full(word_count(document), self.encoder.split.count(document), np.float32)

        return [int(each[0]) for each in self._cache.derived("length", documents, repeated)]

    def _encoding_seconds(self, examples: Mapping[str, Examples]) -> float | None:
        if self.recipe.mode != "frozen":
            return None
        return float(np.sum([each.source.seconds for split in examples.values() for each in split]))
