"""Prepare does all that it can, and names whatever a lecture would still lack."""

import shutil

import pytest

from rationale.actions import prepare
from rationale.errors import RationaleError
from rationale.training.observer import Observer
from tests import tiny
from tests.missing_models import missing


def test_it_names_a_missing_encoder_and_word_list_and_fetches_the_rest(
    workspace, encoders, tmp_path, monkeypatch
):
    make = prepare.make_recipe
    monkeypatch.setattr(
        prepare, "make_recipe", lambda *a, **k: make(*a, **k, encoder=encoders["roberta"])
    )
    (word_list := tmp_path / "words.txt").write_text("superb\n")
    lost = tiny.train(workspace, "mean", encoders["bert"], epochs=1)
    tiny.train(workspace, "bigru-task", encoders["roberta"], epochs=1, word_list=str(word_list))
    word_list.unlink()
    shutil.rmtree(workspace.features)
    with missing(lost), pytest.raises(RationaleError) as failure:
        prepare.Prepare(dataset="planted").run(workspace, Observer())
    summary, *causes = str(failure.value).splitlines()
    assert encoders["bert"] in summary and str(word_list) in summary and len(causes) == 2
    assert any(workspace.features.iterdir())

    word_list.write_text("superb\n")
    assert prepare.Prepare(dataset="planted").run(workspace, Observer()) is None
