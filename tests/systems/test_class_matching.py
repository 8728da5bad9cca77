import pytest

import rationale
from rationale.actions.load import Apply, Load
from rationale.data.dataset import About
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.operations.text_scoring import Scorer
from rationale.systems.class_matching import Matching
from rationale.training.observer import Observer
from tests import tiny

SENTIMENT = ["NEGATIVE", "POSITIVE"]
INFERENCE = ["contradiction", "neutral", "entailment"]


@pytest.mark.parametrize(
    ("classes", "labels", "said", "found"),
    [
        (("negative", "positive"), SENTIMENT, {}, ["POSITIVE"]),
        (("positive", "negative"), SENTIMENT, {}, ["NEGATIVE"]),
        (("pos", "neg"), SENTIMENT, {}, ["NEGATIVE"]),
        (("positive", "other"), SENTIMENT, {}, ["NEGATIVE"]),
        (("0", "1"), ["LABEL_0", "LABEL_1"], {}, ["LABEL_1"]),
        (("happy", "unhappy"), SENTIMENT, {"positive": "negative"}, ["NEGATIVE"]),
        (("not neutral", "neutral"), INFERENCE, {}, ["neutral"]),
        (("other", "neutral"), INFERENCE, {"positive": "neutral"}, ["neutral"]),
        (("neg", "pos"), [*SENTIMENT, "NEUTRAL"], {}, SENTIMENT),
        (("Entailment", "neutral", "contradiction"), INFERENCE, {}, INFERENCE[::-1]),
        (
            ("yes", "neutral", "no"),
            INFERENCE,
            {"labels": {"yes": "entailment", "no": "contradiction"}},
            INFERENCE[::-1],
        ),
    ],
)
def test_labels_are_matched_by_name_or_as_told(classes, labels, said, found):
    assert Matching(**said).find(Task(classes=classes), labels, "it") == found


@pytest.mark.parametrize(
    ("classes", "labels", "said", "message", "option"),
    [
        (("happy", "unhappy"), SENTIMENT, {}, "which label of it means unhappy", "positive"),
        (("negative", "positive"), ["LABEL_0", "LABEL_1"], {}, "means positive", "positive"),
        (tuple("123"), ["LABEL_0", "LABEL_1", "LABEL_2"], {}, "means 1", "labels"),
        (("other", "neutral"), INFERENCE, {}, "means other", "labels"),
        (("clean", "hate"), ["hatefree", "abusive"], {}, "means hate", "positive"),
        (("a", "b", "c"), ["LABEL_0", "LABEL_1", "LABEL_2"], {}, "means a", "labels"),
        (("a", "b", "c"), INFERENCE, {"positive": "neutral"}, "is for two classes", "labels"),
        (("a", "b", "c"), INFERENCE, {"labels": {"a": "neutral", "b": "neutral"}}, "twice", None),
        (("a", "b"), SENTIMENT, {"labels": {"z": "POSITIVE"}}, "no class z", None),
    ],
)
def test_what_is_unclear_is_refused(classes, labels, said, message, option):
    with pytest.raises(RationaleError, match=message) as refusal:
        Matching(**said).find(Task(classes=classes), labels, "it")
    assert option in (None, refusal.value.option)


def test_a_classifier_is_not_turned_round_silently(workspace, encoders):
    tiny.add_planted(workspace, "moods", task=Task(classes=("happy", "unhappy")))
    named, unnamed = (encoders.make("bert", each) for each in (SENTIMENT, ("LABEL_0", "LABEL_1")))
    with pytest.raises(RationaleError, match="It has NEGATIVE, POSITIVE"):
        Load(source=named, dataset="moods").run(workspace, Observer())
    told = Load(source=named, dataset="moods", positive="NEGATIVE").run(workspace, Observer())
    plain = Load(source=named, dataset="planted").run(workspace, Observer())
    assert told.predictions("dev")["dev-0"].probability == pytest.approx(
        1 - plain.predictions("dev")["dev-0"].probability, abs=1e-6
    )
    with pytest.raises(RationaleError, match="It has LABEL_0, LABEL_1"):
        Load(source=unnamed, dataset="moods").run(workspace, Observer())
    with pytest.raises(RationaleError, match="It has negative, positive"):
        Apply(run_id=plain.id, dataset="moods").run(workspace, Observer())


def test_a_run_follows_the_names_of_another_datasets_classes(workspace, encoders):
    run = tiny.train(workspace, "bigru", encoders["roberta"], epochs=1)
    tiny.add_planted(workspace, "turned", task=Task(classes=("positive", "negative")))
    turned = Apply(run_id=run.id, dataset="turned").run(workspace, Observer())
    back = Apply(run_id=turned.id, dataset="planted").run(workspace, Observer())
    document = workspace.dataset("planted").split("dev")[0]
    own = run.prediction("dev", document).probability
    found = [each.prediction("dev", document) for each in (turned, back)]
    found += Scorer(workspace).score([turned], document)
    assert [each.probability for each in found] == pytest.approx([1 - own, own, 1 - own], abs=1e-5)
    # Its word scores speak for "positive", and the evidence of that dataset for "negative".
    assert [each.scores is None for each in found] == [True, False, True]
    assert turned.metrics("dev")["map"] is None
    explained = rationale.explain(workspace, turned.id, dataset="turned", steps=2, sample_size=1)
    assert explained.record.has_word_scores


@pytest.mark.parametrize(
    ("query", "labels", "said", "text_first"),
    [
        ("Claim", INFERENCE, None, True),
        ("Claim", INFERENCE, False, False),
        ("Premise", INFERENCE, None, False),
        ("Premise", ["LABEL_0", "LABEL_1"], None, False),
        ("Query", SENTIMENT, True, True),
        ("Query", INFERENCE, None, None),
        ("Claim", SENTIMENT, None, None),
    ],
)
def test_the_order_of_a_pair_is_settled_or_asked_for(query, labels, said, text_first):
    about, matching = About(title="", has_query=True, query_name=query), Matching(text_first=said)
    if text_first is None:
        with pytest.raises(RationaleError, match="which it reads first"):
            matching.reads_text_first(about, labels, "it")
    else:
        assert matching.reads_text_first(about, labels, "it") is text_first
