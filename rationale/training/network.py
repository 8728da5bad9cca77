"""What every network does with its head: the loss, the predictions and the counterfactuals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rationale.data.document import Marks
from rationale.data.prediction import Prediction, Scores
from rationale.data.task import Task, two_classes
from rationale.models.heads.head import Output, Targets
from rationale.models.recipe import Recipe
from rationale.sana import counterfactuals, targets
from rationale.training.device import Device
from rationale.training.example import Example, Source


@dataclass(frozen=True, kw_only=True)
class Pass:
    """One forward pass over a few examples."""

    output: Output
    mask: Tensor  # (documents, positions)
    attention: Sequence[Tensor | None] = ()  # one value a word for each document, for FRESH


class Network(nn.Module, Generic[Source]):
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

    def _by_word(self, source: Source, scores: Tensor) -> Tensor:
        return scores

    def _by_position(self, source: Source, values: Tensor) -> Tensor:
        return values

    def _unread(self, source: Source) -> Marks:
        return np.zeros(0, bool)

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
        wanted = Targets(labels=labels.to(self.device.type), evidence=evidence)
        loss = self.head.loss(done.output, done.mask, wanted)
        # The dev loss leaves the target out, since SANA moves it from one epoch to the next.
        if self.supervision is not None and self.training:
            assert done.output.attended is not None
            target = self._padded(examples, [self._target(example) for example in examples])
            error = counterfactuals.attention_loss(done.output.attended, target)
            loss = loss + self.supervision.attention_weight * error
        return loss

    def _target(self, example: Example[Source]) -> Scores:
        assert example.target is not None
        first, decays = example.target.first, example.target.decays
        return first if self.sana is None else targets.after(first, decays, self.sana.decay)

    def shifts(
        self, examples: Sequence[Example[Source]], done: Pass, chosen: Sequence[Marks]
    ) -> list[Scores]:
        """For each chosen word, how the probability moves when it loses its attention."""
        assert done.output.attended is not None
        marks = self._padded(examples, chosen).bool()
        shifts = counterfactuals.shifts(done.output.attended, self.head.classify, marks)
        found = []
        for row, example in enumerate(examples):
            # Of a word's subwords, the one with the largest shift stands for it.
            up, down = (
                self._words(example, each[done.mask[row]]) for each in (shifts[row], -shifts[row])
            )
            found.append(np.where(up >= down, up, -down))
        return found

    def _words(self, example: Example[Source], values: Tensor) -> Scores:
        return self._by_word(example.source, values).float().cpu().numpy()

    def _traces(self, examples: Sequence[Example[Source]], done: Pass) -> list[dict[str, Scores]]:
        traces: list[dict[str, Scores]] = [{} for _ in examples]
        attended = done.output.attended
        if attended is None or not any(example.traced for example in examples):
            return traces
        chosen = [np.full(len(example.document), example.traced) for example in examples]
        shifts, votes = self.shifts(examples, done, chosen), self.head.votes(attended)
        for row, (example, trace) in enumerate(zip(examples, traces, strict=True)):
            if not example.traced:
                continue
            attention = self._words(example, attended.attention[row][done.mask[row]])
            trace |= {targets.ATTENTION: targets.normalised(attention), targets.SHIFT: shifts[row]}
            if votes is not None and self.reads_words:
                trace[targets.VOTE] = self._words(example, votes[row][done.mask[row]])
            if example.target is not None:
                trace[targets.TARGET] = example.target.first
                if self.sana is not None:
                    trace[targets.DECAYS] = example.target.decays.copy()
        return traces

    def predictions(self, examples: Sequence[Example[Source]], done: Pass) -> list[Prediction]:
        predictions = []
        for row, (example, trace) in enumerate(
            zip(examples, self._traces(examples, done), strict=True)
        ):
            scores, tail = None, (0, example.cut_off)
            if done.output.scores is not None:
                scores = self._words(example, done.output.scores[row][done.mask[row]])
            elif self.variant.scores == "attention":
                scores = relative(done.attention[row]).float().cpu().numpy()
            unread = np.arange(len(example.document) + example.cut_off) >= len(example.document)
            unread[self._unread(example.source).nonzero()] = True
            predictions.append(
                Prediction(
                    id=example.document.id,
                    probabilities=two_classes(done.output.logits[row].sigmoid().item()),
                    scores=None if scores is None else np.pad(scores, tail),
                    unread=unread if unread.any() else None,
                    arrays={name: np.pad(values, tail) for name, values in trace.items()},
                )
            )
        return predictions


def relative(attention: Tensor | None) -> Tensor:
    """Attention as a share of the document's highest, which keeps the order and reads well."""
    assert attention is not None
    return attention / attention.max().clamp(min=torch.finfo(attention.dtype).tiny)
