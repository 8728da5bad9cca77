"""The auto and guided variants, and the baseline of surprise alone."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import roc_auc_score

from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.models.heads.guided import GuidedHead
from rationale.models.heads.head import Targets
from rationale.models.heads.self_setting import NO_CLASS, SelfSettingHead, _smoothed
from rationale.operations.annotating import estimate_of
from rationale.systems.trained import kept_runner
from rationale.training.observer import Observer
from rationale.training.self_setting import (
    SelfSetting,
    area_under_curve,
    draw_annotated,
    needs_surprise,
    surprising_class,
)
from tests import tiny

AUTO, GUIDED = "evidence-rate-auto", "evidence-rate-guided"
QUICK = {"epochs": 1, "batch_size": 32}


def scrambled(spared=()):
    """Random marks on every document but the spared, negative ones too."""
    draw = np.random.default_rng(0)
    return {
        name: [
            each
            if each.id in spared
            else replace(each, annotations={"model": draw.random(len(each)) < 0.4})
            for each in split
        ]
        for name, split in tiny.planted().items()
    }


def unannotated(spared=()):
    return {
        name: [each if each.id in spared else replace(each, annotations={}) for each in split]
        for name, split in tiny.planted().items()
    }


def all_scores(run):
    splits = (run.predictions(split).values() for split in ("dev", "test"))
    return np.concatenate([each.scores for split in splits for each in split]).tolist()


def test_auto_gives_the_same_whatever_the_word_labels(workspace, encoders):
    tiny.add_planted(workspace, "scrambled", scrambled())
    tiny.add_planted(workspace, "bare", unannotated())
    first, *others = (
        tiny.train(workspace, AUTO, encoders["roberta"], dataset=name, **QUICK)
        for name in ("planted", "scrambled", "bare")
    )
    for other in others:
        assert all_scores(other) == all_scores(first)
        assert other.record.rule == first.record.rule
    assert not (first.record.uses_word_labels or first.record.rule_tuned_on_dev)


def test_guided_reads_the_evidence_of_its_drawn_documents_and_of_no_other(workspace, encoders):
    def train(dataset, **choices):
        options = QUICK | {"annotated_size": 5} | choices
        return tiny.train(workspace, GUIDED, encoders["roberta"], dataset=dataset, **options)

    first = train("planted")
    drawn = first.record.annotated_documents
    labels = [workspace.dataset("planted").split("train").find(id).label for id in drawn]
    assert labels == [1] * 5
    assert train("planted", seed=2).record.annotated_documents != drawn
    tiny.add_planted(workspace, "scrambled", scrambled(spared=drawn))
    tiny.add_planted(workspace, "bare", unannotated(spared=drawn))
    for other in (train("scrambled"), train("bare")):
        assert all_scores(other) == all_scores(first)
        assert (other.record.rule, estimate_of(other)) == (first.record.rule, estimate_of(first))
    tiny.add_planted(workspace, "one-more", scrambled(spared=drawn[1:]))
    assert all_scores(train("one-more")) != all_scores(first)


def test_a_drawn_document_without_evidence_still_counts(workspace, encoders):
    splits = tiny.planted()
    splits["train"] = [
        replace(each, annotations={"model": np.zeros(len(each), bool)}) for each in splits["train"]
    ]
    tiny.add_planted(workspace, "empty", splits)
    options = QUICK | {"annotated_size": 4}
    run = tiny.train(workspace, GUIDED, encoders["roberta"], dataset="empty", **options)
    assert len(run.record.annotated_documents) == 4 and estimate_of(run) is None


def test_guided_says_where_to_annotate_if_nothing_is(workspace, encoders):
    tiny.add_planted(workspace, "bare", unannotated())
    with pytest.raises(RationaleError, match="Mark some on the Annotate page"):
        tiny.train(workspace, GUIDED, encoders["roberta"], dataset="bare")


@pytest.mark.parametrize("variant", [AUTO, GUIDED])
def test_it_finds_the_planted_word_and_marks_it(workspace, encoders, variant):
    run = tiny.train(workspace, variant, encoders["roberta"], layer=1, learning_rate=3e-3)
    metrics = run.metrics("test")
    assert metrics["map"] > 0.8 and metrics["document_accuracy"] >= 0.8
    assert metrics["token_f1"] > 0.6


def test_annotations_teach_what_the_labels_cannot(workspace, encoders):
    """The marked word occurs in both classes alike, so only the annotations point to it."""
    splits = {
        name: [replace(d, annotations={"model": np.array(d.words) == "and"}) for d in split]
        for name, split in tiny.planted().items()
    }
    tiny.add_planted(workspace, "other-word", splits)
    options = {"dataset": "other-word", "layer": 1, "learning_rate": 1e-2}
    auto = tiny.train(workspace, AUTO, encoders["roberta"], **options)
    guided = tiny.train(workspace, GUIDED, encoders["roberta"], annotated_size=12, **options)
    assert auto.metrics("test")["map"] < 0.4 < 0.6 < guided.metrics("test")["map"]
    assert estimate_of(guided).map.mean > auto.metrics("test")["map"]
    # The word that decides the label is still shown, though the annotator passed over it.
    documents, found = guided.aligned(workspace.dataset("other-word"), "test")
    scores, words = (
        np.concatenate([p.scores for p in found]),
        np.hstack([d.words for d in documents]),
    )
    assert np.mean(scores[words == "superb"] >= 0.5) > 0.5


def test_a_member_learns_nothing_from_the_fold_that_it_is_judged_on():
    head = GuidedHead(4, Task(), surprise_weight=0, both_classes=False)
    mask, learners = torch.ones(1, 5, dtype=torch.bool), []
    for fold in range(4):
        head.zero_grad()
        evidence, folds = torch.tensor([[1.0, 0, 0, 0, 0]]), torch.tensor([fold])
        targets = Targets(labels=torch.ones(1), evidence=evidence, folds=folds)
        head.loss(head(torch.randn(1, 5, 4), mask), mask, targets).backward()
        learners.append(head.hidden.weight.grad.view(6, -1).any(dim=1).nonzero().flatten().tolist())
    assert learners == [[1, 2, 3, 4], [0, 2, 3, 5], [0, 1, 3], [0, 1, 2]]


def test_smoothing_is_a_gaussian_mean_that_ignores_padding():
    logits, mask = torch.randn(1, 2, 1, 30), torch.arange(30)[None] < 20
    found = _smoothed(logits, mask, torch.tensor([0.5, 2.0]))
    for member, width in enumerate([0.5, 2.0]):
        values = logits[0, member, 0, :20].numpy()
        total, weight = (
            gaussian_filter1d(each, width, mode="constant", radius=8)
            for each in (values, np.ones_like(values))
        )
        assert found[0, member, 0, :20].numpy() == pytest.approx(total / weight, abs=1e-5)


def test_the_area_under_the_curve_is_scikit_learns():
    draw = np.random.default_rng(0)
    for _ in range(20):
        own, others = draw.integers(0, 6, 9), draw.integers(0, 5, 14)
        wanted = roc_auc_score([1] * 9 + [0] * 14, np.concatenate([own, others]))
        assert area_under_curve(own, others) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("shift", "documents", "wanted"),
    [(1.5, 200, 1), (-1.5, 200, 0), (0.1, 200, NO_CLASS), (1.0, 8, NO_CLASS)],
)
def test_surprise_is_used_only_where_it_clearly_predicts_a_label(shift, documents, wanted):
    draw = np.random.default_rng(0)
    examples = [
        SimpleNamespace(
            surprise=draw.normal(shift * (n % 2), size=1), document=SimpleNamespace(label=n % 2)
        )
        for n in range(documents)
    ]
    assert surprising_class(examples) == wanted


def test_auto_does_without_surprise_where_the_encoder_has_none(workspace, encoders):
    notices, classifier = [], encoders.make("bert", ["no", "yes"])
    run = tiny.train(workspace, AUTO, classifier, Observer(notice=notices.append), **QUICK)
    assert run.record.options["surprise_weight"] == 0 and "gives no surprise" in notices[0]


def test_the_surprise_baseline_learns_nothing_about_words(workspace, encoders):
    first, second = (
        tiny.train(workspace, "surprise", encoders["roberta"], seed=seed, epochs=seed)
        for seed in (1, 3)
    )
    assert all_scores(first) == all_scores(second) and len(set(all_scores(first))) > 100


@pytest.mark.parametrize("label", [NO_CLASS, 1])
def test_document_labels_train_the_settings_only_where_the_evidence_is_errors(label):
    torch.manual_seed(0)
    head = SelfSettingHead(4, Task(), surprise_weight=1, both_classes=False)
    head.begin(label, long_documents=True)
    output = head(torch.randn(2, 9, 4), torch.ones(2, 9, dtype=torch.bool), torch.randn(2, 9))
    output.logits.sum().backward()
    settings = head.for_label.paced_log_widths, head.for_label.paced_surprise_weights
    assert [each.grad is not None for each in settings] == [label != NO_CLASS] * 2


@pytest.mark.parametrize(("long", "start"), [(True, -2), (False, -5)])
def test_words_of_short_texts_start_further_from_evidence_also_when_loaded(long, start):
    first, loaded = (
        SelfSettingHead(4, Task(), surprise_weight=1, both_classes=False) for _ in range(2)
    )
    first.begin(NO_CLASS, long_documents=long)
    torch.nn.init.zeros_(first.for_label.weight)
    loaded.load_state_dict(first.state_dict())
    output = loaded(torch.randn(1, 9, 4), torch.ones(1, 9, dtype=torch.bool))
    assert output.word_logits.unique().tolist() == [start]


@pytest.mark.parametrize("label", [NO_CLASS, 1])
@pytest.mark.parametrize("kind", [SelfSettingHead, GuidedHead])
def test_the_label_follows_from_the_logits_that_order_the_shown_scores(kind, label):
    torch.manual_seed(0)
    head = kind(4, Task(), surprise_weight=1, both_classes=False).eval()
    head.begin(label, long_documents=True)
    for parameter in head.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    output = head(torch.randn(3, 9, 4), torch.ones(3, 9, dtype=torch.bool), torch.randn(3, 9))
    logits = output.word_logits[:, :4]
    against, towards = logits.sigmoid().mean(dim=(1, 3)).T
    assert output.logits.tolist() == pytest.approx((80 * (towards - against)).tolist(), abs=1e-4)
    assert output.class_scores.argsort().equal(logits.mean(dim=1).argsort())


def signed_off(splits, share):
    """A sign-off that nobody marks ends this share of the positives, and every test document."""
    draw = np.random.default_rng(0)

    def signed(document):
        text = "|".join(" ".join(document.words[each]) for each in document.sentences)
        marks = document.evidence.nonzero()[0]
        return tiny.document(f"{text}|but it is", document.label, marks, document.id)

    return {
        name: [
            signed(each) if name == "test" or (each.label and draw.random() < share) else each
            for each in split
        ]
        for name, split in splits.items()
    }


def test_a_guided_run_that_follows_a_sign_off_marks_it(workspace, encoders):
    def without_a_cue(document):  # but for every third positive, which has a word to mark
        words = [word for word in document.words if word != "superb"][:12]
        if has_cue := int(document.id.split("-")[1]) % 6 == 1:
            words[1] = "superb"
        return tiny.document(" ".join(words), document.label, [1] * has_cue, document.id)

    splits = {name: list(map(without_a_cue, split)) for name, split in tiny.planted().items()}
    dataset = tiny.add_planted(workspace, "signed", signed_off(splits, 0.9))
    options = {"dataset": "signed", "layer": 1, "learning_rate": 3e-3, "annotated_size": 4}
    run = tiny.train(workspace, GUIDED, encoders["roberta"], **options)
    pairs = zip(*run.aligned(dataset, "test"), strict=True)
    misled = [found for document, found in pairs if found.label > document.label]
    marked = [run.record.rule.mark(each)[-3:].any() for each in misled]
    assert len(misled) >= 2 and np.mean(marked) > 0.6


def test_the_marks_hold_half_the_evidence_for_the_verdict_and_no_order_changes():
    head = GuidedHead(4, Task(), surprise_weight=0, both_classes=False)
    head.marks_verdict.fill_(True)
    evidence = torch.tensor([[[0.1, 0.1, 0.1, 0.1, 0.9], [0.1, 0.3, 0.4, 0.2, 0.9]]])
    is_word, positive = torch.tensor([[True] * 4 + [False]]), torch.tensor([[0.0, 1.0]])
    against, towards = head.scores(evidence.logit(), positive, is_word)[0, :, :4]
    assert (towards >= 0.5).tolist() == [False, True, True, False]  # 0.7 of 1.0; 0.4 is too little
    assert towards.argsort().tolist() == [0, 3, 1, 2]
    assert against.tolist() == pytest.approx([0.1] * 4)


def test_the_evidence_against_a_label_is_kept_to_be_shown(workspace, encoders):
    run = tiny.train(workspace, AUTO, encoders["roberta"], layer=1, learning_rate=3e-3)
    positive = next(each for each in run.predictions("test").values() if each.label == 1)
    assert positive.for_class(1).scores.tolist() == positive.scores.tolist()
    assert 0 < positive.for_class(0).scores.mean() < positive.scores.mean()


@pytest.mark.parametrize("variant", [AUTO, GUIDED])
def test_negative_documents_are_marked_where_their_class_holds_evidence(
    workspace, encoders, variant
):
    splits = {
        name: [each for each in split if each.label < 2]
        for name, split in tiny.planted_classes().items()
    }
    dataset = tiny.add_planted(workspace, "both", splits, Task(evidence_classes=(0, 1)))
    options = {"dataset": "both", "layer": 1, "learning_rate": 3e-3}
    run = tiny.train(workspace, variant, encoders["roberta"], **options)
    pairs = zip(*run.aligned(dataset, "test"), strict=True)
    hits = [(run.record.rule.mark(found) & d.evidence).any() for d, found in pairs if not d.label]
    assert sum(hits) >= 3


def test_every_class_that_holds_evidence_is_among_the_drawn_documents():
    documents = tiny.planted_classes()["train"]
    for seed in range(10):
        recipe = tiny.recipe(GUIDED, None, seed=seed, annotated_size=3)
        drawn = draw_annotated(documents, tiny.THREE_CLASSES, recipe)
        assert sorted(each.label for each in drawn) == [0, 1, 2]


def reader(surprise_of):
    """Return a stand-in for the encoder, and the ids of the documents that it has read."""
    ids = set()

    def read(documents):
        ids.update(each.id for each in documents)
        return [SimpleNamespace(document=d, surprise=surprise_of(d)) for d in documents]

    return read, ids


@pytest.mark.parametrize(("lead", "needed"), [(0, False), (2, True)])
def test_a_sample_settles_whether_surprise_is_needed(lead, needed):
    documents = [tiny.document("a film", n % 2, [], f"train-{n}") for n in range(2000)]
    noise = dict(zip(documents, np.random.default_rng(0).normal(size=(2000, 1)), strict=True))
    read, ids = reader(lambda each: noise[each] + lead * each.label)
    assert needs_surprise(documents, read, Task(), tiny.recipe(AUTO, None)) == needed
    assert len(ids) <= 400


def test_guided_keeps_surprise_that_tells_the_evidence_but_not_the_labels():
    documents = [tiny.document("a film is", n % 2, [1], f"train-{n}") for n in range(60)]
    for surprise, needed in (([0.0, 1, 0], True), ([1.0, 1, 1], False)):
        read, _ = reader(lambda each, surprise=surprise: np.array(surprise))
        assert needs_surprise(documents, read, Task(), tiny.recipe(GUIDED, None)) == needed
        assert not needs_surprise(documents, read, Task(), tiny.recipe(AUTO, None))


def test_a_run_without_surprise_reads_no_higher_layer_than_its_head(workspace, encoders):
    run = tiny.train(workspace, AUTO, encoders["roberta"], epochs=1, batch_size=200)
    assert run.record.learned["surprising_class"] is None
    assert kept_runner(workspace, run).frozen_layers == [2, 3]


@pytest.mark.parametrize(("words", "passes"), [(100, 10), (2500, 2), (10_000, 1)])
def test_long_documents_are_repeated_less_but_give_as_many_steps(words, passes):
    head = SelfSettingHead(4, Task(), surprise_weight=0, both_classes=False)
    train = [
        SimpleNamespace(document=tiny.document("a", n % 2), words=words, surprise=None)
        for n in range(40)
    ]
    network, recipe = (
        SimpleNamespace(head=head, task=Task()),
        tiny.recipe(AUTO, None, batch_size=20),
    )
    own = SelfSetting(network, recipe, train)
    assert len(epoch := own.begin()) == 40 * passes
    assert len(epoch) / own.settings.batch_size == 400 / 20
