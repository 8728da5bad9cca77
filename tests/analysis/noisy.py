"""A made-up dataset with spans of evidence, and imported runs that copy it more or less well."""

import warnings

import numpy as np

import rationale
from rationale.analysis.analysed import Analysed
from rationale.reports.analysed import analysis
from tests import tiny

VOCABULARY = [f"word{number}" for number in range(400)] + ["the", "of", ",", "."] * 20


def documents(draw, count=60, length=60):
    """Every second document has three spans of evidence, of one to five words."""
    made = []
    for number in range(count):
        starts = draw.choice(range(0, length, 10), 3 * (number % 2), replace=False)
        evidence = [start + n for start in starts for n in range(draw.integers(1, 6))]
        text = " ".join(draw.choice(VOCABULARY, length))
        made.append(tiny.document(text, number % 2, evidence, f"test-{number}"))
    return made


def blurred(draw, truth, noise=0.25):
    """Return the evidence with normal noise, which differs in size between documents."""
    spreads = noise * draw.uniform(0.5, 1.5, len(truth))
    return [
        draw.normal(d.evidence, size).clip(0, 1) for d, size in zip(truth, spreads, strict=True)
    ]


def add(workspace, scores, name, dataset="noisy", **options):
    with warnings.catch_warnings(action="ignore"):
        return rationale.add_scores(
            workspace,
            dataset=dataset,
            split="test",
            scores=[np.asarray(each, float).tolist() for each in scores],
            name=name,
            **{"threshold": 0.5} | options,
        )


def analysed(workspace, *runs, rule=None):
    return analysis(Analysed(workspace.dataset(runs[0].record.dataset), "test", rule, runs))
