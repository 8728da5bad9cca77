"""Heads on a transformer: on its cached features, or learning together with it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rationale.data.document import Marks
from rationale.data.task import Task
from rationale.models.encoders.reading import Reading
from rationale.models.encoders.subwords import Subwords
from rationale.models.recipe import Recipe
from rationale.training.cache import Features
from rationale.training.device import Device
from rationale.training.example import Example
from rationale.training.network import Network, Pass
from rationale.training.rounding import from_bytes

if TYPE_CHECKING:
    from rationale.models.encoders.encoder import Encoded, Encoder

_DOCUMENTS_TO_STANDARDISE = 256


def _vectors(encoded: Sequence["Encoded"]) -> list[Any]:
    """Return each document's subword vectors, or else its windows' first tokens."""
    return [
        torch.cat(list(each.vectors.values()), dim=1) if each.vectors else each.first_tokens
        for each in encoded
    ]


class FrozenNetwork(Network[Features]):
    """The head reads word features, standardised on the training split."""

    mean: Tensor
    scale: Tensor

    def __init__(self, recipe: Recipe, depth: int, width: int, device: Device, task: Task) -> None:
        super().__init__(recipe, depth, width, device, task)
        self.register_buffer("mean", torch.zeros(self.width))
        self.register_buffer("scale", torch.ones(self.width))

    def standardise_on(self, examples: Sequence[Example[Features]]) -> None:
        super().standardise_on(examples)
        stride = max(1, len(examples) // _DOCUMENTS_TO_STANDARDISE) if self.layers else 1
        count, total, squares = 0, *torch.zeros(2, self.width, dtype=torch.float64)
        for example in examples[::stride]:
            vectors = torch.cat(self._parts(example.source), dim=1).double()
            count += len(vectors)
            total, squares = total + vectors.sum(dim=0), squares + vectors.square().sum(dim=0)
        variance = squares / count - (total / count).square()
        self.mean.copy_(total / count)
        self.scale.copy_(variance.clamp(min=1e-8).rsqrt())

    def _parts(self, features: Features) -> list[Tensor]:
        if self.layers:
            return [from_bytes(torch.from_numpy(features.vectors[each])) for each in self.layers]
        windows = 1 if self.variant.reading == Reading.FIRST_WINDOW else None
        return [torch.from_numpy(features.first_tokens[:windows])]

    def forward(self, examples: Sequence[Example[Features]]) -> Pass:
        documents = [self._parts(example.source) for example in examples]
        mask = self._mask([len(parts[0]) for parts in documents])
        vectors = self.mean.new_empty(*mask.shape, self.width)
        for row, parts in zip(vectors, documents, strict=True):
            words, padding = row[: len(parts[0])], row[len(parts[0]) :]
            for columns, part in zip(words.chunk(len(parts), dim=1), parts, strict=True):
                columns.copy_(part)
            words.sub_(self.mean).mul_(self.scale)
            padding.zero_()
        attention = [torch.from_numpy(example.source.attention) for example in examples]
        return Pass(output=self._head(examples, vectors, mask), mask=mask, attention=attention)

    def on_encoded(
        self,
        examples: Sequence[Example[Any]],
        sources: Sequence[Subwords],
        encoded: Sequence["Encoded"],
    ) -> Pass:
        """Run the head on the encoder's own output, through which gradients can flow."""
        pairs = zip(sources, _vectors(encoded), strict=True)
        documents = [
            s.mean_by_word(each.float()) if self.layers else each.float() for s, each in pairs
        ]
        mask = self._mask([len(each) for each in documents])
        vectors = (pad_sequence(documents, batch_first=True) - self.mean) * self.scale
        return Pass(output=self._head(examples, vectors, mask), mask=mask)

    def _unread(self, source: Features) -> Marks:
        unread: Marks = source.subword_counts == 0
        truncates = self.variant.reading == Reading.FIRST_WINDOW
        return unread | source.past_first_window if truncates else unread


class FinetunedNetwork(Network[Subwords]):
    """The head reads subwords, and a word takes the highest score among its own."""

    reads_words = False

    def __init__(self, recipe: Recipe, encoder: "Encoder", device: Device, task: Task) -> None:
        super().__init__(recipe, encoder.depth, encoder.width, device, task)
        self.encoder = encoder

    def forward(self, examples: Sequence[Example[Subwords]]) -> Pass:
        sources = [example.source for example in examples]
        with self.device.autocast():
            encoded = self.encoder(sources, self.layers, summary=not self.layers)
        return self.on_encoded(examples, sources, encoded)

    def on_encoded(
        self,
        examples: Sequence[Example[Any]],
        sources: Sequence[Subwords],
        encoded: Sequence["Encoded"],
    ) -> Pass:
        documents = _vectors(encoded)
        mask = self._mask([len(vectors) for vectors in documents])
        attention = [
            None if each.attention is None else source.max_by_word(each.attention)
            for source, each in zip(sources, encoded, strict=True)
        ]
        vectors = pad_sequence(documents, batch_first=True).float()
        return Pass(output=self._head(examples, vectors, mask), mask=mask, attention=attention)

    def _by_word(self, source: Subwords, scores: Tensor) -> Tensor:
        return source.max_by_word(scores)

    def _by_position(self, source: Subwords, values: Tensor) -> Tensor:
        return values.new_zeros(len(source.ids)).scatter_reduce(
            0, source.subword_index, values[source.word_index], "amax", include_self=False
        )

    def _unread(self, source: Subwords) -> Marks:
        return source.unread
