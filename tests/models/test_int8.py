"""Frozen encoding in int8, held against the float encoder of transformers."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from rationale.errors import RationaleError
from rationale.locations import ROOT
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import Reading
from rationale.systems.system import Use
from rationale.systems.trained import TrainedSystem, kept_runner, new_runner
from rationale.training import precision
from rationale.training.int8_check import Check
from tests import tiny

TEXTS = ["The film was superb. A long night.", "the story of a house " * 30, "Superb"]
DOCUMENTS = [tiny.document(text) for text in TEXTS] + tiny.planted_query()["dev"][:2]


def read(encoder, documents, layers=(2, 4), reading=Reading.WHOLE, summary=True):
    with torch.inference_mode():
        return encoder([encoder.split(d, reading) for d in documents], layers, summary=summary)


def cosine(found, expected):
    centre = expected.mean(dim=0)
    return torch.cosine_similarity(found - centre, expected - centre).mean()


@pytest.fixture
def verdict(monkeypatch):
    """Set what the check finds, since time decides nothing in a test. It counts the checks."""
    measure, found = precision._measure, {"cosine": 0.999, "speedup": 2.0, "checks": 0}

    def measured(*arguments):
        found["checks"] += 1
        return replace(measure(*arguments), cosine=found["cosine"], speedup=found["speedup"])

    monkeypatch.setattr(precision, "_NARROWEST", 0)
    monkeypatch.setattr(precision, "_measure", measured)
    return found


def chosen(workspace, encoder, **choices):
    recipe = tiny.recipe("compositional", encoder, **{"precision": "auto", **choices})
    return precision.device_for(recipe, workspace.features).precision


@pytest.mark.parametrize("kind", ["roberta", "bert", "distilbert"])
def test_int8_is_near_the_float_encoder(encoders, tmp_path, kind):
    found = read(precision.int8_encoder(encoders[kind], None, tmp_path), DOCUMENTS)
    expected = read(load_encoder(encoders[kind]), DOCUMENTS)
    for layer in (2, 4):
        pair = [torch.cat([each.vectors[layer] for each in side]) for side in (found, expected)]
        assert 0.999 < cosine(*pair) < 1 - 1e-6
    for ours, theirs in zip(found, expected, strict=True):
        torch.testing.assert_close(ours.first_tokens, theirs.first_tokens, atol=0.1, rtol=0)
        torch.testing.assert_close(ours.attention, theirs.attention, atol=0, rtol=0.05)
    (file,) = tmp_path.iterdir()
    assert 0.999 < Check.read(file).cosine < 1


def test_features_do_not_depend_on_other_documents_or_on_threads(encoders, tmp_path, monkeypatch):
    encoder = precision.int8_encoder(encoders["roberta"], None, tmp_path)
    alone = [read(encoder, [each], reading=Reading.SENTENCES)[0] for each in DOCUMENTS]
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    together = read(encoder, DOCUMENTS, reading=Reading.SENTENCES)
    assert all(
        torch.equal(a.vectors[4], b.vectors[4]) for a, b in zip(alone, together, strict=True)
    )


def test_no_layer_above_those_read_is_compiled(encoders, tmp_path):
    encoder = precision.int8_encoder(encoders["roberta"], None, tmp_path)
    encoder._session.cache_clear()  # of the check, which reads all
    read(encoder, DOCUMENTS, layers=[2], summary=False)
    assert encoder._session.cache_info().currsize == 2


@pytest.mark.parametrize(
    ("found", "expected"), [({}, "int8"), ({"cosine": 0.98}, "fp32"), ({"speedup": 0.9}, "fp32")]
)
def test_auto_takes_int8_only_if_faster_and_faithful(workspace, encoders, verdict, found, expected):
    verdict |= found
    assert [chosen(workspace, encoders["roberta"]) for _ in range(2)] == [expected] * 2
    assert verdict["checks"] == 1
    for asked in ("int8", "bf16", "fp32"):
        assert chosen(workspace, encoders["roberta"], precision=asked) == asked


def test_a_damaged_check_is_made_again(workspace, encoders, verdict):
    chosen(workspace, encoders["roberta"])
    (file,) = workspace.features.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    assert chosen(workspace, encoders["roberta"]) == "int8"
    assert verdict["checks"] == 2
    assert Check.read(file).passed


def test_a_read_only_copy_stores_no_check(workspace, encoders, verdict, monkeypatch):
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    assert chosen(workspace, encoders["roberta"]) == "int8"
    assert not workspace.features.exists()


@pytest.mark.parametrize(("kind", "mode"), [("roberta", "finetune"), ("mpnet", "frozen")])
def test_what_has_no_int8_stays_in_float_or_refuses(workspace, encoders, verdict, kind, mode):
    assert chosen(workspace, encoders[kind], mode=mode) == "fp32"
    with pytest.raises(RationaleError, match="int8 is for a frozen encoder"):
        chosen(workspace, encoders[kind], mode=mode, precision="int8")


def test_a_run_scores_new_text_in_the_precision_it_recorded(workspace, encoders, verdict):
    run = tiny.train(workspace, "compositional", encoders["roberta"], epochs=1, precision="auto")
    assert run.record.costs.precision == "int8"
    documents = workspace.dataset("planted").split("dev").documents[:3]
    afresh = TrainedSystem(kept_runner(workspace, run), Use()).predict(documents)
    stored = run.predictions("dev")
    for each in afresh:
        np.testing.assert_allclose(each.scores, stored[each.id].scores, atol=1e-3)
    assert kept_runner(workspace, run).device.precision == "int8"
    assert kept_runner(workspace, run, "fp32").device.precision == "fp32"


@pytest.mark.parametrize(
    ("asked", "used", "found", "expected"),
    [
        ("auto", "fp32", {}, "fp32"),
        ("auto", "int8", {"speedup": 0.5}, "int8"),
        ("auto", "int8", {"cosine": 0.9}, "fp32"),
        ("int8", "int8", {"cosine": 0.9}, "int8"),
    ],
)
def test_scoring_on_another_machine(tmp_path, encoders, verdict, asked, used, found, expected):
    verdict |= found
    recipe = tiny.recipe("compositional", encoders["roberta"])
    assert precision.for_scoring(recipe, tmp_path, None, asked, used) == expected


def test_gradients_flow_through_a_float_encoder(workspace, encoders):
    recipe = tiny.recipe("compositional", encoders["roberta"], precision="int8")
    runner = new_runner(recipe, tiny.TWO_CLASSES, workspace.features)
    gates = torch.ones(1, len(DOCUMENTS[0]), requires_grad=True)
    runner.gated(DOCUMENTS[0], towards_padding=True).logits(gates)[0, 1].backward()
    assert gates.grad.abs().min() > 0


def test_one_module_imports_onnx_runtime_and_turns_its_telemetry_off_first():
    sources = {path.name: path.read_text("utf-8") for path in (ROOT / "rationale").rglob("*.py")}
    assert [name for name, text in sources.items() if "onnxruntime" in text] == ["int8_layer.py"]
    before_import = sources["int8_layer.py"].partition("import onnxruntime")[0]
    assert 'os.environ["ORT_DISABLE_TELEMETRY"] = "1"' in before_import
