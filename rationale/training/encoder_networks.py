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
from rationale.training.rounding import from_bytes, steps

if TYPE_CHECKING:
    from rationale.models.encoders.encoder import Encoded, Encoder

_DOCUMENTS_TO_STANDARDISE = 256
_DOCUMENTS_PER_UPLOAD = 64
_SHARE_FOR_FEATURES = 0.5  # of a GPU's free memory
# A generous guess at what training holds for each word, layer and hidden unit, and for each weight.
_BYTES_PER_ACTIVATION, _BYTES_PER_WEIGHT = 80, 14


def _vectors(encoded: Sequence["Encoded"]) -> list[Any]:
    """Return each document's subword vectors, or else its windows' first tokens."""
    return [
        torch.cat(list(each.vectors.values()), dim=1) if each.vectors else each.first_tokens
        for each in encoded
    ]


def _stacked(documents: Sequence[Tensor], mask: Tensor) -> Tensor:
    """Pad like `pad_sequence`, whose backward pass copies the whole batch for each document."""
    places = mask.flatten().nonzero()[:, 0]
    joined = torch.cat(list(documents)).float()
    padded = joined.new_zeros(mask.numel(), joined.shape[1]).index_copy(0, places, joined)
    return padded.view(*mask.shape, -1)


class FrozenNetwork(Network[Features]):
    """The head reads word features, standardised on the training split."""

    mean: Tensor
    scale: Tensor

    def __init__(self, recipe: Recipe, depth: int, width: int, device: Device, task: Task) -> None:
        super().__init__(recipe, depth, width, device, task)
        self.register_buffer("mean", torch.zeros(self.width))
        self.register_buffer("scale", torch.ones(self.width))
        self._on_gpu: dict[Features, Tensor] = {}

    def standardise_on(self, examples: Sequence[Example[Features]]) -> None:
        super().standardise_on(examples)
        stride = max(1, len(examples) // _DOCUMENTS_TO_STANDARDISE) if self.layers else 1
        count, total, squares = 0, *torch.zeros(2, self.width, dtype=torch.float64)
        for example in examples[::stride]:
            stored = self._stored(example.source)
            vectors = (from_bytes(stored) if self.layers else stored).double()
            count += len(vectors)
            total, squares = total + vectors.sum(dim=0), squares + vectors.square().sum(dim=0)
        variance = squares / count - (total / count).square()
        self.mean.copy_(total / count)
        self.scale.copy_(variance.clamp(min=1e-8).rsqrt())

    def settle_in(self, examples: Sequence[Example[Features]]) -> None:
        """Keep as many features on a GPU as it has room for, still one byte each."""
        if self.device.type != "cuda":
            return
        sources = list(dict.fromkeys(example.source for example in examples))
        room = _SHARE_FOR_FEATURES * self.device.free_memory()
        for start in range(0, len(sources), _DOCUMENTS_PER_UPLOAD):
            if room <= 0:
                break
            uploaded = self._uploaded(sources[start : start + _DOCUMENTS_PER_UPLOAD])
            room -= sum(each.nbytes for each in uploaded.values())
            self._on_gpu |= uploaded

    def _stored(self, features: Features) -> Tensor:
        """Return the bytes of the layers that are read, or else the windows' first tokens."""
        if self.layers:
            return torch.cat([torch.from_numpy(features.vectors[n]) for n in self.layers], dim=1)
        windows = 1 if self.variant.reading == Reading.FIRST_WINDOW else None
        return torch.from_numpy(features.first_tokens[:windows])

    def _uploaded(self, sources: Sequence[Features]) -> dict[Features, Tensor]:
        """Return what is stored of each, on the device, after one transfer at most."""
        stored: Sequence[Tensor] = [self._stored(each) for each in sources]
        if stored and self.device.type != "cpu":
            stored = torch.cat(list(stored)).to(self.device.type).split(list(map(len, stored)))
        return dict(zip(sources, stored, strict=True))

    def forward(self, examples: Sequence[Example[Features]]) -> Pass:
        sources = [example.source for example in examples]
        fresh = self._uploaded([each for each in sources if each not in self._on_gpu])
        documents = [fresh[each] if each in fresh else self._on_gpu[each] for each in sources]
        lengths = [len(each) - 1 if self.layers else len(each) for each in documents]
        mask = self._mask(lengths)
        vectors = self.mean.new_empty(*mask.shape, self.width)
        for row, stored, length in zip(vectors, documents, lengths, strict=True):
            words = row[:length].copy_(stored[:length])
            if self.layers:  # `from_bytes`, in place
                words.mul_(steps(stored[-1]))
            words.sub_(self.mean).mul_(self.scale)
            row[length:].zero_()
        attention = pad_sequence([torch.from_numpy(e.attention) for e in sources], batch_first=True)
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
        vectors = (_stacked(documents, mask) - self.mean) * self.scale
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
        rows = [each.attention for each in encoded if each.attention is not None]
        attention = pad_sequence(rows, batch_first=True) if rows else None
        output = self._head(examples, _stacked(documents, mask), mask)
        return Pass(output=output, mask=mask, attention=attention)

    def most_words(self) -> float:
        if self.device.type != "cuda":
            return super().most_words()
        weights = sum(each.numel() for each in self.parameters())
        free = self.device.free_memory() - _BYTES_PER_WEIGHT * weights
        return max(1, free / (_BYTES_PER_ACTIVATION * self.encoder.depth * self.encoder.width))

    def recompute_activations(self) -> bool:
        model = self.encoder.model
        if model.is_gradient_checkpointing or not model.supports_gradient_checkpointing:
            return False
        model.gradient_checkpointing_enable({"use_reentrant": False})
        return True

    def _by_word(self, source: Subwords, scores: Tensor) -> Tensor:
        return source.max_by_word(scores)

    def _by_position(self, source: Subwords, values: Tensor) -> Tensor:
        return values.new_zeros(len(source.ids)).scatter_reduce(
            0, source.subword_index, values[source.word_index], "amax", include_self=False
        )

    def _unread(self, source: Subwords) -> Marks:
        return source.unread
