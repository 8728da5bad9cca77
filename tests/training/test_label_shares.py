"""Training on labels that are far from even, and what it takes from the labels."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.models import presets
from rationale.systems import kinds
from rationale.training import loop
from rationale.training.batching import with_rare_classes_repeated
from rationale.training.observer import Observer
from rationale.training.self_setting import SelfSetting, suggested_preset
from tests import tiny


def examples(labels, words=10, surprise=lambda label: 0.0):
    noise = np.random.default_rng(0)
    return [
        SimpleNamespace(
            document=SimpleNamespace(label=label),
            words=words,
            surprise=noise.normal(surprise(label), size=1),
        )
        for label in labels
    ]


@pytest.mark.parametrize(
    ("counts", "wanted"),
    [((60, 40), (60, 40)), ((98, 2), (98, 50)), ((5, 95), (50, 95)), ((80, 7, 3), (80, 28, 30))],
)
def test_only_rare_classes_are_repeated_to_an_even_share(counts, wanted):
    labels = [label for label, count in enumerate(counts) for _ in range(count)]
    found = Counter(each.document.label for each in with_rare_classes_repeated(examples(labels)))
    assert found == dict(enumerate(wanted))


@pytest.mark.parametrize("variant", ["evidence-rate-auto", "evidence-rate-guided", "evidence-rate"])
def test_with_two_positives_in_a_hundred_it_predicts_both_classes_and_marks_words(
    workspace, encoders, variant
):
    splits = tiny.planted_classes(train=441)
    splits = {
        name: [
            replace(each, annotations={"model": each.evidence & bool(each.label)})
            for n, each in enumerate(split)
            if each.label == 0 or (each.label == 1 and (name != "train" or n < 9))
        ]
        for name, split in splits.items()
    }
    assert Counter(each.label for each in splits["train"]) == {0: 147, 1: 3}
    tiny.add_planted(workspace, "rare", splits)
    options = {"dataset": "rare", "layer": 1, "learning_rate": 5e-3, "batch_size": 16}
    run = tiny.train(workspace, variant, encoders["roberta"], **options)
    assert run.metrics("test")["document_accuracy"] >= 0.75  # half of test is positive
    assert sum(each.marked for each in run.outcomes("test") if each.label) > 0


def test_a_run_that_gives_one_verdict_for_all_says_so(workspace, encoders):
    options = {"learning_rate": 1e-9, "epochs": 1, "signed": False}  # it learns nothing
    run = tiny.train(workspace, "evidence-rate", encoders["roberta"], **options)
    assert run.metrics("dev").notices == ("It calls every dev document negative.",)


def test_auto_moves_the_line_between_the_classes_if_dev_got_one_verdict(
    workspace, encoders, monkeypatch
):
    finish = SelfSetting.finish

    def after_a_collapse(own, dev, notice):
        own.head.leaning[0] = 100
        assert {each.label for each in loop.predict(own.network, dev, 1000)} == {0}
        return finish(own, dev, notice)

    monkeypatch.setattr(SelfSetting, "finish", after_a_collapse)
    run = tiny.train(workspace, "evidence-rate-auto", encoders["roberta"], layer=1)
    assert {each.label for each in run.predictions("dev").values()} == {0, 1}
    assert run.metrics("dev")["token_recall"] > 0 and not run.record.notices


def test_a_training_split_of_one_class_is_refused(workspace, encoders):
    splits = tiny.planted()
    splits["train"] = [each for each in splits["train"] if each.label]
    tiny.add_planted(workspace, "one-sided", splits)
    with pytest.raises(RationaleError, match="is positive, so there is nothing to tell apart"):
        tiny.train(workspace, "weighted", encoders["roberta"], dataset="one-sided")


@pytest.mark.parametrize(
    ("words", "shift", "evidence_classes", "wanted"),
    [
        (300, 2.0, (1,), presets.ERRORS),
        (300, 0.0, (1,), presets.PHRASES),
        (300, 0.0, (0, 1), presets.PHRASES_BOTH),
        (20, 0.0, (1,), presets.WORDS),
    ],
)
def test_the_labels_suggest_a_preset(words, shift, evidence_classes, wanted):
    train = examples([0, 1] * 100, words, lambda label: shift * label)
    assert suggested_preset(train, Task(evidence_classes=evidence_classes)) == wanted


def test_evidence_rate_takes_the_suggested_preset_but_for_what_the_user_names(workspace, encoders):
    splits = {
        name: [tiny.document(f"{each.text} " * 30, n % 2, id=f"{name}-{n}") for n in range(4)]
        for name, (each, *_) in tiny.planted().items()
    }
    tiny.add_planted(workspace, "long", splits)
    notices = []

    def train(**options):
        observer, choices = Observer(notice=notices.append), {"dataset": "long", "epochs": 1}
        return tiny.train(
            workspace, "evidence-rate", encoders["roberta"], observer, **choices, **options
        )

    run = train(sharpness=5)
    chosen = [run.record.options[name] for name in ("surprise_weight", "smoothing", "sharpness")]
    assert chosen == [0, 2, 5] and "suggest the preset phrases" in notices[0]
    assert not [each for each in kinds.describe(run.record).details if "mooth" in each]
    assert train(preset="errors").record.options["surprise_weight"] == 2


@pytest.mark.parametrize(
    ("variant", "reads_train"), [("evidence-rate", False), ("supervised", True)]
)
def test_no_evidence_of_dev_chooses_a_threshold(workspace, encoders, variant, reads_train):
    splits = tiny.planted()
    for name in splits.keys() - {"train"} if reads_train else splits:
        splits[name] = [replace(d, annotations={"model": ~d.evidence}) for d in splits[name]]
    tiny.add_planted(workspace, "inverted", splits)
    first, second = (
        tiny.train(workspace, variant, encoders["roberta"], dataset=name, epochs=1).record
        for name in ("planted", "inverted")
    )
    assert first.rule == second.rule and first.rule.value != 0.5
    assert not first.rule_tuned_on_dev
