import json
import threading
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as some
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from rationale.data import words
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.gating import GatedReader
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import LONGFORMER_FROM, Reading
from rationale.models.encoders.subwords import Window
from rationale.models.encoders.surprise import load_surprise
from rationale.models.encoders.vectors import load_vectors
from tests.tiny import AWKWARD, FILLER, KINDS, LIMIT, document

SHORT = document("the film was long")
MEDIUM = document("a story of the house with the night and " * 4)
LONG = document("the night was long and a story of the house |" * 40)
QUERY = document("was the story superb")


def asked(text, query=QUERY):
    return replace(text, query_part=query)


@pytest.fixture(scope="module")
def loaded(encoders):
    return {kind: load_encoder(encoders[kind]) for kind in KINDS}


def read(encoder, documents, layers=(4,), reading=Reading.WHOLE):
    with torch.no_grad():
        return encoder([encoder.split(each, reading) for each in documents], layers, summary=True)


def subwords_by_word(encoder, text, reading=Reading.WHOLE):
    split = encoder.split(text, reading)
    ids = torch.tensor(split.ids)
    return [ids[split.subword_index[split.word_index == n]].tolist() for n in range(split.words)]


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


@pytest.mark.parametrize("kind", KINDS)
def test_a_query_and_its_text_are_read_as_the_tokenizers_own_pair(encoders, loaded, kind):
    inputs = loaded[kind].tokenizer(QUERY.text, SHORT.text, return_tensors="pt")
    owners = inputs.sequence_ids()
    text, query = ([n for n, owner in enumerate(owners) if owner == which] for which in (1, 0))
    if kind == "longformer":
        inputs["global_attention_mask"] = (torch.arange(len(owners)) <= query[-1]).long()[None]
    with torch.no_grad():
        expected = AutoModel.from_pretrained(encoders[kind])(**inputs).last_hidden_state[0]
    _, encoded = read(loaded[kind], [MEDIUM, asked(SHORT)])
    assert torch.allclose(encoded.vectors[4], expected[text + query], atol=1e-4)


@pytest.mark.parametrize("reading", [Reading.WHOLE, Reading.SENTENCES])
def test_the_query_is_in_every_window_and_gets_their_mean(loaded, reading):
    encoder = loaded["roberta"]
    split = encoder.split(asked(LONG), reading)
    wanted = encoder.tokenizer(QUERY.text)["input_ids"]
    assert len(split.windows) > 5 and max(len(each.ids) for each in split.windows) <= LIMIT
    assert all(each.ids[: len(wanted)] == wanted for each in split.windows)
    found = subwords_by_word(encoder, asked(LONG), reading)
    assert [encoder.tokenizer.decode(ids).strip() for ids in found] == LONG.words + QUERY.words
    with torch.no_grad():
        alone = [encoder.model(torch.tensor([w.ids])).last_hidden_state[0] for w in split.windows]
    expected = torch.stack([each[1 : len(wanted) - 1] for each in alone]).mean(dim=0)
    (encoded,) = read(encoder, [asked(LONG)], reading=reading)
    assert torch.allclose(encoded.vectors[4][-len(expected) :], expected, atol=1e-4)


def test_closing_a_words_gate_equals_padding_it_in_every_window(loaded):
    encoder, text = loaded["bert"], asked(document("the film was long | the story was long"))
    split = encoder.split(text, Reading.SENTENCES)
    gates = torch.ones(1, split.words)
    gates[0, [1, len(text) + 2]] = 0  # "film" in the text, and "story" in the query
    film, story = (encoder.split.of_word(word) for word in ("film", "story"))
    windows = [
        replace(
            window,
            ids=[
                0 if id in (story if n in window.query else film) else id
                for n, id in enumerate(window.ids)
            ],
        )
        for window in split.windows
    ]
    with torch.no_grad():
        (gated,) = GatedReader(encoder, split, [4], summary=False, towards_padding=True)(gates)
        (padded,) = encoder([replace(split, windows=windows)], [4])
    assert windows != split.windows
    assert torch.allclose(gated.vectors[4], padded.vectors[4], atol=1e-5)


def test_chinese_is_read_alike_whether_or_not_its_words_came_apart(loaded):
    apart, joined = (
        words.from_sentences("a", [["电影", "很", "好"]]),
        words.from_text("a", "电影很好"),
    )
    first, second = (loaded["roberta"].split(each, Reading.WHOLE).ids for each in (apart, joined))
    assert first == second


@pytest.mark.parametrize("kind", ["gpt2", "qwen2"])
def test_a_decoder_is_refused_as_an_encoder_but_lends_its_word_vectors(encoders, tmp_path, kind):
    from transformers import AutoConfig

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=900, intermediate_size=16, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(encoders["roberta"]).save_pretrained(tmp_path)
    with pytest.raises(RationaleError, match=r"is a decoder.*Choose an encoder"):
        load_encoder(str(tmp_path))
    assert load_vectors(str(tmp_path), None).table.shape == (900, 16)


@pytest.mark.parametrize(
    ("kind", "file", "tokenizer"),
    [("big_bird", "spiece.model", "BigBird"), ("deberta-v2", "spm.model", "DebertaV2")],
)
def test_a_model_with_only_a_sentencepiece_file_loads(tmp_path, kind, file, tokenizer):
    """BigBird and DeBERTa-v3 are published so."""
    import sentencepiece
    from transformers import AutoConfig

    with (tmp_path / file).open("wb") as written:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([LONG.text, *FILLER]),
            model_writer=written,
            vocab_size=40,
            hard_vocab_limit=False,
            user_defined_symbols=["[CLS]", "[SEP]", "[MASK]", "[PAD]", "[UNK]", "<pad>"],
            minloglevel=2,
        )
    named = {"tokenizer_class": f"{tokenizer}Tokenizer"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(named))
    sizes = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=60, intermediate_size=16, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    encoder = load_encoder(str(tmp_path))
    found = subwords_by_word(encoder, asked(SHORT, document("a story")))
    assert [encoder.tokenizer.decode(ids) for ids in found] == [*SHORT.words, "a", "story"]
    assert read(encoder, [asked(SHORT)])[0].attention.isfinite().all()


def test_a_cached_model_with_bin_weights_loads_without_a_thread_or_kernels(
    encoders, tmp_path, monkeypatch
):
    """Both would call the hub: the thread to have the weights converted, and kernels for code."""
    from huggingface_hub import constants

    repository, commit = tmp_path / "models--someone--old", "a" * 40
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(commit)
    model, folder = AutoModel.from_pretrained(encoders["bert"]), repository / "snapshots" / commit
    model.config.save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoders["bert"]).save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    started, start = [], threading.Thread.start

    def unless_converting(thread):
        return started.append(thread.name) if "conversion" in thread.name else start(thread)

    monkeypatch.setattr(threading.Thread, "start", unless_converting)
    asked_for_kernels = []
    monkeypatch.setattr(
        type(model), "set_use_kernels", lambda self, use, *_: asked_for_kernels.append(use)
    )
    assert load_encoder("someone/old").revision == commit
    assert not started and asked_for_kernels == [False]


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
