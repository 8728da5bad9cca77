import pytest

import rationale


def test_the_public_interface(workspace, encoders):
    workspace = rationale.Workspace()
    run = rationale.train(
        workspace, dataset="planted", variant="mean", encoder=encoders["bert"], epochs=1
    )
    dataset = workspace.dataset("planted")
    assert workspace.runs.open(run.id) == run and run in workspace.runs.of("planted")
    assert run.evaluate(dataset, "dev") == run.metrics("dev")
    assert run.evaluate(dataset, "dev", rationale.Rule("top-k", 1))["token_recall"] == 1
    document = dataset.split("dev")[1]
    prediction = run.predictions("dev")[document.id]
    assert len(prediction.scores) == len(document.words) == len(document.evidence)
    with pytest.raises(rationale.RationaleError):
        workspace.dataset("nope")
