"""Who annotates, what they are shown, and whose marks a retraining uses."""

import pytest

from rationale.data.dataset import About
from tests import tiny
from tests.ui.driver import control, open_page, run, text_of


@pytest.fixture
def dataset(workspace):
    """Its imported annotator, renamed to Ann, has marked one of two documents."""
    documents = [tiny.document("a dull film", 1, [1], "hers"), tiny.document("b c", 1, id="bare")]
    added = workspace.datasets.add("mine", About(title="mine"), {"train": documents})
    workspace.corrections.rename_annotator(added, "model", "Ann")
    return workspace.dataset("mine")


def named(app, name):
    control(app, "Your name").set_value(name)
    return run(control(app, "Start annotating").click())


def test_nothing_can_be_marked_without_a_name_even_by_an_annotators_link(dataset, scenes):
    app = named(open_page("annotate?dataset=mine&annotator=model"), "  ")
    assert "An annotator needs a name" in text_of(app) and not scenes


def test_an_imported_annotator_is_shown_their_own_marks(dataset, scenes):
    app = named(open_page("annotate?dataset=mine&doc=hers"), "Ann")
    assert not scenes
    run(control(app, "I am Ann: continue").click())
    assert (scenes[-1].id, scenes[-1].text.evidence) == ("hers", [1])


def test_marks_that_would_not_count_are_not_retrained_on_unasked(workspace, dataset, scenes):
    workspace.corrections.choose_reference(dataset, "Ann")
    app = named(open_page("annotate?dataset=mine"), "Bo")
    assert scenes[-1].id == "bare" and "Retrain with" not in text_of(app)
    app = run(control(app, "Count everyone's marks").click())
    assert workspace.dataset("mine").reference == "(union)" and "Retrain with" in text_of(app)


def test_annotators_are_shown_by_name(workspace, dataset, scenes):
    bo = workspace.corrections.add_annotator(dataset, "Bo")
    marks = dataset.split("train")[0].evidence
    workspace.corrections.annotate(dataset, "train", "hers", bo, marks)
    workspace.corrections.choose_reference(workspace.dataset("mine"), "Bo")
    app = open_page("datasets?dataset=mine&tab=annotators")
    assert control(app, "What counts as evidence").options[2:] == ["Only Bo", "Only Ann"]
    assert bo not in text_of(app)
    assert "New name" in text_of(run(control(app, "Rename an annotator").click()))
