"""A head with its source of vectors: cached features, or an encoder that learns with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.models.heads.head import Output, Targets
from rationale.models.reading import Reading
from rationale.models.recipe import Recipe
from rationale.models.subwords import Subwords
from rationale.training.cache import Features, Values
from rationale.training.device import Device

if TYPE_CHECKING:
    from rationale.models.encoder import Encoder

Source = TypeVar("Source", Features, Subwords)

_DOCUMENTS_TO_STANDARDISE = 256


@dataclass(frozen=True)
class Example(Generic[Source]):
    document: Document
    source: Source
    surprise: Values | None = None  # one a word, for the variants that read it


@dataclass(frozen=True, kw_only=True)
class Pass:
    """One forward pass over a few examples."""

    output: Output
    mask: Tensor  # (documents, positions)
    attention: Sequence[Tensor | None]  # one value a word for each document, for FRESH


class System(nn.Module, Generic[Source]):
    surprise_moments: Tensor  # the mean and deviation on the training split

    def __init__(self, recipe: Recipe, depth: int, width: int, device: Device) -> None:
        super().__init__()
        self.variant = recipe.definition
        self.device = device
        self.layers = recipe.layers(depth)
        self.width = width * max(1, len(self.layers))
        self.head = recipe.architecture.build(self.width, recipe.word_loss)
        if recipe.reads_surprise:
            self.register_buffer("surprise_moments", torch.tensor([0.0, 1.0]))

    def standardise_on(self, examples: Sequence[Example[Source]]) -> None:
        if found := [each.surprise for each in examples if each.surprise is not None]:
            surprise = np.concatenate(found)
            self.surprise_moments.copy_(torch.tensor([surprise.mean(), max(surprise.std(), 1e-6)]))

    def forward(self, examples: Sequence[Example[Source]]) -> Pass:
        raise NotImplementedError

    def _by_word(self, source: Source, scores: Tensor) -> Tensor:
        raise NotImplementedError

    def _by_position(self, source: Source, values: Tensor) -> Tensor:
        raise NotImplementedError

    def _unread(self, source: Source) -> Marks:
        raise NotImplementedError

    def _mask(self, lengths: Sequence[int]) -> Tensor:
        return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(self.device.type)

    def _padded(self, examples: Sequence[Example[Source]], by_word: Sequence[object]) -> Tensor:
        rows = [
            self._by_position(example.source, torch.tensor(values).float())
            for example, values in zip(examples, by_word, strict=True)
        ]
        return pad_sequence(rows, batch_first=True).to(self.device.type)

    def _head(self, examples: Sequence[Example[Source]], vectors: Tensor, mask: Tensor) -> Output:
        further = {}
        if examples[0].surprise is not None:
            mean, deviation = self.surprise_moments
            surprise = self._padded(examples, [example.surprise for example in examples])
            further["surprise"] = (surprise - mean) / deviation
        output: Output = self.head(vectors, mask, **further)
        return output

    def loss(self, examples: Sequence[Example[Source]], done: Pass) -> Tensor:
        labels = torch.tensor([example.document.label for example in examples], dtype=torch.float32)
        evidence = None
        if self.variant.uses_word_labels:
            evidence = self._padded(examples, [each.document.evidence for each in examples])
        targets = Targets(labels=labels.to(self.device.type), evidence=evidence)
        return self.head.loss(done.output, done.mask, targets)

    def predictions(self, examples: Sequence[Example[Source]], done: Pass) -> list[Prediction]:
        predictions = []
        for row, example in enumerate(examples):
            scores = None
            if done.output.scores is not None:
                scores = self._by_word(example.source, done.output.scores[row][done.mask[row]])
            elif self.variant.scores == "attention":
                scores = relative(done.attention[row])
            unread = self._unread(example.source)
            predictions.append(
                Prediction(
                    id=example.document.id,
                    probability=done.output.logits[row].sigmoid().item(),
                    scores=None if scores is None else scores.float().cpu().numpy(),
                    unread=unread if unread.any() else None,
                )
            )
        return predictions


def relative(attention: Tensor | None) -> Tensor:
    """Attention as a share of the document's highest, which keeps the order and reads well."""
    assert attention is not None
    return attention / attention.max().clamp(min=torch.finfo(attention.dtype).tiny)


class FrozenSystem(System[Features]):
    """The head reads word features, standardised on the training split."""

    mean: Tensor
    scale: Tensor

    def __init__(self, recipe: Recipe, depth: int, width: int, device: Device) -> None:
        super().__init__(recipe, depth, width, device)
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
            return [torch.from_numpy(features.vectors[layer]) for layer in self.layers]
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

    def _by_word(self, source: Features, scores: Tensor) -> Tensor:
        return scores

    def _by_position(self, source: Features, values: Tensor) -> Tensor:
        return values

    def _unread(self, source: Features) -> Marks:
        truncates = self.variant.reading == Reading.FIRST_WINDOW
        return source.past_first_window if truncates else np.zeros(0, bool)


class FinetunedSystem(System[Subwords]):
    """The head reads subwords, and a word takes the highest score among its own."""

    def __init__(self, recipe: Recipe, encoder: "Encoder", device: Device) -> None:
        super().__init__(recipe, encoder.depth, encoder.width, device)
        self.encoder = encoder

    def forward(self, examples: Sequence[Example[Subwords]]) -> Pass:
        sources = [example.source for example in examples]
        with self.device.autocast():
            encoded = self.encoder(sources, self.layers, summary=not self.layers)
        documents = [
            torch.cat(list(each.vectors.values()), dim=1) if self.layers else each.first_tokens
            for each in encoded
        ]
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
        subwords = sum(window.keep.stop - window.keep.start for window in source.windows)
        return values.new_zeros(subwords).scatter_reduce(
            0, source.subword_index, values[source.word_index], "amax", include_self=False
        )

    def _unread(self, source: Subwords) -> Marks:
        return source.unread
