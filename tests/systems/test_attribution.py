import itertools
import math

import numpy as np
import pytest
from captum.attr import LayerGradientXActivation, LayerIntegratedGradients
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rationale.data.prediction import Prediction
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.models.encoders import encoder as encoding
from rationale.operations import explaining, fresh, machine, timing
from rationale.systems import kinds
from rationale.systems.attribution import Attributor
from rationale.systems.explainer_methods import Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.systems.system import Use
from rationale.training.observer import Observer
from tests import tiny
from tests.commands import command

LABELS = ("negative", "positive")
LONG = tiny.document("the film was a long story of the night | " * 20 + "superb")


def explain(model, document, method, **options):
    return Attributor(model, Task(), method, Attribution(**options)).predict([document])[0]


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
        return model(ids).logits.diff()[:, 0]

    if method == "integrated-gradients":
        theirs = LayerIntegratedGradients(positive, layer).attribute(ids, baseline, n_steps=50)
    else:
        theirs = LayerGradientXActivation(positive, layer).attribute(ids)
    by_word = np.bincount(inputs.word_ids()[1:-1], theirs[0, 1:-1].sum(1).detach().numpy())
    ours = explain(Classifier(folder), document, method, towards="positive")
    assert ours.scores == pytest.approx(by_word / np.abs(by_word).max(), abs=1e-3)


@pytest.mark.parametrize("kind", ["roberta", "longformer"])
@pytest.mark.parametrize("method", ["integrated-gradients", "gradient-x-input", "occlusion"])
def test_a_long_document_is_explained_whole_and_alike_in_little_memory(
    encoders, monkeypatch, kind, method
):
    classifier, options = Classifier(encoders.make(kind, LABELS)), {"steps": 3, "width": 40}
    roomy = explain(classifier, LONG, method, **options)
    monkeypatch.setitem(encoding._SUBWORDS_PER_BATCH, "cpu", 1)
    assert explain(classifier, LONG, method, **options).scores == pytest.approx(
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
    run = tiny.train(workspace, variant, encoders["roberta"], mode=mode, epochs=1)
    model = kinds.open_as_made(workspace, run, Use())
    expected = model.predict([LONG])[0]
    for method in ("gradient-x-input", "integrated-gradients"):
        found = explain(model, LONG, method, steps=2)
        assert found.probability == pytest.approx(expected.probability, abs=2e-3)
        assert np.array_equal(found.unread, expected.unread)


def test_a_sure_prediction_is_explained_as_an_unsure_one_is(encoders, tmp_path):
    unsure, document = encoders.make("bert", LABELS), tiny.document("a superb and long film")
    model = AutoModelForSequenceClassification.from_pretrained(unsure)
    model.classifier.bias.data[1] += 40
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(unsure).save_pretrained(tmp_path)
    for method in ("gradient-x-input", "integrated-gradients"):
        expected, found = (
            explain(Classifier(each), document, method, towards="positive", steps=4)
            for each in (unsure, str(tmp_path))
        )
        assert found.probability == 1
        assert found.scores == pytest.approx(expected.scores, abs=1e-4)


def test_gradient_x_input_reads_a_batch_of_documents_in_one_pass(workspace, encoders, monkeypatch):
    classifier, passes, read = Classifier(encoders.make("bert", LABELS)), [], encoding.Encoder.read
    documents = [tiny.document("the superb film " * n, id=str(n)) for n in (2, 5, 3)]
    singly = [explain(classifier, each, "gradient-x-input").scores for each in documents]
    run = tiny.train(workspace, "weighted", encoders["roberta"], epochs=1)
    monkeypatch.setattr(encoding.Encoder, "read", lambda *a: passes.append(1) or read(*a))
    together = Attributor(classifier, Task(), "gradient-x-input", Attribution()).predict(documents)
    assert len(passes) == 1
    for found, expected in zip(together, singly, strict=True):
        assert found.scores == pytest.approx(expected, abs=1e-4)
    explain(kinds.open_as_made(workspace, run, Use()), documents[0], "gradient-x-input")
    assert len(passes) == 2


class Interacting:
    """A model whose Shapley values can be had exactly. "not" undoes "good"."""

    def chance(self, words):
        return 0.3 + 0.4 * ("good" in words and "not" not in words) + 0.2 * ("fine" in words)

    def predict(self, documents):
        chances = [self.chance(each.words) for each in documents]
        return [Prediction(id="doc", probabilities=(1 - each, each)) for each in chances]


def test_shap_comes_near_the_exact_shapley_values_and_lime_ranks_alike():
    model, document = Interacting(), tiny.document("not good but fine")
    exact = np.zeros(4)
    for order in itertools.permutations(document.words):
        for n, word in enumerate(order):
            gain = model.chance(order[: n + 1]) - model.chance(order[:n])
            exact[document.words.index(word)] += gain / math.factorial(4)
    shap, lime, again = (
        explain(model, document, method, towards="positive", samples=1500).scores
        for method in ("shap", "lime", "lime")
    )
    assert shap == pytest.approx(exact / np.abs(exact).max(), abs=0.1)
    assert lime[0] < -0.5 < lime[2] < 0.5 < min(lime[1], lime[3])
    assert np.array_equal(lime, again)


@pytest.mark.parametrize("method", ["occlusion", "lime", "shap"])
def test_by_sentence_every_word_has_its_sentences_score(method):
    document = tiny.document("it was good | a long night | fine")
    scores = explain(Interacting(), document, method, unit="sentence").scores
    bias = 0.12 if method == "lime" else 0.06  # LIME's ridge penalty pulls the weights together
    assert scores == pytest.approx([1, 1, 1, 0, 0, 0, 0.5], abs=bias)


def test_several_methods_stand_in_one_table_after_an_estimate(workspace, encoders, monkeypatch):
    here = machine.Machine(device="cpu", precision="fp32", hardware="abacus", flops=1e7)
    monkeypatch.setattr(machine, "measure", lambda: here)
    monkeypatch.setattr(timing, "timed", lambda workspace, steps, wait: [0.01])
    explain = ("explain", encoders.make("bert", LABELS), "--dataset", "planted", "--split", "dev")
    explain += ("--method", "gradient-x-input,lime", "--set", "sample_size=2")
    by_word, by_sentence = (
        command(*explain, "--set", f"unit={unit}", "--estimate", "--json")
        for unit in ("word", "sentence")
    )
    assert by_word[0] == by_sentence[0]
    assert by_word[0]["seconds"] < by_sentence[1]["seconds"] < by_word[1]["seconds"]
    assert not workspace.runs.of("planted")

    printed = command(*explain, "--set", "samples=10", "--faithfulness")
    assert printed.stderr.index("(abacus)") < printed.stderr.index("Explaining")
    _, header, *rows = printed.stdout.lower().strip().splitlines()
    assert "map" in header and "comprehensiveness" in header
    assert sum("lime" in row for row in rows) == sum("gradient" in row for row in rows) == 1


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
        options = {"steps": 8, "towards": "positive", "sample_size": 4}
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
            options={"sample_size": 1},
        )
        assert explained.record.costs.precision == "fp32"
