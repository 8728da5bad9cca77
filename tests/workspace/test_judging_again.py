"""After a correction, only the corrected documents are judged again."""

import numpy as np
import pytest

from rationale.evaluation import metrics
from rationale.evaluation.curves import Curves
from rationale.evaluation.rules import AS_MANY, Rule
from rationale.workspace import current_metrics
from rationale.workspace.edits import correction
from tests import tiny


def correct(workspace, position):
    document = workspace.dataset("planted").split("dev")[position]
    marks = np.arange(len(document)) % 3 == 0
    workspace.corrections.add("planted", correction("dev", document, marks))
    return workspace.dataset("planted")


@pytest.mark.parametrize("reference", ["(union)", "(majority)"])
@pytest.mark.parametrize("rule", [None, Rule("top-k", 0.3), AS_MANY])
def test_the_result_is_that_of_judging_everything(workspace, reference, rule):
    workspace.corrections.choose_reference("planted", reference)
    before = tiny.train(workspace, "random", None)
    correct(workspace, 1)
    after = tiny.train(workspace, "random", None, seed=2)
    dataset = correct(workspace, 4)
    for run in (before, after):
        scored = run.aligned(dataset, "dev")
        expected = metrics.summarise(metrics.judge_all(*scored, rule or run.record.rule))
        assert run.evaluate(dataset, "dev", rule) == pytest.approx(expected)
        assert current_metrics.curves(run, dataset, "dev") == Curves.of(*scored)


def test_one_correction_has_one_document_judged(workspace, monkeypatch):
    run, judged, judge = tiny.train(workspace, "random", None), [], metrics.judge

    def counting(document, *rest):
        judged.append(document.id)
        return judge(document, *rest)

    monkeypatch.setattr(metrics, "judge", counting)
    assert run.evaluate(correct(workspace, 1), "dev") != run.metrics("dev")
    assert judged == ["dev-1"]
