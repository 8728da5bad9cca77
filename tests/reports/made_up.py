"""Runs with made-up scores and records, which need no model."""

from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np

from rationale.data.prediction import Prediction
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import Rule
from rationale.workspace.corrections import correction
from rationale.workspace.run import write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Imported, Trained

_NUMBERS = count(1)
_USUAL_MODEL = {"encoder": "FacebookAI/roberta-base", "mode": "frozen", "seed": 1}


def predict(document, classes, skill, draw):
    """Evidence words and the true class are raised by `skill` above uniform noise."""

    def scores(part):
        raised = 0 if part.evidence is None else skill * part.evidence
        return ((draw.random(len(part)) + raised) / (1 + skill)).astype(np.float32)

    chances = draw.random(classes) + skill * (np.arange(classes) == document.label)
    return Prediction(
        id=document.id,
        probabilities=tuple((chances / chances.sum()).tolist()),
        scores=scores(document),
        query_scores=document.query_part and scores(document.query_part),
    )


def add_run(
    workspace,
    variant="mean",
    *,
    dataset="planted",
    skill=0.5,
    first=None,
    without=(),
    spec=None,
    **fields,
):
    """`first` scores only so many documents. `without` names kinds of file to leave out.

    `fields` are those of the record, or of its spec.
    """
    opened, number = workspace.dataset(dataset), next(_NUMBERS)
    draw = np.random.default_rng([fields.get("seed", 1), round(100 * skill)])
    predictions = {
        split: [
            predict(each, len(opened.classes), skill, draw) for each in opened.split(split)[:first]
        ]
        for split in ("dev", "test")
    }
    of_model = {name: fields.pop(name) for name in Trained.model_fields.keys() & fields.keys()}
    usual = {
        "id": f"{variant}-{number:06d}",
        "created": datetime(2030, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
        "dataset": opened.name,
        "fingerprints": {split: opened.fingerprints[split] for split in predictions},
        "spec": spec or Trained(variant=variant, **_USUAL_MODEL | of_model),
        "rule": Rule("threshold", 0.7),
        "has_word_scores": True,
        "costs": Costs(hardware="a CPU"),
        "versions": {},
    }
    record = RunRecord(**usual | fields)
    with workspace.runs.adding(record.id) as folder:
        write_run(folder, record, opened, predictions)
        for path in (path for kind in without for path in folder.glob(f"{kind}-*")):
            path.unlink()
    return workspace.runs.open(record.id)


def add_seeds(workspace, variant="mean", **choices):
    return [add_run(workspace, variant, seed=seed, **choices) for seed in (1, 2, 3)]


def add_imported(workspace, name, **choices):
    spec = Imported(**{"name": name, "seed": 1} | choices)
    return add_run(workspace, "imported", spec=spec, name=name, **choices)


def correct(workspace, split="test", dataset="planted"):
    """Turn the evidence of one document over."""
    document = workspace.dataset(dataset).split(split)[1]
    workspace.corrections.add(dataset, correction(split, document, ~document.evidence))
    return workspace.dataset(dataset)
