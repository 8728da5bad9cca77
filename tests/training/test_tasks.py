"""Several classes and a query, on planted tasks whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from rationale.models.variants import VARIANTS
from rationale.operations.text_scoring import Scorer
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace
from tests import tiny

RATE = {"layer": 1, "surprise_weight": 0}
GRU = {"units": 8, "vector_size": 16, "dropout": 0, "learning_rate": 0.02}
FINE_TUNED = {"mode": "finetune", "learning_rate": 2e-3}
FAMILIES = {
    "weighted": {"layer": 1},
    "compositional": {"layer": 1, "loss_k": 0.15},
    "evidence-rate": RATE,
    "supervised": RATE,
    "bert": {"layer": 1},
    "bigru": GRU,
    "fresh-topk": FINE_TUNED,
}


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    """One workspace for all these tests, so that each dataset is encoded once."""
    workspace = Workspace(tmp_path_factory.mktemp("tasks"))
    tiny.add_planted(workspace, "three", tiny.planted_classes(), tiny.THREE_CLASSES)
    tiny.add_planted(workspace, "query", tiny.planted_query(), tiny.WITH_QUERY)
    tiny.add_planted(workspace, "both", *tiny.planted_classes_and_query())
    return workspace


def learned(workspace, encoders, dataset, variant, **options):
    options = {"epochs": 12, "patience": 99, "learning_rate": 1e-2, **FAMILIES[variant], **options}
    run = tiny.train(workspace, variant, encoders["roberta"], dataset=dataset, **options)
    return list(zip(*run.aligned(workspace.dataset(dataset), "test"), strict=True))


@pytest.mark.parametrize("variant", FAMILIES)
def test_it_learns_three_classes_and_finds_each_ones_word(tasks, encoders, variant):
    found = learned(tasks, encoders, "three", variant)
    assert [prediction.label for _, prediction in found] == [each.label for each, _ in found]
    for label, word in enumerate(tiny.CLASS_WORDS):
        tops = [d.words[p.for_class(label).scores.argmax()] for d, p in found if d.label == label]
        assert tops.count(word) >= 3  # of four
    by_class = variant not in ("bert", "bigru", "fresh-topk")  # those attend once for all classes
    for document, prediction in found:
        assert (prediction.class_scores is not None) == by_class
        if by_class:
            assert (prediction.scores == prediction.class_scores[prediction.label]).all()
            assert prediction.class_scores[:, document.evidence].mean(1).argmax() == document.label


@pytest.mark.parametrize("variant", FAMILIES)
def test_it_learns_a_label_that_needs_both_the_query_and_the_text(tasks, encoders, variant):
    # At its default weight, the extremes loss settles on one of the two words for most seeds.
    options = {"extremes_weight": 0.1} if variant == "weighted" else {}
    found = learned(tasks, encoders, "query", variant, batch_size=16, **options)
    assert np.mean([prediction.label == each.label for each, prediction in found]) > 0.9
    for document, prediction in found:
        assert len(prediction.scores) == len(document)
        assert len(prediction.query_scores) == len(document.query_words)
        if variant == "supervised":  # it was told the query's evidence too
            assert prediction.query_scores.argmax() == document.query_evidence.argmax()


@pytest.mark.parametrize("variant", [name for name, each in VARIANTS.items() if each.head])
def test_every_variant_stores_classes_and_query_and_predicts_them_again(tasks, encoders, variant):
    run = tiny.train(tasks, variant, encoders["roberta"], dataset="both", max_words=7)
    document = tasks.dataset("both").split("dev")[1]
    stored, (typed,) = run.prediction("dev", document), Scorer(tasks).score([run], document)
    assert len(stored.probabilities) == 3 and sum(stored.probabilities) == pytest.approx(1)
    assert typed.probabilities == pytest.approx(stored.probabilities, abs=2e-3)
    assert stored.unread.tolist() == [n >= 7 for n in range(len(document))]
    assert all(len(values) == len(document) for values in stored.arrays.values())
    if VARIANTS[variant].scores != "none":
        assert typed.scores == pytest.approx(stored.scores, abs=2e-3)
        assert typed.query_scores == pytest.approx(stored.query_scores, abs=2e-3)
    other = replace(document, query_part=tiny.document("a long night"))
    assert Scorer(tasks).score([run], other)[0].probabilities != typed.probabilities


@pytest.mark.parametrize("mode", ["frozen", "finetune"])
def test_the_end_of_an_overlong_query_is_unread_and_the_reader_is_told(tasks, encoders, mode):
    run = tiny.train(tasks, "weighted", encoders["roberta"], dataset="both", mode=mode, epochs=1)
    document = replace(tiny.document("the film was"), query_part=tiny.document("the " * 60))
    (prediction,) = Scorer(tasks).score([run], document)
    unread = int((prediction.query_scores == 0).sum())
    assert 10 < unread < 20 and prediction.query_scores[:-unread].all()
    assert prediction.unread is None
    assert f"its last {unread} words are unread" in prediction.remarks[0]


@pytest.mark.parametrize("variant", ["supervised", "bigru-human", "mean"])
def test_it_says_which_training_documents_it_leaves_out(workspace, encoders, variant):
    splits, notices = tiny.planted(), []
    splits["train"][:5] = [replace(each, annotations={}) for each in splits["train"][:5]]
    tiny.add_planted(workspace, "partly", splits)
    choices = {"dataset": "partly", "epochs": 1}
    observer = Observer(notice=notices.append)
    run = tiny.train(workspace, variant, encoders["roberta"], observer, **choices)
    said = "leaves out 5 of the 32 training documents: 5 with no annotation" in " ".join(notices)
    assert said == VARIANTS[variant].uses_word_labels
    assert run.record.training_data.documents == (27 if said else 32)
