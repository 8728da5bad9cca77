import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import rationale
from rationale.data.words import keeping
from rationale.operations import explaining
from tests import tiny
from tests.commands import command


@pytest.fixture
def marked(workspace):
    """A run that marks every other word, on a split whose first documents are all negative."""
    documents = sorted(tiny.planted()["dev"], key=lambda each: each.label)
    tiny.add_planted(workspace, "sorted", {"dev": documents})
    scores = [np.arange(len(each)) % 2 for each in documents]
    return rationale.add_scores(workspace, dataset="sorted", split="dev", scores=scores)


def test_a_sample_across_classes_is_judged_as_plain_fp32_does(
    workspace, encoders, marked, precision, monkeypatch
):
    folder, seen = encoders.make("bert", ("negative", "positive")), []
    measure = explaining.faithfulness.measure
    monkeypatch.setattr(
        explaining.faithfulness, "measure", lambda *given: seen.extend(given[1]) or measure(*given)
    )
    found = explaining.measure_faithfulness(workspace, marked, "dev", model=folder, sample=2)
    assert [each.label for each in seen] == [0, 1]
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer, drops = AutoTokenizer.from_pretrained(folder), []
    for document in seen:
        rest = keeping(document, np.arange(len(document)) % 2 == 0)
        with torch.no_grad():
            whole, without = (
                model(**tokenizer(each.text, return_tensors="pt")).logits[0].softmax(0)
                for each in (document, rest)
            )
        drops.append((whole - without)[whole.argmax()].item())
    assert found.figures.own_rule.comprehensiveness == pytest.approx(np.mean(drops), abs=1e-6)


def test_a_small_check_is_printed_and_leaves_a_fuller_one(workspace, encoders, marked):
    model = encoders.make("bert", ("negative", "positive"))
    for size in (3, 2):
        printed = command("faithfulness", marked.id, "--model", model, "--sample", size, "--json")
        assert printed["documents"] == size
    assert workspace.runs.faithfulness(marked, "dev").figures.documents == 3


def test_shipped_figures_cover_every_document_of_their_split(workspace):
    measured = [
        (found.figures.documents, len(run.outcomes(split)))
        for run in workspace.runs.of("eraser-movies")
        for split in run.record.fingerprints
        if (found := workspace.runs.faithfulness(run, split))
    ]
    assert measured and all(documents == whole for documents, whole in measured)
