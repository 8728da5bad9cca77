"""However windows are laid out in rows, each gets the vectors that it would get alone."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as some
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoConfig, AutoModel, AutoTokenizer

from rationale.models.encoders import encoder as encoding
from rationale.models.encoders.grouping import packed
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import Reading
from rationale.models.encoders.subwords import Window
from tests import tiny

TEXTS = tiny.planted()["train"][:8]
ASKED = [replace(each, query_part=tiny.document("was the story superb")) for each in TEXTS[:2]]


@pytest.fixture
def packing(monkeypatch):
    """Return a function after which the CPU packs windows as a GPU does, in small batches."""
    return lambda: monkeypatch.setitem(encoding._SUBWORDS_PER_PACKED_BATCH, "cpu", 256)


def shapes_read_by(encoder):
    shapes = []
    embeddings = encoder.model.get_input_embeddings()
    embeddings.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    return shapes


def vectors(encoder, texts, reading=Reading.SENTENCES):
    encoded = encoder([encoder.split(each, reading) for each in texts], [2, 4])
    return torch.cat([values for each in encoded for values in each.vectors.values()])


@given(some.lists(some.integers(3, 60) | some.integers(3, 700), min_size=1, max_size=80))
def test_packed_rows_hold_each_text_once_and_never_overflow(lengths):
    length, rows = packed(lengths)
    assert sorted(index for row in rows for index in row) == list(range(len(lengths)))
    assert all(sum(lengths[index] for index in row) <= length for row in rows)
    assert length * len(rows) <= max(sum(lengths) / 0.92, (max(lengths) + 15) * len(lengths))


@pytest.mark.parametrize("kind", ["roberta", "bert", "distilbert", "longformer"])
def test_windows_that_share_a_row_do_not_see_each_other(encoders, packing, kind):
    encoder = load_encoder(encoders[kind])
    apart = vectors(encoder, TEXTS + ASKED)
    packing()
    shapes = shapes_read_by(encoder)
    assert torch.allclose(vectors(encoder, TEXTS + ASKED), apart, atol=1e-4)
    windows = [w for each in TEXTS + ASKED for w in encoder.split(each, Reading.SENTENCES).windows]
    assert sum(each.numel() for each in shapes) <= 1.1 * sum(len(each.ids) for each in windows)


@pytest.mark.parametrize("kind", ["roberta", "bert", "distilbert", "longformer"])
def test_a_packed_row_may_be_longer_than_the_encoders_positions(encoders, packing, kind):
    encoder, texts = load_encoder(encoders[kind]), [tiny.document("the " * 39)] * 3
    apart = vectors(encoder, texts)
    packing()
    shapes = shapes_read_by(encoder)
    assert torch.allclose(vectors(encoder, texts), apart, atol=1e-4) and shapes == [(1, 128)]


@pytest.mark.parametrize("length", [5, 16, 17, 90])
def test_longformer_pads_nothing_and_has_the_published_values_and_gradients(encoders, length):
    ours = load_encoder(encoders["longformer"])
    theirs = AutoModel.from_pretrained(encoders["longformer"])
    ids = torch.randint(5, 200, (2, length), generator=torch.Generator().manual_seed(0))
    present = torch.arange(length) < torch.tensor([[length], [length - 2]])
    is_global = torch.arange(length) < torch.tensor([[1], [3]])
    masks = {"attention_mask": present.long(), "global_attention_mask": is_global.long()}
    shapes, found = shapes_read_by(ours), []
    for model in (ours.model, theirs):
        states = model(input_ids=ids, **masks).last_hidden_state[present]
        states[:, 0].sum().backward()
        gradients = [each.grad.flatten() for each in model.encoder.parameters()]
        found.append(torch.cat([states.flatten(), *gradients]))
    assert torch.allclose(*found, atol=1e-4) and shapes == [(2, length)]


def test_big_bird_reads_together_what_has_the_same_blocks(encoders):
    """It has blocks of 4, and reads up to 28 subwords in full."""
    encoder = load_encoder(encoders["big_bird"])
    windows = [Window(list(range(5, 5 + n)), slice(0, n)) for n in (9, 41, 28, 44, 29, 20)]
    batches = list(encoder.batches(windows))
    assert batches == [[1, 3], [4], [2, 5, 0]]
    for batch in batches:
        together = encoder.read([windows[index] for index in batch], [4], False)
        for index, found in zip(batch, together, strict=True):
            (alone,) = encoder.read([windows[index]], [4], False)
            assert torch.allclose(found.vectors[4], alone.vectors[4], atol=1e-4)


def test_the_backward_pass_fills_no_batch_with_zeros_for_each_sentence(encoders):
    filled = []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            result = op(*args, **kwargs or {})
            if op.__name__.startswith(("select_backward", "slice_backward", "new_zeros", "zeros")):
                filled.append(result.numel())
            return result

    read = vectors(load_encoder(encoders["roberta"]), TEXTS)
    with Watching():
        read.sum().backward()
    assert 0 < sum(filled) < 4 * read.numel()


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "longformer", "modernbert"])
def test_attention_dropout_can_be_stopped_and_the_rest_stays(encoders, kind):
    def varies(attention, others, *, stopped):
        config = AutoConfig.from_pretrained(encoders[kind])
        for name in [each for each in config.to_dict() if "dropout" in each]:
            setattr(config, name, attention if "attention" in name else others)
        tokenizer = AutoTokenizer.from_pretrained(encoders[kind])
        encoder = encoding.Encoder(AutoModel.from_config(config), tokenizer, "").train()
        if stopped:
            encoder.stop_attention_dropout()
        return not vectors(encoder, TEXTS[:1]).equal(vectors(encoder, TEXTS[:1]))

    assert varies(0.5, 0.0, stopped=False) and not varies(0.5, 0.0, stopped=True)
    assert varies(0.0, 0.5, stopped=True)
