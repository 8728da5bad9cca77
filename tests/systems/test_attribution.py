import numpy as np
import pytest
import torch
from captum.attr import LayerGradientXActivation, LayerIntegratedGradients
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rationale.errors import RationaleError
from rationale.models.encoders import encoder as encoding
from rationale.operations import explaining, fresh
from rationale.systems.attribution import explain
from rationale.systems.explainer_methods import METHODS, Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.systems.trained import kept_runner
from rationale.training.observer import Observer
from tests import tiny

LABELS = ("negative", "positive")
LONG = tiny.document("the film was a long story of the night | " * 20 + "superb")

pytestmark = pytest.mark.usefixtures("full_precision")


@pytest.mark.parametrize("method", ["integrated-gradients", "gradient-x-input"])
def test_gates_give_what_captum_gives_on_the_embeddings(encoders, method):
    folder, document = (
        encoders.make("bert", LABELS),
        tiny.document("a superb and unforgettable film"),
    )
    model, tokenizer = (
        AutoModelForSequenceClassification.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )
    inputs = tokenizer(document.words, is_split_into_words=True, return_tensors="pt")
    ids, layer = inputs["input_ids"], model.get_input_embeddings()
    baseline = ids.clone()
    baseline[0, 1:-1] = tokenizer.pad_token_id

    def positive(ids):
        return model(ids).logits.softmax(1)[:, 1]

    if method == "integrated-gradients":
        theirs = LayerIntegratedGradients(positive, layer).attribute(ids, baseline, n_steps=50)
    else:
        theirs = LayerGradientXActivation(positive, layer).attribute(ids)
    by_word = np.bincount(inputs.word_ids()[1:-1], theirs[0, 1:-1].sum(1).detach().numpy())
    ours = explain(
        Classifier(folder, "positive"), document, method, Attribution(towards="positive")
    )
    assert ours.scores == pytest.approx(by_word / np.abs(by_word).max(), abs=1e-3)


@pytest.mark.parametrize("kind", ["roberta", "longformer"])
@pytest.mark.parametrize("method", METHODS)
def test_a_long_document_is_explained_whole_and_alike_in_little_memory(
    encoders, monkeypatch, kind, method
):
    classifier, options = (
        Classifier(encoders.make(kind, LABELS), None),
        Attribution(steps=3, width=40),
    )
    roomy = explain(classifier, LONG, method, options)
    monkeypatch.setitem(encoding._SUBWORDS_PER_BATCH, "cpu", 1)
    assert explain(classifier, LONG, method, options).scores == pytest.approx(
        roomy.scores, abs=5e-3
    )
    assert roomy.unread is None and np.count_nonzero(roomy.scores) == len(LONG)


@pytest.mark.parametrize(
    ("variant", "mode"),
    [
        ("compositional", "frozen"),
        ("evidence-rate", "finetune"),
        ("roberta", "frozen"),
        ("bigru", "frozen"),
    ],
)
def test_open_gates_give_the_runs_own_prediction(workspace, encoders, variant, mode):
    runner = kept_runner(
        workspace, tiny.train(workspace, variant, encoders["roberta"], mode=mode, epochs=1)
    )
    log_odds = runner.gated(LONG, True).log_odds(torch.ones(2, len(LONG), requires_grad=True))
    expected = runner.predict_afresh([LONG])[0].probability
    assert log_odds.sigmoid().tolist() == pytest.approx([expected] * 2, abs=2e-3)


@pytest.fixture
def learned(workspace, encoders):
    options = {
        "epochs": 15,
        "patience": 15,
        "learning_rate": 3e-3,
        "layer": 1,
        "surprise_weight": 0,
    }
    return tiny.train(workspace, "evidence-rate", encoders["roberta"], **options)


def test_each_method_finds_the_planted_word_and_is_more_faithful_than_chance(workspace, learned):
    for method in ("integrated-gradients", "occlusion"):
        options = {"steps": 8, "towards": "positive", "scored_size": 4}
        run = explaining.explain(
            workspace, learned.id, "planted", method, split="test", options=options
        )
        assert run.metrics("test")["map"] > 0.7 and run.record.score_range == (-1, 1)
    figures = explaining.measure_faithfulness(workspace, run, "test").figures
    assert workspace.runs.faithfulness(run, "test").model == learned.id
    assert (
        figures.mean(figures.curve).comprehensiveness
        > figures.mean(figures.random_curve).comprehensiveness
    )
    with pytest.raises(RationaleError, match="holds no model"):
        explaining.measure_faithfulness(workspace, tiny.train(workspace, "random", None), "test")


def test_the_second_classifier_sees_only_the_rationale(workspace, encoders, learned):
    second = tiny.recipe("bigru", encoders["roberta"], epochs=10, learning_rate=0.01)
    chance = tiny.train(workspace, "random", None)
    good, poor = (
        fresh.train(workspace, each, second, 0.01, False, Observer()) for each in (learned, chance)
    )
    assert good.record.training_data.words == 32  # one word of each document
    assert (
        good.metrics("test")["document_accuracy"] >= 0.9 > poor.metrics("test")["document_accuracy"]
    )
    stretch = fresh.train(workspace, learned, second, 0.2, True, Observer())
    assert {each.marked_spans for each in stretch.outcomes("test")} == {1}


def test_explaining_takes_fp32_where_bf16_is_faster(workspace, encoders, monkeypatch):
    monkeypatch.setattr("rationale.training.device._fastest_precision", lambda type: "bf16")
    run = tiny.train(workspace, "weighted", encoders["roberta"], epochs=1, precision="auto")
    for source in (run.id, encoders.make("bert", LABELS)):
        explained = explaining.explain(
            workspace,
            source,
            "planted",
            "gradient-x-input",
            split="dev",
            options={"scored_size": 1},
        )
        assert explained.record.costs.precision == "fp32"
