"""Attribute a model's predictions to words, by gradients or by hiding words."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.task import Task, predicted_class
from rationale.data.words import keeping
from rationale.models.encoders.reading import word_count
from rationale.models.encoders.relevance import Rules
from rationale.progress import Progress, silent
from rationale.systems.explainer_methods import EXPLAINERS, Attribution
from rationale.systems.system import System

_COPIES_AT_ONCE = 32
_LIME_KERNEL_WIDTH = 0.25  # on the cosine distance, as the LIME package has it for text

Rows = NDArray[np.float64]  # (classes explained, words of the text and then of the query)


@dataclass(frozen=True, kw_only=True)
class Gates:
    """A model on a few documents, as a function of a gate for each word: 1 open, 0 shut."""

    # For each document: (versions, words of the text and then of the query) -> (versions, classes)
    logits: Callable[[Sequence[Tensor]], list[Tensor]]
    at_once: int  # the versions that fit in memory together
    blanks: list[Prediction]  # for each document, what is known without reading it


@runtime_checkable
class Differentiable(Protocol):
    def batches(self, documents: Sequence[Document]) -> list[list[int]]:
        """Group the positions of documents that are best read together."""

    def gates(self, documents: Sequence[Document], towards_padding: bool) -> Gates:
        """Return the gated model. A gate of 0 replaces a word's embedding with padding, or zero."""


class Attributor:
    """Scores run from −1 to 1, as shares of the largest in the text and its query."""

    def __init__(
        self, model: System, task: Task, method: str, options: Attribution, positive: int = 1
    ) -> None:
        """`positive` is the model's own label for the dataset's class 1."""
        self.model, self._task, self._positive = model, task, positive
        self._method, self._options = method, options
        self.device = getattr(model, "device", None)
        # Of two classes, one's attributions are the other's negated.
        self._explained = [1] if task.has_two_classes else list(range(len(task.classes)))

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        model, method, found = self.model, EXPLAINERS[self._method], dict[int, Prediction]()
        batches = [[position] for position in range(len(documents))]
        if method.one_pass:  # the others fill a batch with copies of one text
            assert isinstance(model, Differentiable)
            batches = model.batches(documents)
        done, total = 0, sum(map(len, documents))
        for batch in batches:
            progress("Explaining", done, total)
            some = [documents[position] for position in batch]
            rows = self._by_gradients(some) if method.needs_gradients else [self._by_hiding(*some)]
            for position, (plain, own) in zip(batch, rows, strict=True):
                found[position] = self._scored(plain, own, len(documents[position]))
            done += sum(map(len, some))
        return [found[position] for position in range(len(documents))]

    @torch.enable_grad()
    def _by_gradients(self, documents: Sequence[Document]) -> list[tuple[Prediction, Rows]]:
        """Add up the gates' gradients on a path. At an open gate that is gradient × input.

        They are gradients of the log-odds: those of a probability vanish when the model is sure.
        """
        assert isinstance(self.model, Differentiable)
        integrated = self._method == "integrated-gradients"
        gates = self.model.gates(documents, towards_padding=integrated)
        rows = [np.zeros((len(self._explained), word_count(each))) for each in documents]
        path = _quadrature(self._options.steps) if integrated else torch.ones(2, 1)
        for points, weights in path.split(gates.at_once, dim=1):
            opened = [points[:, None].repeat(1, each.shape[1]).requires_grad_() for each in rows]
            with Rules() if self._method == "relevance" else nullcontext():
                logits = gates.logits(opened)
            for row, label in enumerate(self._explained):
                odds = _log_odds(torch.cat(logits).float(), label).sum()
                found = torch.autograd.grad(odds, opened, retain_graph=label != self._explained[-1])
                for own, gradients in zip(rows, found, strict=True):
                    own[row] += (weights @ gradients).numpy()
        return [
            (replace(blank, probabilities=tuple(_softmax(own)[-1].tolist())), row)
            for blank, own, row in zip(gates.blanks, logits, rows, strict=True)
        ]

    def _by_hiding(self, document: Document) -> tuple[Prediction, Rows]:
        from captum.attr import FeatureAblation

        units = torch.from_numpy(self._options.units(self._method, document))
        count = int(units[-1]) + 1
        plain, read = self._reader(document)
        assert plain.probabilities is not None
        whole = torch.tensor(plain.probabilities, dtype=torch.float64)
        seen = {(True,) * count: whole}

        def changes(kept: Tensor) -> Tensor:
            # (copies, units) -> (copies, classes); no copy is read twice, for any class
            keys = [tuple(each) for each in kept.bool().tolist()]
            if new := [key for key in dict.fromkeys(keys) if key not in seen]:
                seen.update(zip(new, read(torch.tensor(new)[:, units]), strict=True))
            change = torch.stack([seen[key] for key in keys]) - whole
            # Near 1 a probability has no digits left, but the other classes' have.
            top = int(whole.argmax())
            change[:, top] = 0
            change[:, top] = -change.sum(dim=1)
            return change

        method, settings = FeatureAblation(changes), {}
        if self._method != "occlusion" and count > 1:  # one unit's effect is exact already
            method = _sampling_method(self._method, changes)
            settings = {"n_samples": self._options.samples_for(count)}
        rows = []
        for label in self._explained:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(zlib.crc32(document.id.encode()))
                found = method.attribute(
                    torch.ones(1, count, dtype=torch.float64),
                    target=label,
                    perturbations_per_eval=_COPIES_AT_ONCE,
                    **settings,
                )
            rows.append(found[0, units].double().numpy())
        return plain, np.array(rows)

    def _reader(self, document: Document) -> tuple[Prediction, Callable[[Tensor], Tensor]]:
        """Return the whole text's prediction, and a function from kept words to probabilities."""
        model = self.model
        if self._method == "occlusion" and isinstance(model, Differentiable):
            gates = model.gates([document], towards_padding=True)

            @torch.no_grad()
            def padded(kept: Tensor) -> Tensor:
                parts = kept.float().split(gates.at_once)
                return _softmax(torch.cat([gates.logits([part])[0] for part in parts]))

            whole = padded(torch.ones(1, word_count(document)))[0]
            return replace(gates.blanks[0], probabilities=tuple(whole.tolist())), padded

        def deleted(kept: Tensor) -> Tensor:
            parts = (np.split(each, [len(document)]) for each in kept.numpy())
            copies = [document.with_segments(map(keeping, document.segments, by)) for by in parts]
            found = [each.probabilities for each in model.predict(copies)]
            return torch.tensor(found, dtype=torch.float64)

        return model.predict([document])[0], deleted

    def _scored(self, plain: Prediction, rows: Rows, words: int) -> Prediction:
        assert plain.probabilities is not None
        largest = np.abs(rows).max(axis=1, keepdims=True)
        shares = (rows / np.where(largest, largest, 1)).astype(np.float32)
        has_query = shares.shape[1] > words
        if self._task.has_two_classes:
            predicted = self._options.towards == "predicted"
            label = predicted_class(plain.probabilities) if predicted else self._positive
            shares = shares if label else -shares
        by_class = Prediction(
            id=plain.id,
            probabilities=plain.probabilities,
            class_scores=shares[:, :words],
            query_class_scores=shares[:, words:] if has_query else None,
            unread=plain.unread,
            subwords=plain.subwords,
        )
        if self._task.has_two_classes:
            return replace(by_class.for_class(0), class_scores=None, query_class_scores=None)
        return by_class.for_class(
            max(self._task.evidence_classes, key=plain.probabilities.__getitem__)
        )


def _quadrature(steps: int) -> Tensor:
    """Return Gauss-Legendre points on 0 to 1 and their weights, as in Captum. 1 itself is last."""
    points, weights = np.polynomial.legendre.leggauss(steps)
    return torch.tensor([[*(points + 1) / 2, 1], [*weights / 2, 0]]).float()


def _softmax(logits: Tensor) -> Tensor:
    return logits.detach().cpu().double().softmax(dim=1)


def _log_odds(logits: Tensor, label: int) -> Tensor:
    # (versions, classes) -> (versions,)
    others = torch.cat([logits[:, :label], logits[:, label + 1 :]], dim=1)
    return logits[:, label] - others.logsumexp(dim=1)


def _sampling_method(name: str, model: Callable[[Tensor], Tensor]) -> Any:
    """Return Captum's Kernel SHAP, or its LIME set up as Ribeiro et al. (2016) do for text."""
    from captum._utils.models.linear_model import SkLearnRidge
    from captum.attr import KernelShap, Lime

    def delete_some(whole: Tensor, **settings: Any) -> Tensor:
        units = whole.shape[1]
        return (torch.randperm(units) >= torch.randint(1, units + 1, ())).long()[None]

    def closeness(whole: Tensor, copy: Tensor, kept: Tensor, **settings: Any) -> Tensor:
        distance = 1 - kept.float().mean().sqrt()
        return (-((distance / _LIME_KERNEL_WIDTH) ** 2) / 2).exp()

    if name == "shap":
        return KernelShap(model)
    return Lime(model, SkLearnRidge(alpha=1), closeness, delete_some)
