"""Baselines that follow from a split's counts alone, so that every table can show them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rationale.evaluation.metrics import Metrics, Outcome, summarise

RANDOM_SHARE = 0.1


def every_positive_word(outcomes: Sequence[Outcome]) -> Metrics:
    """Mark every word of each document whose true label is positive."""
    return summarise(
        [
            replace(
                each,
                probability=None,
                probabilities=None,
                span_hits=None,
                marked=each.words * (each.label == 1),
                hits=each.evidence * (each.label == 1),
                average_precision=each.evidence / each.words if each.evidence else None,
            )
            for each in outcomes
            if each.evidence is not None
        ]
    )


def expected_random(outcomes: Sequence[Outcome]) -> Metrics:
    """What uniform scores give on average, when a tenth of the words is marked."""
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
