"""Analyse measures runs on the same documents, and counts no threshold where it was chosen."""

import numpy as np
import pytest

from rationale.analysis.analysed import Analysed
from rationale.evaluation.metrics import summarise
from rationale.evaluation.rules import Rule
from tests.reports.made_up import add_imported, add_run
from tests.ui.driver import open_page, text_of


def test_runs_are_measured_on_the_documents_that_all_of_them_scored(workspace):
    dataset = workspace.dataset("planted")
    whole, partial = add_run(workspace), add_imported(workspace, "Lucky", first=4)
    scored, shared = Analysed(dataset, "test", runs=(whole, partial)), dataset.split("test")[:4]
    assert list(scored.outcomes(whole)) == [each.id for each in shared]
    scores = np.concatenate([whole.prediction("test", each).scores for each in shared])
    assert np.array_equal(scored.marked(whole).marks, scores >= 0.7)
    assert len(scored.words.documents) == 4
    assert len(Analysed(dataset, "test", runs=(whole,)).outcomes(whole)) == 10
    app = open_page(f"analyse?dataset=planted&split=test&runs={whole.id},{partial.id}&tab=errors")
    assert "on the 4 documents that each of them scored" in text_of(app)


def test_a_threshold_that_dev_chose_marks_no_document_that_chose_it(workspace):
    dataset = workspace.dataset("planted")
    run = add_run(workspace, rule=Rule("threshold", 0.3), rule_tuned_on_dev=True)

    def token_f1(rule):
        scored = Analysed(dataset, "dev", rule, (run,))
        marks, evidence = scored.marked(run).marks, scored.words.evidence
        of_words = 2 * (marks & evidence).sum() / (marks.sum() + evidence.sum())
        assert summarise(list(scored.outcomes(run).values()))["token_f1"] == pytest.approx(of_words)
        return of_words

    assert token_f1(None) == pytest.approx(run.evaluate(dataset, "dev")["token_f1"])
    assert token_f1(None) != pytest.approx(token_f1(run.record.rule))
