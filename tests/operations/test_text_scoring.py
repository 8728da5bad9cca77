import numpy as np
import pytest

from rationale.errors import RationaleError
from rationale.models.encoders.encoder import Encoder
from rationale.operations import text_scoring
from rationale.reproduce import shipping
from rationale.systems import kinds
from rationale.workspace.runs import RunStore
from tests import tiny


def test_runs_that_share_an_encoder_share_one_pass(workspace, encoders, monkeypatch):
    variants = (
        "weighted",
        "mean",
        "roberta",
        "fresh-topk",
        "compositional",
        "evidence-rate",
        "random",
    )
    runs = [tiny.train(workspace, variant, encoders["roberta"], epochs=1) for variant in variants]
    scorer, passes, forward = text_scoring.Scorer(workspace), [], Encoder.forward
    monkeypatch.setattr(Encoder, "forward", lambda *a, **k: passes.append(1) or forward(*a, **k))
    for text in tiny.AWKWARD.values():
        passes.clear()
        document = text_scoring.typed_document(text)
        for run, prediction in zip(runs, scorer.score(runs, document), strict=True):
            if run.record.has_word_scores:
                assert np.isfinite(prediction.scores).sum() == len(document)
        assert document.text == text
        assert len(passes) == 2  # one over the whole text, and one by sentence


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n\t", "is empty"),
        ("a " * 3001, "3,000 words"),
        ("a" * 30_001, "30,000"),
    ],
    ids=["empty", "blank", "many words", "many characters"],
)
def test_a_text_outside_the_limits_is_refused(text, message):
    with pytest.raises(RationaleError, match=message):
        text_scoring.typed_document(text)


def test_shipping_keeps_one_seeds_scores_and_head_and_every_seeds_metrics(
    workspace, encoders, tmp_path
):
    for seed in (1, 2):
        run = tiny.train(workspace, "mean", encoders["roberta"], seed=seed)
        assert (
            shipping.finished(workspace, tiny.recipe("mean", encoders["roberta"], seed=seed)) == run
        )
        shipping.ship(workspace, run, tmp_path / "out")
    store = RunStore(tmp_path / "none", tmp_path / "out", workspace.datasets, workspace.dataset)
    first, second = store.open("planted-mean-s1"), store.open("planted-mean-s2")
    assert first.has_predictions("dev") and store.weights(first)
    assert not second.has_predictions("dev") and not store.weights(second)
    assert second.metrics("test") == pytest.approx(run.metrics("test"), abs=0.01)


def test_an_edit_encodes_only_its_sentence_and_scores_as_a_fresh_reading_does(
    workspace, encoders, monkeypatch
):
    whole, by_sentence = (
        tiny.train(workspace, variant, encoders["roberta"], epochs=1)
        for variant in ("mean", "compositional")
    )
    text = "The night was long. The film was {}. We all went home. The night was long."
    before, after = (text_scoring.typed_document(text.format(each)) for each in ("dull", "superb"))
    scorer, windows, read = text_scoring.Scorer(workspace), [], Encoder.read

    def noting(encoder, batch, *rest):
        windows.extend(encoder.tokenizer.decode(each.ids[each.keep]) for each in batch)
        return read(encoder, batch, *rest)

    scorer.score([by_sentence], before)
    monkeypatch.setattr(Encoder, "read", noting)
    found = scorer.score_some([whole, by_sentence], after, passes=1)
    assert list(found) == [by_sentence]
    assert ["".join(each.split()) for each in windows] == ["thefilmwassuperb."]
    (fresh,) = kinds.open_system(workspace, by_sentence).predict([after])
    assert len(windows) == 5
    assert found[by_sentence].scores == pytest.approx(fresh.scores, abs=1e-4)
    assert found[by_sentence].probability == pytest.approx(fresh.probability, abs=1e-4)

    monkeypatch.setattr("rationale.models.encoders.encoder._REMEMBERED_SUBWORDS", 0)
    for _ in range(2):
        windows.clear()
        scorer.score([by_sentence], after)
    assert len(windows) == 3  # past its limit it forgets, and a repeated sentence is read once
