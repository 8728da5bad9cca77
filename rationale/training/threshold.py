"""Choose a run's threshold on training documents, so that dev and test can still judge it."""

from collections.abc import Sequence

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.sampling import shuffle_key
from rationale.data.task import Task
from rationale.evaluation.curves import Curves
from rationale.evaluation.rules import Rule
from rationale.training.batching import Examples

MARKED_SHARE = 0.1  # the evidence rate that the thesis reasons with (§3.4)
_DOCUMENTS = 100
_LOWEST, _HIGHEST = 0.01, 0.99  # the sliders move in hundredths


def for_threshold(train: Examples, task: Task, *, every_class: bool = False) -> Examples:
    """Return a fixed sample of the training documents that should hold evidence."""
    holding = [each for each in train if each.document.label in task.evidence_classes]
    chosen = train if every_class else holding or train
    return sorted(chosen, key=lambda each: shuffle_key(each.document.id))[:_DOCUMENTS]


def marking_a_tenth(predictions: Sequence[Prediction]) -> Rule:
    scores = np.concatenate([each.scores for each in predictions if each.scores is not None])
    found = round(float(np.quantile(scores, 1 - MARKED_SHARE)), 2)
    return Rule("threshold", min(max(found, _LOWEST), _HIGHEST))


def fitted(
    documents: Sequence[Document], predictions: Sequence[Prediction], *, by_evidence: bool
) -> Rule:
    """Return the threshold with the best token F1, or without evidence one that marks a tenth."""
    curves = Curves.of(documents, predictions) if by_evidence else None
    return curves.best_threshold() if curves and curves.evidence else marking_a_tenth(predictions)
