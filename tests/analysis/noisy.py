"""A made-up dataset with spans of evidence, and imported runs that copy it more or less well."""

from datetime import UTC, datetime

import numpy as np

from rationale.analysis.analysed import Analysed
from rationale.data.prediction import Prediction
from rationale.data.task import two_classes
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import Rule
from rationale.reports.analysed import analysis
from rationale.workspace.run import write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Imported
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


def add(workspace, scores, name, probabilities=None, threshold=0.5, seed=0):
    dataset, chances = workspace.dataset("noisy"), probabilities or [None] * len(scores)
    rows = [np.asarray(own, np.float32) for own in scores] if scores else [None] * len(chances)
    predictions = [
        Prediction(id=id, scores=own, probabilities=two_classes(chance))
        for id, own, chance in zip(dataset.split("test").ids, rows, chances, strict=True)
    ]
    record = RunRecord(
        id=f"imported-{len(workspace.runs.of(dataset)):06d}",
        created=datetime.now(UTC),
        dataset=dataset.name,
        fingerprints={"test": dataset.fingerprints["test"]},
        spec=Imported(name=name, seed=seed),
        rule=Rule("threshold", threshold),
        has_word_scores=bool(scores),
        costs=Costs(hardware="a CPU"),
        versions={},
    )
    with workspace.runs.adding(record.id) as folder:
        write_run(folder, record, dataset, {"test": predictions})
    return workspace.runs.open(record.id)


def analysed(workspace, *runs, rule=None):
    return analysis(Analysed(workspace.dataset(runs[0].record.dataset), "test", rule, runs))
