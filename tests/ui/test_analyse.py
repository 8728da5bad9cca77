from dataclasses import replace

import numpy as np
import pytest

from rationale.data.prediction import Prediction
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import Rule
from rationale.operations import storing
from rationale.training.result import Result
from rationale.workspace.spec import Imported
from tests import tiny
from tests.ui.driver import control, open_page, query_of, run, text_of

WAYS = ("words", "scores", "slices", "error-types")
VIEWS = ("documents", "head-to-head", *(f"errors&by={way}" for way in WAYS))


def add_run(workspace, dataset, marks, name="Mistral", seed=0):
    """Store a run that marks the words for which `marks` holds, in the text and the query."""

    def scores(document):
        return document and np.array(list(map(marks, document.words)), np.float32)

    chances = (1.0, *[0.0] * (len(dataset.classes) - 1))
    predictions = [
        Prediction(
            id=each.id,
            probabilities=chances,
            scores=scores(each),
            query_scores=scores(each.query_part),
        )
        for each in dataset.split("dev")
    ]
    result = Result(predictions={"dev": predictions}, costs=Costs(hardware="none"))
    spec = Imported(name=name, seed=seed)
    return storing.store(workspace, dataset, result, spec, Rule("threshold", 0.5), name=name).id


def test_runs_with_one_name_are_told_apart_in_every_list(workspace):
    dataset = workspace.dataset("planted")
    right = add_run(workspace, dataset, lambda word: word == "superb")
    wrong = add_run(workspace, dataset, lambda word: word == "film")
    app = open_page(f"analyse?dataset=planted&runs={right},{wrong}&tab=head-to-head")
    assert len(set(control(app, "Runs").options)) == 2
    assert len(set(control(app, "First run").options)) == 2
    assert "ahead on 5 of 5" in text_of(app)
    app = run(control(app, "First run").set_value(wrong))
    assert "ahead on 0 of 5" in text_of(app) and query_of(app)["first"] == wrong


def test_head_to_head_tells_runs_from_systems(workspace):
    dataset = workspace.dataset("planted")
    good, bad = (
        [add_run(workspace, dataset, word.__eq__, word, seed) for seed in (1, 2)]
        for word in ("superb", "film")
    )

    def said(*ids):
        return text_of(open_page(f"analyse?dataset=planted&runs={','.join(ids)}&tab=head-to-head"))

    # Five documents with evidence cannot prove even the widest lead.
    of_two_systems, of_one = said(good[0], bad[0]), said(*good)
    assert "As two runs, chance could explain it" in of_two_systems
    assert "As systems, not significant" in of_two_systems
    assert "seeds of one system" in of_one and "95% interval" not in of_one


def test_without_evidence_runs_are_still_set_against_each_other(workspace):
    bare = [replace(each, annotations={}) for each in tiny.planted()["dev"]]
    dataset = tiny.add_planted(workspace, "bare", {"dev": bare})
    ids = [add_run(workspace, dataset, word.__eq__, word) for word in ("superb", "film")]
    link = f"analyse?dataset=bare&runs={','.join(ids)}"
    assert control(open_page(link), "Find").options == ["The two runs disagree most"]
    for view in VIEWS[1:]:
        assert "Nobody has marked evidence" in text_of(open_page(f"{link}&tab={view}"))
    assert "Each cell counts documents" in text_of(open_page(f"{link}&tab=errors"))
    assert "F1 between the words" in text_of(open_page(f"{link}&tab=agreement"))


@pytest.mark.parametrize("part", ["text", "query"])
def test_the_words_of_the_query_are_judged_apart(workspace, part):
    dataset = workspace.dataset("sample-claims")
    id = add_run(workspace, dataset, lambda word: False)
    documents = [each.query_part if part == "query" else each for each in dataset.split("dev")]
    evidence = sum(each.evidence.sum() for each in documents)
    link = f"analyse?dataset=sample-claims&runs={id}&part={part}"
    assert evidence and f"not marked** ({evidence} words)" in text_of(
        open_page(f"{link}&tab=errors&by=words")
    )
    for view in (*VIEWS, "errors&by=classes", "agreement"):
        assert not open_page(f"{link}&tab={view}").error


def test_a_link_with_an_outdated_pick_opens_without_it(workspace):
    link = "analyse?dataset=sample-essays&runs=sample-essays-mean-s1"
    for view, pick in (("words", "misses:unheard-of"), ("scores", "x:9:99"), ("slices", "x:y")):
        assert "read it in place" not in text_of(
            open_page(f"{link}&tab=errors&by={view}&pick={pick}")
        )
