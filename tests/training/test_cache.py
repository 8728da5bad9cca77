import errno
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import psutil
import pytest
import torch

from rationale.errors import RationaleError
from rationale.operations import disk_use
from rationale.training import array_store, cache, encoder_runner, rounding
from rationale.training.array_store import ArrayStore
from rationale.training.device import Device
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from tests import tiny

NO_SURPRISE = {"compositional": {}, "evidence-rate": {"surprise_weight": 0}}


@pytest.fixture
def encoded(monkeypatch):
    """The ids of the documents that have gone through an encoder."""
    ids, encode = [], encoder_runner.encode

    def counting(encoder, documents, *rest):
        ids.extend(each.id for each in documents)
        return encode(encoder, documents, *rest)

    monkeypatch.setattr(encoder_runner, "encode", counting)
    return ids


def runner_of(workspace, encoders, variant="mean", **options):
    recipe = tiny.recipe(variant, encoders["roberta"], **options)
    return make_runner(recipe, Device("cpu", "fp32"), workspace.features)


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
        tiny.train(
            workspace, variant, encoders["roberta"], layer="last", epochs=1, **NO_SURPRISE[variant]
        )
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


def test_adding_five_texts_encodes_five(workspace, encoders, encoded):
    runner, train = runner_of(workspace, encoders), tiny.planted()["train"]
    before = runner.read(train[5:])
    encoded.clear()
    after = runner.read([*train, replace(train[0], id="twin")][::-1])[::-1]
    assert len(encoded) == 5
    for old, new in zip(before, after[5:], strict=False):
        assert np.array_equal(old.source.vectors[4], new.source.vectors[4])


def test_a_text_has_the_same_features_typed_and_among_others(workspace, encoders):
    runner = runner_of(workspace, encoders, "evidence-rate-auto")
    for cached in runner.read(tiny.planted()["dev"]):
        typed = runner.fresh_example(cached.document)
        assert list(cached.source.vectors) == [2, 3]
        for layer, rows in cached.source.vectors.items():
            assert rows.dtype == np.int8
            assert (rows != typed.source.vectors[layer]).mean() < 0.01  # but for fp32's rounding
        assert cached.surprise == pytest.approx(typed.surprise, abs=0.01)


def test_bytes_keep_every_channel_to_half_a_step_however_large_the_others():
    sizes = torch.tensor([0, 1e-2, 1, 30, 5000])
    vectors = torch.randn(50, 5, generator=torch.Generator().manual_seed(1)) * sizes
    errors = (rounding.from_bytes(rounding.to_bytes(vectors)) - vectors).abs()
    assert (errors <= vectors.abs().amax(dim=0) / 254 * 1.1).all()
    with pytest.raises(RationaleError, match="not finite"):
        rounding.to_bytes(vectors / 0)


def test_too_little_room_is_refused_before_encoding(workspace, encoders, encoded, monkeypatch):
    runner, splits = runner_of(workspace, encoders), tiny.planted()
    runner.read(splits["train"])
    encoded.clear()
    usage = shutil.disk_usage(workspace.home)._replace(free=40_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert runner.read(splits["train"])
    words = sum(map(len, splits["dev"]))
    with pytest.raises(RationaleError, match=f"{words} words needs 100 MB .* only 40 MB"):
        runner.read(splits["dev"])
    assert not encoded


def test_an_earlier_formats_features_are_counted_and_go_at_the_next_training(workspace, encoders):
    old = workspace.features / f"v1-{'a' * 20}-whole-fp32"
    others = workspace.features / "v1-mine"
    for folder in (old, others):
        folder.mkdir(parents=True)
        (folder / "layer-4.npy").write_bytes(bytes(70))
    assert {each.title: each.bytes for each in disk_use.disk_use(workspace)}[
        "Encoded features"
    ] == 70
    tiny.train(workspace, "mean", encoders["roberta"], epochs=1)
    assert not old.exists() and others.exists()


def numbered(numbers):
    return [(str(n).encode(), {"row": np.full(n % 7, n, np.int32)}) for n in numbers]


def holds(store, numbers):
    found = store.read([str(n).encode() for n in numbers], ["row"])
    return [each["row"].tolist() for each in found] == [[n] * (n % 7) for n in numbers]


def test_many_documents_take_few_files(tmp_path, monkeypatch):
    monkeypatch.setattr(array_store, "_FILE_BYTES", 100_000)
    store = ArrayStore(tmp_path)
    for start in range(0, 20_000, 1000):
        store.add(numbered(range(start, start + 1000)))
    assert holds(store, range(20_000))
    assert len(list(tmp_path.glob("*.bin"))) == 3


def test_writers_at_once_store_each_array_once(tmp_path):
    def write(start):
        for first in range(start, 200, 10):
            ArrayStore(tmp_path).add(numbered(range(first, first + 10)))

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, [0, 0, 100]))
    assert holds(ArrayStore(tmp_path), range(200))
    padded = sum(-(-(n % 7) // 2) * 8 for n in range(200))
    assert (tmp_path / "arrays-0.bin").stat().st_size == padded


def test_a_piece_that_another_process_is_encoding_is_waited_for(workspace, encoders, monkeypatch):
    acquire, tries = cache.FileLock.acquire, []

    def held_at_first(lock):
        tries.append(lock.lock_file)
        if len(tries) < 3:
            raise cache.Timeout(lock.lock_file)
        return acquire(lock)

    runner, documents = runner_of(workspace, encoders), tiny.planted()["dev"]
    monkeypatch.setattr(cache.FileLock, "acquire", held_at_first)
    assert len(runner.examples({"dev": documents})["dev"]) == len(documents)
    assert tries[0] == tries[2]


def test_a_full_disk_gives_a_message_and_keeps_what_was_there(tmp_path, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    store = ArrayStore(tmp_path)
    store.add(numbered(range(5)))
    monkeypatch.setattr("os.fsync", refuse)
    with pytest.raises(RationaleError, match="could not be written: No space left"):
        store.add(numbered(range(5, 9)))
    assert holds(store, range(5)) and store.lacking([b"5"], ["row"]) == [{"row"}]


def test_a_kill_while_writing_leaves_nothing_half_written(tmp_path):
    store = ArrayStore(tmp_path)
    store.add(numbered(range(5)))
    killed = (
        "import os, sys, pathlib, numpy\n"
        "from rationale.training.array_store import ArrayStore\n"
        "def entries():\n"
        "    yield b'5', {'row': numpy.ones(100_000)}\n"
        "    os._exit(9)\n"
        "ArrayStore(pathlib.Path(sys.argv[1])).add(entries())"
    )
    assert subprocess.run([sys.executable, "-c", killed, tmp_path], check=False).returncode == 9
    assert store.lacking([b"4", b"5"], ["row"]) == [set(), {"row"}]
    store.add(numbered(range(5, 9)))
    assert holds(store, range(9))


def test_an_interrupted_pass_goes_on_where_it_stopped(workspace, encoders, encoded, monkeypatch):
    monkeypatch.setattr(cache, "WORDS_PER_PIECE", 100)

    def interrupt(stage, done, total):
        if stage == "Encoding" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tiny.train(workspace, "mean", encoders["roberta"], Observer(progress=interrupt))
    assert 0 < len(encoded) < 20
    tiny.train(workspace, "mean", encoders["roberta"])
    assert len(encoded) == len(set(encoded)) == 52


@pytest.mark.parametrize("name", ["arrays-0.bin", "index.sqlite"])
def test_a_damaged_cache_is_named_and_made_again(workspace, encoders, name):
    first = tiny.train(workspace, "mean", encoders["roberta"])
    piece = next(workspace.features.glob(f"*/{name}"))
    piece.write_bytes(piece.read_bytes()[:200])
    with pytest.raises(RationaleError, match=f"{piece.parent.name} were damaged"):
        tiny.train(workspace, "mean", encoders["roberta"])
    assert tiny.train(workspace, "mean", encoders["roberta"]).metrics("dev") == first.metrics("dev")


def test_loaded_features_keep_no_file_open(workspace, encoders):
    examples = runner_of(workspace, encoders).examples(tiny.planted())
    held = [each.path for each in psutil.Process().open_files()]
    assert examples["train"] and not [path for path in held if str(workspace.features) in path]
