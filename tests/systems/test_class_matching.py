import pytest

from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.jobs.requests import Apply, Load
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
        (("other", "neutral"), INFERENCE, {}, ["neutral"]),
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
    matching = Matching(**said)
    assert matching.find(Task(classes=classes), labels, "it") == found
    assert not matching.assumed


@pytest.mark.parametrize(
    ("classes", "labels", "said", "message"),
    [
        (("happy", "unhappy"), SENTIMENT, {}, "which label of it means unhappy, with --positive"),
        (("clean", "hate"), ["hatefree", "abusive"], {}, "means hate"),
        (("a", "b", "c"), ["LABEL_0", "LABEL_1", "LABEL_2"], {}, '--label "a=LABEL"'),
        (("a", "b", "c"), INFERENCE, {"positive": "neutral"}, "is for two classes"),
        (("a", "b", "c"), INFERENCE, {"labels": {"a": "neutral", "b": "neutral"}}, "given twice"),
        (("a", "b"), SENTIMENT, {"labels": {"z": "POSITIVE"}}, "no class z"),
    ],
)
def test_what_is_unclear_is_refused(classes, labels, said, message):
    with pytest.raises(RationaleError, match=message):
        Matching(**said).find(Task(classes=classes), labels, "it")


def test_a_classifier_is_not_turned_round_silently(workspace, encoders):
    tiny.add_planted(workspace, "moods", task=Task(classes=("happy", "unhappy")))
    named, unnamed = (encoders.make("bert", each) for each in (SENTIMENT, ("LABEL_0", "LABEL_1")))
    with pytest.raises(RationaleError, match="It has NEGATIVE, POSITIVE"):
        Load(named, "moods").perform(workspace, Observer())
    told = Load(named, "moods", positive="NEGATIVE").perform(workspace, Observer())
    plain = Load(named, "planted").perform(workspace, Observer())
    assert told.predictions("dev")["dev-0"].probability == pytest.approx(
        1 - plain.predictions("dev")["dev-0"].probability, abs=1e-6
    )
    (notice,) = Load(unnamed, "moods").perform(workspace, Observer()).record.notices
    assert '"LABEL_1" was taken to mean "unhappy"' in notice


def test_a_run_follows_the_names_of_another_datasets_classes(workspace, encoders):
    run = tiny.train(workspace, "bigru", encoders["roberta"], epochs=1)
    tiny.add_planted(workspace, "turned", task=Task(classes=("positive", "negative")))
    turned = Apply(run.id, "turned").perform(workspace, Observer())
    back = Apply(turned.id, "planted").perform(workspace, Observer())
    document = workspace.dataset("planted").split("dev")[0]
    own = run.prediction("dev", document).probability
    found = [each.prediction("dev", document) for each in (turned, back)]
    found += Scorer(workspace).score([turned], document)
    assert [each.probability for each in found] == pytest.approx([1 - own, own, 1 - own], abs=1e-5)
    assert 'speak for "positive"' in turned.record.notices[0]
