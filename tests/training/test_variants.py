"""What every variant must do. A new one is tested as soon as it is in the registry."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import rationale
from rationale.data.corpora import CORPORA
from rationale.errors import RationaleError
from rationale.models.settings import MODES
from rationale.models.variants import RANKED, SOFT_ATTENTION, VARIANTS
from rationale.operations import applying
from rationale.operations.text_scoring import Scorer
from rationale.training.weights import read_weights
from rationale.workspace.workspace import Workspace
from tests import tiny

LEARNERS = [name for name, variant in VARIANTS.items() if variant.head]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """One workspace for all these tests, so that each text is encoded once."""
    workspace = Workspace(tmp_path_factory.mktemp("variants"))
    splits, draw = tiny.planted(), np.random.default_rng(0)
    tiny.add_planted(workspace, "planted", splits)
    splits["train"] = [
        replace(each, annotations={"model": draw.permutation(each.evidence)})
        for each in splits["train"]
    ]
    tiny.add_planted(workspace, "shuffled", splits)
    return workspace


@pytest.fixture(scope="module")
def trained(workspace, encoders):
    """Gives a variant's run after one epoch, and trains it only the first time."""

    @cache
    def train(variant, mode, dataset):
        encoder = encoders.for_variant(variant)
        return tiny.train(workspace, variant, encoder, dataset=dataset, mode=mode, epochs=1)

    return train


def assert_same(first, second):
    assert first.probability == pytest.approx(second.probability, abs=2e-3)
    assert (first.scores is None) == (second.scores is None)
    if first.scores is not None:
        assert first.scores == pytest.approx(second.scores, abs=2e-3)


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_one_sentence_explains_it(variant):
    assert variant.description.endswith(".") and ". " not in variant.description


def test_no_model_code_knows_a_datasets_name():
    package = Path(rationale.__file__).parent
    files = [
        each for part in ("models", "training", "sana") for each in package.glob(f"{part}/**/*.py")
    ]
    source = "".join(each.read_text(encoding="utf-8") for each in files)
    assert files and not [name for name in CORPORA if f'"{name}"' in source]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_it_trains_saves_loads_and_predicts_the_same(workspace, trained, variant, mode):
    run = trained(variant, mode, "planted")
    again = applying.apply(workspace, run, "planted")
    documents, predictions = run.aligned(workspace.dataset("planted"), "test")
    assert len(documents) == 10
    for document, prediction in zip(documents, predictions, strict=True):
        assert (prediction.scores is None) == (VARIANTS[variant].scores == "none")
        assert (
            prediction.scores is None or ((prediction.scores >= 0) & (prediction.scores <= 1)).all()
        )
        assert_same(prediction, again.prediction("test", document))
        assert_same(prediction, *Scorer(workspace).score([run], document))  # alone, so unpadded


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("variant", LEARNERS)
def test_word_labels_reach_only_the_supervised_variants(workspace, trained, variant, mode):
    runs = [trained(variant, mode, dataset) for dataset in ("planted", "shuffled")]
    first, second = (read_weights(workspace.runs.weights(run)) for run in runs)
    identical = all(first[name].equal(second[name]) for name in first)
    assert identical != VARIANTS[variant].uses_word_labels
    supervised = ("supervised", "bigru-human", "evidence-rate-guided")
    assert runs[0].record.uses_word_labels == (variant in supervised)


@pytest.mark.parametrize(
    ("variant", "mode", "options"),
    [
        ("compositional", "frozen", {"loss_k": 0.05}),
        ("ranked", "frozen", {"loss_k": 0.05}),
        # A tiny encoder that learns spreads the label over all words, unless it is told which.
        ("supervised", "finetune", {"surprise_weight": 0}),
        ("evidence-rate", "frozen", {"surprise_weight": 0}),
    ],
)
def test_it_finds_the_planted_word(workspace, encoders, variant, mode, options):
    settings = {"epochs": 15, "patience": 15, "learning_rate": 3e-3, "layer": 1, **options}
    metrics = tiny.train(workspace, variant, encoders["roberta"], mode=mode, **settings).metrics(
        "test"
    )
    assert metrics["map"] > 0.8
    assert metrics["document_accuracy"] >= 0.8


@pytest.mark.parametrize("loss", [variant.name for variant in (*SOFT_ATTENTION, RANKED)])
def test_compositional_takes_any_loss(encoders, loss):
    recipe = tiny.recipe("compositional", encoders["roberta"], loss=loss, extremes_weight=3)
    assert recipe.word_loss == replace(VARIANTS[loss].losses[loss], extremes_weight=3)


@pytest.mark.parametrize("mode", MODES)
def test_only_the_roberta_classifier_leaves_words_unread(workspace, trained, mode):
    text, tail = "the film was long " * 30, "superb " * 20
    first, second = tiny.document(text + "the " * 20), tiny.document(text + tail)
    runs = [trained(variant, mode, "planted") for variant in ("roberta", "fresh-topk")]
    (cut, whole), (cut_again, whole_again) = (
        Scorer(workspace).score(runs, d) for d in (first, second)
    )
    read = int((~cut.unread).sum())
    assert tiny.LIMIT - 4 <= read <= tiny.LIMIT - 2 and cut.unread[read:].all()
    assert cut.probability == pytest.approx(cut_again.probability, abs=1e-6)
    assert whole.unread is None and whole.probability != pytest.approx(
        whole_again.probability, abs=1e-6
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss_k": 5}, "loss_k cannot be 5. Give a number from 0.001 to 1"),
        ({"epochs": "1.5"}, "Give a whole number"),
        ({"beta": "nan"}, "beta cannot be nan"),
        ({"gamma": 1}, "has no option gamma. Its options: loss, loss_k"),
        ({"loss": "hinge"}, "Give one of topk-rest0"),
        ({"mode": "thawed"}, "Choose frozen or finetune"),
        ({"seed": -1}, "seed cannot be -1"),
    ],
)
def test_a_wrong_option_says_what_to_give(options, message):
    with pytest.raises(RationaleError, match=message):
        tiny.recipe("compositional", None, **options)
