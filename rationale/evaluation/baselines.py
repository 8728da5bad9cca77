"""Baselines that follow from a split's counts alone, so that every table can show them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from rationale.data.task import Task
from rationale.evaluation.glossary import QUERY_PREFIX
from rationale.evaluation.metrics import Metrics, Outcome, summarise

RANDOM_SHARE = 0.1


def flagged_classes(task: Task) -> tuple[int, ...]:
    """Return the classes whose documents are there for their evidence. Of two, it is one."""
    return task.evidence_classes[-1:] if task.has_two_classes else task.evidence_classes


def every_word(outcomes: Sequence[Outcome], classes: Collection[int]) -> Metrics:
    """Return the metrics of marking every word of each document whose label is one of these."""

    def marking_all(each: Outcome, marks: bool) -> Outcome:
        blank = Outcome(id=each.id, label=each.label, words=each.words, evidence=each.evidence)
        blank = replace(blank, query=each.query and marking_all(each.query, marks))
        if each.evidence is None:
            return blank
        marked, hits = (each.words, each.evidence) if marks else (0, 0)
        rate = each.evidence / each.words if each.evidence else None
        return replace(blank, marked=marked, hits=hits, average_precision=rate)

    return summarise([marking_all(each, each.label in classes) for each in outcomes])


def most_frequent_class(outcomes: Sequence[Outcome], classes: int) -> Metrics:
    """Return the document metrics of always predicting the split's commonest label."""
    labels = Counter(sorted(each.label for each in outcomes if each.label is not None))
    if not labels:
        return {}
    commonest = max(labels, key=lambda label: (labels[label], label))
    always = tuple(float(label == commonest) for label in range(classes))
    found = summarise([replace(each, probabilities=always) for each in outcomes])
    return {name: value for name, value in found.items() if name.startswith("document")}


def expected_random(outcomes: Sequence[Outcome]) -> Metrics:
    """Return what uniform scores give on average, when a tenth of the words is marked."""
    of_query = _expected([each.query for each in outcomes if each.query])
    return _expected(outcomes) | {QUERY_PREFIX + name: value for name, value in of_query.items()}


def _expected(outcomes: Sequence[Outcome]) -> Metrics:
    annotated = [(each.words, each.evidence) for each in outcomes if each.evidence is not None]
    if not any(evidence for _, evidence in annotated):
        return {}
    rate = sum(evidence for _, evidence in annotated) / sum(words for words, _ in annotated)
    return {
        "map": float(np.mean([_expected_precision(n, r) for n, r in annotated if r])),
        "token_precision": rate,
        "token_recall": RANDOM_SHARE,
        "token_f1": 2 * rate * RANDOM_SHARE / (rate + RANDOM_SHARE),
        "token_accuracy": 1 - rate - RANDOM_SHARE + 2 * rate * RANDOM_SHARE,
    }


def _expected_precision(words: int, evidence: int) -> float:
    # An evidence word at rank i has (i − 1)(r − 1)/(n − 1) others above it, on average.
    ranks = np.arange(1, words + 1)
    return float(np.mean((1 + (ranks - 1) * (evidence - 1) / max(words - 1, 1)) / ranks))
