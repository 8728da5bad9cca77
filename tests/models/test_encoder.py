import pytest
import torch
from hypothesis import given
from hypothesis import strategies as some
from transformers import AutoModel, AutoModelForMaskedLM

from rationale.data import words
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import LONGFORMER_FROM, Reading
from rationale.models.encoders.subwords import Window
from rationale.models.encoders.surprise import load_surprise
from tests.tiny import AWKWARD, KINDS, LIMIT, document

SHORT = document("the film was long")
MEDIUM = document("a story of the house with the night and " * 4)
LONG = document("the night was long and a story of the house |" * 40)


@pytest.fixture(scope="module")
def loaded(encoders):
    return {kind: load_encoder(encoders[kind]) for kind in KINDS}


def read(encoder, documents, layers=(4,), reading=Reading.WHOLE):
    with torch.no_grad():
        return encoder([encoder.split(each, reading) for each in documents], layers, summary=True)


def subwords_by_word(encoder, text, reading=Reading.WHOLE):
    split = encoder.split(text, reading)
    ids = torch.tensor([id for window in split.windows for id in window.ids[window.keep]])
    return [ids[split.subword_index[split.word_index == n]].tolist() for n in range(len(text))]


@pytest.mark.parametrize("kind", KINDS)
def test_vectors_and_attention_equal_the_plain_models(encoders, loaded, kind):
    (window,) = loaded[kind].split(MEDIUM, Reading.WHOLE).windows
    inputs = {"input_ids": torch.tensor([window.ids])}
    if kind == "longformer":
        inputs["global_attention_mask"] = (torch.arange(len(window.ids)) == 0).long()[None]
    plain = AutoModel.from_pretrained(encoders[kind], attn_implementation="eager")
    with torch.no_grad():
        output = plain(**inputs, output_attentions=True, output_hidden_states=True)
    if kind == "longformer":
        row = output.global_attentions[-1][0, :, :, 0]
    else:
        row = output.attentions[-1][0, :, 0]

    (encoded,) = read(loaded[kind], [MEDIUM], layers=(2, 4))
    assert torch.allclose(encoded.vectors[2], output.hidden_states[2][0, window.keep], atol=1e-5)
    assert torch.allclose(encoded.vectors[4], output.last_hidden_state[0, window.keep], atol=1e-5)
    assert torch.allclose(encoded.first_tokens, output.last_hidden_state[:, 0], atol=1e-5)
    attention = encoded.attention / len(encoded.attention)
    assert torch.allclose(attention, row.mean(dim=0)[window.keep], atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_padding_and_batch_order_change_nothing(loaded, kind):
    together = read(loaded[kind], [SHORT, LONG, MEDIUM])
    for text, batched in zip([SHORT, LONG, MEDIUM], together, strict=True):
        (alone,) = read(loaded[kind], [text])
        assert torch.allclose(alone.vectors[4], batched.vectors[4], atol=1e-4)
        assert torch.allclose(alone.attention, batched.attention, atol=1e-4)


def test_no_layer_above_the_last_needed_is_computed(encoders):
    encoder, calls = load_encoder(encoders["roberta"]), []
    encoder.model.encoder.layer[2].register_forward_hook(lambda *_: calls.append(1))
    (early,) = encoder([encoder.split(SHORT, Reading.WHOLE)], [2])
    assert not calls
    assert torch.equal(early.vectors[2], read(encoder, [SHORT], layers=(2, 4))[0].vectors[2])


def test_only_reading_by_sentence_keeps_sentences_apart(loaded):
    pair = [document("the film was long | a story"), document("the film was long | the night")]
    for reading, alike in ((Reading.SENTENCES, True), (Reading.WHOLE, False)):
        first, second = (
            each.vectors[4][0] for each in read(loaded["roberta"], pair, reading=reading)
        )
        assert torch.allclose(first, second, atol=1e-5) == alike


@pytest.mark.parametrize("kind", ["roberta", "bert"])
@pytest.mark.parametrize("reading", [Reading.WHOLE, Reading.SENTENCES])
@pytest.mark.parametrize("name", AWKWARD)
def test_every_word_is_read_within_the_limit(loaded, kind, reading, name):
    encoder, text = loaded[kind], words.from_text(name, AWKWARD[name])
    assert max(len(window.ids) for window in encoder.split(text, reading).windows) <= LIMIT
    special = set(encoder.tokenizer.all_special_ids) - {encoder.tokenizer.unk_token_id}
    for ids in subwords_by_word(encoder, text, reading):
        assert ids and not special & set(ids)


@given(some.lists(some.text("abcdé日.'🎬", min_size=1, max_size=12), min_size=1, max_size=60))
def test_each_word_gets_its_own_subwords(loaded, given_words):
    encoder = loaded["roberta"]
    found = subwords_by_word(encoder, words.from_sentences("a", [given_words]))
    assert [encoder.tokenizer.decode(ids).strip() for ids in found] == given_words


def test_a_word_without_subwords_shifts_no_other(loaded):
    plain = subwords_by_word(loaded["bert"], document("the film was long"))
    odd = subwords_by_word(loaded["bert"], document("the \u200b film was \u00ad long"))
    assert [odd[n] for n in (0, 2, 3, 5)] == plain


def test_a_word_scores_the_highest_of_its_subwords(loaded):
    split = loaded["roberta"].split(document("zqx the"), Reading.WHOLE)
    assert split.word_index.tolist() == [0, 0, 0, 1]
    assert split.max_by_word(torch.tensor([0.25, 0.75, 0.5, 0.125])).tolist() == [0.75, 0.125]


def test_a_longformer_from_roberta_starts_as_roberta_and_reads_4096(encoders, loaded):
    longformer = load_encoder(LONGFORMER_FROM + encoders["roberta"])
    ours, theirs = (read(each, [SHORT])[0].vectors[4] for each in (longformer, loaded["roberta"]))
    assert torch.allclose(ours, theirs, atol=1e-4)
    assert len(longformer.split(LONG, Reading.WHOLE).windows) == 1
    assert len(read(longformer, [LONG])[0].vectors[4]) >= len(LONG)


def test_its_quicker_frozen_form_computes_the_same(encoders):
    name = LONGFORMER_FROM + encoders["roberta"]
    quick, usual = (
        read(load_encoder(name, frozen=frozen), [LONG, MEDIUM, SHORT]) for frozen in (True, False)
    )
    for ours, theirs in zip(quick, usual, strict=True):
        assert torch.allclose(ours.vectors[4], theirs.vectors[4], atol=1e-4)
        assert torch.allclose(ours.first_tokens, theirs.first_tokens, atol=1e-4)
        assert torch.allclose(ours.attention, theirs.attention, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_surprise_is_minus_the_language_models_own_logit(encoders, loaded, kind):
    text = document("the the and")
    split = loaded[kind].split(text, Reading.WHOLE)
    ids, model = split.windows[0].ids, AutoModelForMaskedLM.from_pretrained(encoders[kind])
    with torch.no_grad():
        vectors = model.base_model(torch.tensor([ids])).last_hidden_state[0, 1:-1]
        expected = (
            model.get_output_embeddings().bias[ids[-2]]
            - model(torch.tensor([ids])).logits[0, -2, ids[-2]]
        )
    found = load_surprise(encoders[kind], None)(split.mean_by_word(vectors), split)
    assert found[-1].item() == pytest.approx(expected.item(), abs=1e-4)


def test_a_folder_without_a_model_says_what_it_should_hold(tmp_path):
    with pytest.raises(RationaleError, match="must hold a model and its tokenizer"):
        load_encoder(str(tmp_path))


def test_layers_are_chosen_by_number_share_or_name():
    assert sources.layers("last+50%+3", 12) == [3, 6, 12]
    for wrong in ("13", "0", "top", "150%", ""):
        with pytest.raises(RationaleError, match="layers 1 to 12"):
            sources.layers(wrong, 12)


@given(some.lists(some.integers(3, 1500) | some.integers(3, 60), max_size=80))
def test_batches_hold_each_window_once_with_little_padding(loaded, lengths):
    batches = list(loaded["roberta"].batches([Window([0] * n, slice(0, n)) for n in lengths]))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        own = [lengths[index] for index in batch]
        assert len(own) == 1 or len(own) * max(own) <= min(1024, sum(own) + 128)


def test_windows_of_like_length_share_a_batch(loaded):
    windows = [Window([0] * n, slice(0, n)) for n in (20, 200, 22, 21, 190)]
    assert list(loaded["roberta"].batches(windows)) == [[1, 4], [2, 3, 0]]
