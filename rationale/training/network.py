"""What every network does with its head: the loss, the predictions and the counterfactuals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction, Scores
from rationale.data.task import Probabilities, Task
from rationale.models.heads.head import Output, Targets, class_logits
from rationale.models.recipe import Recipe
from rationale.sana import counterfactuals, targets
from rationale.training.device import Device
from rationale.training.example import Example, Source
from rationale.training.predictions import prediction_of


@dataclass(frozen=True, kw_only=True)
class Pass:
    """One forward pass over a few examples."""

    output: Output
    mask: Tensor  # (documents, positions)
    attention: Tensor | None = None  # the encoder's, for FRESH: (documents, words or subwords)


class Network(nn.Module, Generic[Source]):
    """A head with whatever feeds it. A subclass says how examples become the head's vectors."""

    reads_words = True  # else its positions are subwords
    surprise_moments: Tensor  # the mean and deviation on the training split

    def __init__(self, recipe: Recipe, depth: int, width: int, device: Device, task: Task) -> None:
        super().__init__()
        self.variant = recipe.definition
        self.supervision, self.sana = recipe.supervision, recipe.sana
        self.device, self.task = device, task
        self.layers = recipe.layers(depth)
        self.width = width * max(1, len(self.layers))
        self.head = recipe.architecture.build(self.width, recipe.word_loss, task)
        if recipe.reads_surprise:
            self.register_buffer("surprise_moments", torch.tensor([0.0, 1.0]))

    def standardise_on(self, examples: Sequence[Example[Source]]) -> None:
        if found := [each.surprise for each in examples if each.surprise is not None]:
            surprise = np.concatenate(found)
            self.surprise_moments.copy_(torch.tensor([surprise.mean(), max(surprise.std(), 1e-6)]))

    def forward(self, examples: Sequence[Example[Source]]) -> Pass:
        raise NotImplementedError

    def settle_in(self, examples: Sequence[Example[Source]]) -> None:
        """Prepare to read these examples in every epoch."""

    def most_words(self) -> float:
        """Return how many words the device's free memory holds in a training pass, if known."""
        return math.inf

    def recompute_activations(self) -> bool:
        """Turn gradient checkpointing on, and return whether that changed anything."""
        return False

    def _by_word(self, source: Source, scores: Tensor) -> Tensor:
        return scores

    def _by_position(self, source: Source, values: Tensor) -> Tensor:
        return values

    def _unread(self, source: Source) -> Marks | None:
        return None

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

    def targets(self, examples: Sequence[Example[Source]]) -> Targets:
        labels = torch.tensor([example.document.label for example in examples], dtype=torch.float32)
        evidence, folds = None, None
        if any(example.fold >= 0 for example in examples):
            folds = torch.tensor([example.fold for example in examples], device=self.device.type)
        if folds is not None or self.variant.needs_evidence:
            evidence = self._padded(examples, [evidence_of(each.document) for each in examples])
        return Targets(labels=labels.to(self.device.type), evidence=evidence, folds=folds)

    def loss(self, examples: Sequence[Example[Source]], done: Pass) -> Tensor:
        wanted = self.targets(examples)
        loss = self.head.loss(done.output, done.mask, wanted)
        # The dev loss leaves the target out, since SANA moves it from one epoch to the next.
        if self.supervision is not None and self.training:
            assert done.output.attended is not None
            target = self._padded(examples, [self._target(example) for example in examples])
            attended = done.output.attended.for_classes(wanted.labels.long())
            error = counterfactuals.attention_loss(attended, target)
            loss = loss + self.supervision.attention_weight * error
        return loss

    def _target(self, example: Example[Source]) -> Scores:
        assert example.target is not None
        return example.target.current(self.sana)

    def shifts(
        self, examples: Sequence[Example[Source]], done: Pass, chosen: Sequence[Marks]
    ) -> list[Scores]:
        """Return how far the prediction moves when each chosen word loses its attention."""
        assert done.output.attended is not None
        marks = self._padded(examples, chosen).bool()
        shifts = counterfactuals.shifts(done.output.attended, self.head.classify, marks)
        # Of a word's subwords, the one with the largest shift stands for it.
        ups, downs = (self.word_values(examples, each) for each in (shifts, -shifts))
        return [np.where(up >= down, up, -down) for up, down in zip(ups, downs, strict=True)]

    def word_values(self, examples: Sequence[Example[Source]], values: Tensor) -> list[Scores]:
        """Return each document's (..., words), from (documents, ..., positions).

        All leave the device at once, since each transfer waits for a GPU.
        """
        rows = zip(examples, values.float().cpu(), strict=True)
        return [self._by_word(e.source, row)[..., : e.words].numpy().copy() for e, row in rows]

    def _traces(self, examples: Sequence[Example[Source]], done: Pass) -> list[dict[str, Scores]]:
        traces: list[dict[str, Scores]] = [{} for _ in examples]
        attended = done.output.attended
        if attended is None or not any(example.traced for example in examples):
            return traces
        chosen = [np.full(example.words, example.traced) for example in examples]
        shifts = self.shifts(examples, done, chosen)
        verdicts = class_logits(done.output.logits).argmax(dim=1)
        attention = self.word_values(examples, attended.for_classes(verdicts).attention)
        # Only the text's values are kept, and beside a query its votes do not add up.
        adds_up = self.reads_words and not self.task.has_query
        votes = self._words_if_any(examples, self.head.votes(attended) if adds_up else None)
        for row, (example, trace) in enumerate(zip(examples, traces, strict=True)):
            if not example.traced:
                continue
            shares = targets.normalised(attention[row])
            trace |= {targets.ATTENTION: shares, targets.SHIFT: shifts[row]}
            if (own := votes[row]) is not None:
                trace[targets.VOTE] = own
            if example.target is not None:
                trace[targets.TARGET] = example.target.first
                if self.sana is not None:
                    trace[targets.DECAYS] = example.target.decays.copy()
        return traces

    def predictions(self, examples: Sequence[Example[Source]], done: Pass) -> list[Prediction]:
        traces, logits = self._traces(examples, done), done.output.logits.cpu()
        scores = self._words_if_any(examples, done.output.scores)
        if self.variant.scores == "attention":
            assert done.attention is not None
            by_word = self.word_values(examples, done.attention)
            scores = [relative(torch.from_numpy(each)).numpy() for each in by_word]
        class_scores = self._words_if_any(examples, done.output.class_scores)
        return [
            prediction_of(
                example.document,
                self.task,
                _probabilities(logits[row]),
                scores[row],
                class_scores=class_scores[row],
                unread=self._unread(example.source),
                cut_off=example.cut_off,
                arrays=traces[row],
            )
            for row, example in enumerate(examples)
        ]

    def _words_if_any(
        self, examples: Sequence[Example[Source]], values: Tensor | None
    ) -> Sequence[Scores | None]:
        return [None] * len(examples) if values is None else self.word_values(examples, values)


def evidence_of(document: Document) -> Scores:
    """Return 1 or 0 for each word of the text and the query, and −1 where nobody annotated."""
    marks = [
        np.full(len(part), -1) if part.evidence is None else part.evidence
        for part in document.segments
    ]
    return np.concatenate(marks, dtype=np.float32)


def _probabilities(logits: Tensor) -> Probabilities:
    if logits.ndim == 1:
        return tuple(logits.softmax(dim=0).tolist())
    positive = logits.sigmoid().item()
    return 1 - positive, positive


def relative(attention: Tensor) -> Tensor:
    """Return attention as a share of the document's highest, which keeps its order."""
    return attention / attention.max().clamp(min=torch.finfo(attention.dtype).tiny)
