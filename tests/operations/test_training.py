from dataclasses import replace

import numpy as np
import pytest

import rationale
from rationale.actions.load import Apply
from rationale.data import words
from rationale.data.spacing import Spacing
from rationale.operations import training
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.training.observer import Observer
from rationale.workspace.edits import correction
from tests import tiny


def rewritten(write):
    """The planted dataset, with each sentence as `write` gives it."""
    return {
        name: [
            replace(
                words.from_text(d.id, " ".join(write(" ".join(d.words[s])) for s in d.sentences)),
                label=d.label,
            )
            for d in split[:8]
        ]
        for name, split in tiny.planted().items()
    }


def test_a_run_reads_typed_and_imported_text_as_it_read_its_training_text(workspace, encoders):
    tiny.add_planted(workspace, "spaced", rewritten(lambda sentence: f"{sentence} !"))
    tiny.add_planted(workspace, "natural", rewritten(lambda sentence: f"{sentence}!".capitalize()))
    run = tiny.train(workspace, "weighted", encoders["roberta"], dataset="spaced", epochs=1)
    assert run.record.adaptation.spacing == Spacing(punctuation=True, lower_case=True)

    options = {"method": "gradient-x-input", "split": "dev"}
    own, other = (
        rationale.explain(workspace, run.id, dataset=name, **options)
        for name in ("spaced", "natural")
    )
    applied = Apply(run_id=run.id, dataset="natural").run(workspace, Observer())
    for first, second in ((run, applied), (own, other)):
        expected, found = (each.predictions("dev")["dev-1"].scores for each in (first, second))
        assert found == pytest.approx(expected, abs=1e-3)

    typed, spaced = (
        Scorer(workspace).score([run, applied, other], typed_document(text))
        for text in ("The film was long.", "the film was long .")
    )
    assert all(np.array_equal(a.scores, b.scores) for a, b in zip(typed, spaced, strict=True))


def test_a_few_documents_are_drawn_across_the_classes_alike_for_every_run(workspace, encoders):
    by_class = {k: sorted(split, key=lambda d: d.label) for k, split in tiny.planted().items()}
    dev = tiny.add_planted(workspace, "sorted", by_class).split("dev")
    choices = {"dataset": "sorted", "variant": "bigru", "encoder": encoders["roberta"], "epochs": 1}
    run = rationale.train(workspace, **choices, sample_size=4)
    explained = rationale.explain(
        workspace, run.id, dataset="sorted", method="gradient-x-input", sample_size=4
    )
    assert list(run.predictions("dev")) == list(explained.predictions("dev"))
    assert sorted(dev.find(id).label for id in run.predictions("dev")) == [0, 0, 1, 1]


@pytest.mark.parametrize(("variant", "resumes"), [("bigru", True), ("bigru-human", False)])
def test_a_correction_keeps_the_saved_epochs_unless_the_variant_reads_evidence(
    workspace, encoders, variant, resumes
):
    def stop(history, network):
        if len(history) == 2:
            raise KeyboardInterrupt

    recipe = tiny.recipe(variant, encoders["roberta"], epochs=3, patience=3)
    with pytest.raises(KeyboardInterrupt):
        training.train(workspace, recipe, Observer(epoch=stop))
    dataset = workspace.dataset("planted")
    document = dataset.split("train")[1]
    workspace.corrections.add(dataset, correction("train", document, ~document.evidence))
    steps = []
    training.train(workspace, recipe, Observer(step=lambda done, loss: steps.append(done)))
    assert (steps[0] > 1) == resumes
