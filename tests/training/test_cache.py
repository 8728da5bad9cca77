from dataclasses import replace

import psutil
import pytest

from rationale.errors import RationaleError
from rationale.training import cache, encoder_runner
from rationale.training.device import Device
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from tests import tiny


@pytest.fixture
def encoded(monkeypatch):
    """The ids of the documents that have gone through an encoder."""
    ids, encode = [], encoder_runner.encode

    def counting(encoder, documents, *rest):
        ids.extend(each.id for each in documents)
        return encode(encoder, documents, *rest)

    monkeypatch.setattr(encoder_runner, "encode", counting)
    return ids


def test_one_pass_serves_every_head_and_every_labelling(workspace, encoders, encoded):
    flipped = {
        name: [replace(each, label=1 - each.label) for each in split]
        for name, split in tiny.planted().items()
    }
    tiny.add_planted(workspace, "flipped", flipped)
    for variant in ("weighted", "roberta", "fresh-topk"):
        tiny.train(workspace, variant, encoders["roberta"])
    tiny.train(workspace, "mean", encoders["roberta"], dataset="flipped")
    assert len(encoded) == 52
    for variant in ("compositional", "evidence-rate"):
        tiny.train(workspace, variant, encoders["roberta"])
    assert len(encoded) == 2 * 52


def test_another_layer_encoder_or_text_is_encoded_anew(workspace, encoders, encoded):
    tiny.add_planted(workspace, "other", tiny.planted(seed=5))
    tiny.train(workspace, "mean", encoders["roberta"])
    tiny.train(workspace, "mean", encoders["roberta"], layer="1")
    tiny.train(workspace, "mean", encoders["bert"])
    tiny.train(workspace, "mean", encoders["roberta"], dataset="other")
    assert len(encoded) == 4 * 52


def test_another_query_is_encoded_anew(workspace, encoders, encoded):
    splits = tiny.planted_query(train=16)
    other = tiny.document("a long story")
    changed = splits | {"dev": [replace(each, query_part=other) for each in splits["dev"]]}
    for name, each in (("first", splits), ("second", changed)):
        tiny.add_planted(workspace, name, each, tiny.WITH_QUERY)
        tiny.train(workspace, "mean", encoders["roberta"], dataset=name, epochs=1)
    assert len(encoded) == 40 + 12


def test_a_piece_without_queries_keeps_the_name_that_the_first_release_gave_it():
    assert cache._name((tiny.document("the film | was long"),)) == "614926714ca661e8a4c0"


def test_an_interrupted_pass_goes_on_where_it_stopped(workspace, encoders, encoded):
    def interrupt(stage, done, total):
        if stage == "Encoding" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tiny.train(workspace, "mean", encoders["roberta"], Observer(progress=interrupt))
    assert len(encoded) == 16
    tiny.train(workspace, "mean", encoders["roberta"])
    assert len(encoded) == len(set(encoded)) == 52


def test_a_damaged_piece_is_named_and_made_again(workspace, encoders):
    first = tiny.train(workspace, "mean", encoders["roberta"])
    piece = next(workspace.features.glob("*/*/layer-4.npy"))
    piece.write_bytes(piece.read_bytes()[:200])
    with pytest.raises(RationaleError, match=f"{piece.parent.name} were damaged"):
        tiny.train(workspace, "mean", encoders["roberta"])
    assert tiny.train(workspace, "mean", encoders["roberta"]).metrics("dev") == first.metrics("dev")


def test_loaded_features_keep_no_file_open(workspace, encoders):
    runner = make_runner(
        tiny.recipe("mean", encoders["roberta"]), Device("cpu", "fp32"), workspace.features
    )
    examples = runner.examples(tiny.planted())
    held = [each.path for each in psutil.Process().open_files()]
    assert examples["train"] and not [path for path in held if str(workspace.features) in path]
