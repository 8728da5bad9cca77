"""Comprehensiveness and sufficiency (DeYoung et al. 2020): does the model lean on these words?"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.data.task import Probabilities, predicted_class
from rationale.data.words import keeping
from rationale.evaluation.rules import Rule
from rationale.progress import Progress, silent

SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)

Model = Callable[[Sequence[Document]], Sequence[Probabilities]]


@dataclass(frozen=True, kw_only=True)
class Drop:
    """How far the predicted class's probability falls, as the mean over the documents."""

    comprehensiveness: float  # without the rationale: higher is better
    sufficiency: float  # with the rationale alone: lower is better


@dataclass(frozen=True, kw_only=True)
class Faithfulness:
    documents: int
    own_rule: Drop
    curve: list[Drop]  # at each of SHARES
    random_curve: list[Drop]

    @staticmethod
    def mean(curve: Sequence[Drop]) -> Drop:
        return Drop(
            comprehensiveness=fmean(each.comprehensiveness for each in curve),
            sufficiency=fmean(each.sufficiency for each in curve),
        )


def measure(
    model: Model,
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    rule: Rule,
    progress: Progress = silent,
) -> Faithfulness:
    """Run the model without and with each rationale alone. Any query is left whole."""
    drops: list[np.ndarray] = []
    for document, prediction in zip(documents, predictions, strict=True):
        progress("Removing words", len(drops), len(documents))
        # Its seed differs from the Random baseline's, which it may be measured beside.
        draw = np.random.default_rng([zlib.crc32(document.id.encode()), 0, 1])
        chance = Prediction(id=document.id, scores=draw.random(len(document), np.float32))
        tops = [Rule("top-k", k).mark(each) for each in (prediction, chance) for k in SHARES]
        drops.append(_drops(model, document, [rule.mark(prediction), *tops]))
    own, *rest = (
        Drop(comprehensiveness=a, sufficiency=b) for a, b in np.mean(drops, axis=0).tolist()
    )
    return Faithfulness(
        documents=len(documents),
        own_rule=own,
        curve=rest[: len(SHARES)],
        random_curve=rest[len(SHARES) :],
    )


def _drops(model: Model, document: Document, rationales: Sequence[Marks]) -> np.ndarray:
    parts = [keeping(document, kept) for marks in rationales for kept in (~marks, marks)]
    probabilities = np.array(model([document, *parts]))  # (texts, classes)
    whole, *others = probabilities[:, predicted_class(probabilities[0])]
    return np.reshape(whole - np.array(others), (-1, 2))
