import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import rationale
from rationale.actions.fresh import Fresh
from rationale.actions.load import Apply, Load
from rationale.data.dataset import About
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.operations import explaining
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.training.observer import Observer
from tests import tiny

CLASSES = ("entailment", "neutral", "contradiction")
LABELS = ("contradiction", "neutral", "entailment")


@pytest.fixture
def pairs(workspace):
    queries = ("the long night", "a story of the house was superb")
    splits = {
        name: [
            replace(each, query_part=tiny.document(queries[n % 2], None, [1], each.id))
            for n, each in enumerate(split[:3])
        ]
        for name, split in tiny.planted_classes(3).items()
    }
    task = Task(classes=CLASSES, evidence_classes=(0, 1, 2), has_query=True)
    about = About(title="Pairs", query_name="Premise", **vars(task))
    return workspace.datasets.add("pairs", about, splits)


def classifier(encoders, kind):
    if kind == "bert":
        return encoders.make(kind, LABELS)
    folder, tokenizer = encoders.root / kind, AutoTokenizer.from_pretrained(encoders["roberta"])
    sizes = {"n_embd": 16, "n_layer": 2, "n_head": 2, "initializer_range": 0.3}
    if kind == "bart":
        layers = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
        sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in layers.items()}
        sizes |= {"d_model": 16, "init_std": 0.3}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    config.id2label = dict(enumerate(LABELS))
    torch.manual_seed(0)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def plain_pass(folder, document):
    """Return the probabilities, and gradient × input by class and word, the query's words last."""
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = AutoTokenizer.from_pretrained(folder)(document.query, document.text)
    vocabulary, embedded = model.get_input_embeddings().weight, []
    for module in model.modules():
        if getattr(module, "weight", None) is vocabulary:
            module.register_forward_hook(lambda module, ids, output: embedded.append(output))
    logits = model(**{k: torch.tensor([v]) for k, v in inputs.items()}).logits[0].flip(0)
    rows = np.zeros((3, len(document) + len(document.query_words)))
    for label in range(3):
        log_odds = logits[label] - logits[torch.arange(3) != label].logsumexp(0)
        gradients = torch.autograd.grad(log_odds, embedded, retain_graph=True)
        for shift, (vectors, gradient) in enumerate(zip(embedded, gradients, strict=True)):
            products = (vectors * gradient).sum(2)[0, shift:].tolist()
            for position, product in enumerate(products):
                if (side := inputs.sequence_ids()[position]) is not None:
                    part = document if side else document.query_part
                    word = np.searchsorted(part.word_ends, inputs.token_to_chars(position).end)
                    rows[label, word + (0 if side else len(document))] += product
    return logits.softmax(0).tolist(), rows / np.abs(rows).max(axis=1, keepdims=True)


@pytest.mark.parametrize("kind", ["bert", "bart", "gpt2"])
def test_classes_are_matched_by_name_and_both_texts_get_scores(workspace, encoders, pairs, kind):
    folder = classifier(encoders, kind)
    loaded = Load(source=folder, dataset="pairs").run(workspace, Observer())
    explained = rationale.explain(
        workspace, loaded.id, dataset="pairs", method="gradient-x-input", split="dev"
    )
    for document in pairs.split("dev")[:2]:
        probabilities, rows = plain_pass(folder, document)
        attention, found = (run.prediction("dev", document) for run in (loaded, explained))
        assert attention.probabilities == pytest.approx(probabilities, abs=1e-4)
        assert found.probabilities == pytest.approx(probabilities, abs=1e-4)
        assert attention.query_scores.min() > 0 and attention.scores.std() > 0
        ours = np.hstack([found.class_scores, found.query_class_scores])
        assert ours == pytest.approx(rows, abs=2e-3)
        assert found.scores == pytest.approx(found.class_scores[found.label])


@pytest.mark.parametrize("method", ["integrated-gradients", "occlusion", "lime", "shap"])
def test_every_method_scores_each_class_and_the_query(workspace, encoders, pairs, method):
    options = {"steps": 2, "samples": 20, "sample_size": 1}
    folder = classifier(encoders, "bart")
    run = rationale.explain(workspace, folder, dataset="pairs", method=method, **options)
    (found,) = Scorer(workspace).score([run], typed_document("a long film", "the night"))
    assert (found.class_scores.shape, found.query_class_scores.shape) == ((3, 3), (3, 2))
    assert found.query_class_scores.all() and len(np.unique(found.class_scores, axis=0)) == 3


def test_the_text_can_be_read_before_the_query(workspace, encoders, pairs):
    folder, document = classifier(encoders, "bert"), pairs.split("dev")[0]
    loaded = Load(source=folder, dataset="pairs", text_first=True).run(workspace, Observer())
    run = rationale.explain(workspace, loaded.id, dataset="pairs", method="gradient-x-input")
    swapped = replace(document.query_part, query_part=replace(document, query_part=None))
    probabilities, rows = plain_pass(folder, swapped)
    for found in (run.prediction("dev", document), *Scorer(workspace).score([run], document)):
        assert found.probabilities == pytest.approx(probabilities, abs=1e-4)
        ours = np.hstack([found.query_class_scores, found.class_scores])
        assert ours == pytest.approx(rows, abs=2e-3)
    assert explaining.measure_faithfulness(workspace, run, "dev").figures.documents == 3
    with pytest.raises(RationaleError, match="first of its two texts is too long"):
        Scorer(workspace).score([run], typed_document("long " * tiny.LIMIT, "the night"))


def test_the_order_of_a_pair_is_not_carried_to_another_dataset(workspace, encoders, pairs):
    loaded = Load(source=classifier(encoders, "bert"), dataset="pairs", text_first=True).run(
        workspace, Observer()
    )
    tiny.add_planted(workspace, "unknown", {"dev": pairs.split("dev").documents}, pairs.task)
    with pytest.raises(RationaleError, match="which it reads first"):
        Apply(run_id=loaded.id, dataset="unknown").run(workspace, Observer())
    applied = Apply(run_id=loaded.id, dataset="unknown", text_first=False).run(
        workspace, Observer()
    )
    document = pairs.split("dev")[0]
    expected, _ = plain_pass(loaded.record.encoder, document)
    assert applied.prediction("dev", document).probabilities == pytest.approx(expected, abs=1e-4)


def test_every_use_of_a_run_keeps_to_the_revision_that_it_recorded(workspace, encoders, tmp_path):
    """A folder's revision is a digest of its files, so a changed folder is a new revision."""
    folder = shutil.copytree(encoders.make("bert", ("negative", "positive")), tmp_path / "model")
    run = Load(source=str(folder), dataset="planted").run(workspace, Observer())
    (folder / "config.json").write_text((folder / "config.json").read_text() + " ")
    Load(source=str(folder), dataset="planted").run(workspace, Observer())  # now the one in memory
    second = tiny.recipe("bigru", encoders["roberta"])
    for use in (
        lambda: Apply(run_id=run.id, dataset="planted").run(workspace, Observer()),
        lambda: explaining.explain(workspace, run.id, "planted", "gradient-x-input"),
        lambda: explaining.measure_faithfulness(workspace, run, "dev"),
        lambda: Scorer(workspace).score([run], typed_document("A film.")),
        lambda: Fresh(run_id=run.id, recipe=second, top_k=0.1).run(workspace, Observer()),
    ):
        with pytest.raises(RationaleError, match="not those that the run was made with"):
            use()
