"""Runs with given scores, for tests of what is shown."""

import numpy as np

from rationale.data.prediction import Prediction
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import Rule
from rationale.operations import storing
from rationale.training.result import Result
from rationale.workspace.spec import Random

REMARK = "This quote is not in the text: “<b>made up</b>”."


def stored(workspace, dataset, predict, spec=None, rule=None, only=None, **fields):
    """Return a run whose prediction for each dev document is `predict(document)`."""
    documents = [each for each in dataset.split("dev") if only is None or each.id in only]
    predictions = {"dev": list(map(predict, documents))}
    result = Result(predictions=predictions, costs=Costs(hardware="any"))
    spec, rule = spec or Random(seed=1), rule or Rule("threshold", 0.5)
    return storing.store(workspace, dataset, result, spec, rule, **fields)


def flat(document):
    return Prediction(id=document.id, scores=np.ones(len(document), np.float32))


def tied(workspace, dataset, seed=0):
    """Return a run with many equal scores, some on the sliders' steps, and unread words."""
    draw = np.random.default_rng(seed)

    def predict(document):
        scores = np.float32(draw.choice([0, 0.1, 0.29, 0.3, 0.437, 0.7, 0.9, 1], len(document)))
        chance = draw.random()
        return Prediction(
            id=document.id,
            probabilities=(1 - chance, chance),
            scores=scores,
            unread=np.arange(len(document)) > 40,
        )

    return stored(workspace, dataset, predict, Random(seed=seed))


def signed(workspace, dataset):
    """Return a run with signed scores by class, for text and query, and a remark."""
    draw, classes = np.random.default_rng(0), len(dataset.classes)

    def predict(document):
        chances = draw.dirichlet(np.ones(classes))
        rows, of_query = (
            np.float32(draw.uniform(-1, 1, (classes, len(part)))) for part in document.segments
        )
        label = max(dataset.task.evidence_classes, key=chances.__getitem__)
        return Prediction(
            id=document.id,
            probabilities=tuple(chances.tolist()),
            scores=rows[label],
            class_scores=rows,
            query_scores=of_query[label],
            query_class_scores=of_query,
            remarks=(REMARK,),
        )

    return stored(workspace, dataset, predict)
