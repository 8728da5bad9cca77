"""What is typed for a path, and is none, gets a message wherever a path is taken."""

import pytest

import rationale
from rationale.errors import RationaleError
from rationale.systems import plugins

PASTE = "a long paste " * 50
SERVER = {"url": "http://localhost:8000/v1", "model": "any", "dry_run": True}


@pytest.mark.parametrize("typed", ["~data/x.csv", PASTE], ids=["no user", "too long"])
def test_what_is_no_path_gets_a_message_from_every_call(workspace, monkeypatch, typed):
    where = {"dataset": "planted", "split": "dev"}
    with pytest.raises(RationaleError):
        rationale.load(workspace, typed)
    with pytest.raises(RationaleError):
        rationale.add_scores(workspace, scores=typed, **where)
    with pytest.raises(RationaleError):
        rationale.ask(workspace, template=typed, **where, **SERVER)
    with monkeypatch.context() as patch, pytest.raises(RationaleError):
        patch.setenv(plugins.VARIABLE, typed)
        plugins.load()


def test_a_name_that_is_not_utf_8_gets_a_message_and_leaves_no_run(workspace):
    scores = [each.evidence for each in workspace.dataset("planted").split("dev")]
    with pytest.raises(RationaleError, match="UTF-8"):
        rationale.add_scores(
            workspace, dataset="planted", split="dev", scores=scores, name="caf\udce9"
        )
    assert not workspace.runs.of("planted")
