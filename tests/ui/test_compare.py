from dataclasses import replace

import numpy as np
import pytest

from rationale.data.dataset import About
from rationale.data.prediction import Prediction
from rationale.ui.widgets import evidence
from rationale.workspace.corrections import Change
from rationale.workspace.spec import Imported
from tests import tiny
from tests.ui.driver import control, open_page, query_of, run, text_of
from tests.viewer import made


def test_runs_with_one_name_have_columns_and_entries_of_their_own(workspace, scenes):
    dataset = workspace.dataset("planted")
    how = {"spec": Imported(name="Mistral", seed=1), "name": "Mistral"}
    runs = [made.tied(workspace, dataset, seed) for seed in (1, 2)]
    runs = [
        made.stored(workspace, dataset, lambda d, of=each: of.prediction("dev", d), **how)
        for each in runs
    ]
    ids = ",".join(each.id for each in reversed(runs))
    app = open_page(f"?dataset=planted&runs={ids}&doc=dev-2")
    assert query_of(app)["runs"] == ids
    options = control(app, "Runs").options
    assert len(set(options)) == len(options)
    assert len({each.title for each in scenes[-1].columns}) == 2
    for column, own in zip(scenes[-1].columns, reversed(runs), strict=True):
        assert column.scores == pytest.approx(own.predictions("dev")["dev-2"].scores)


@pytest.fixture
def shown(monkeypatch):
    """What the page last gave the evidence view."""
    last = {}
    monkeypatch.setattr(evidence, "show", lambda scene, **given: last.update(given, scene=scene))
    return last


def test_lanes_are_the_layout_from_three_runs_on_unless_the_link_names_another(workspace, shown):
    ids = [made.tied(workspace, workspace.dataset("planted"), seed).id for seed in range(3)]
    for count, query, view in ((2, "", "text"), (3, "", "lanes"), (3, "&view=text", "text")):
        open_page(f"?dataset=planted&doc=dev-1&words=1-2&runs={','.join(ids[:count])}{query}")
        assert (shown["scene"].view, shown["scene"].selection) == (view, (0, 2))
        around = [(each.id, each.view, each.selection) for each, _ in shown["neighbours"]]
        assert around == [("dev-0", view, None), ("dev-2", view, None)]


def test_correcting_leaves_the_documents_in_their_order(workspace, shown):
    documents = [tiny.document("a b c d e", 1, range(4 - n), f"d{n}") for n in range(3)]
    dataset = tiny.add_planted(workspace, "missed", {"dev": documents})
    nothing = np.zeros(5, np.float32)
    id = made.stored(workspace, dataset, lambda each: Prediction(id=each.id, scores=nothing)).id
    app = open_page(f"?dataset=missed&runs={id}&order=misses&correct=1")
    change = Change(client="a tab", number=1, action="unmark", words=range(3))
    workspace.corrections.apply(dataset, "dev", "d0", change)
    run(app)
    assert [id for id, _ in shown["documents"]] == ["d0", "d1", "d2"]
    run(app.toggle(key="url-correct").set_value(False))
    assert [id for id, _ in shown["documents"]] == ["d1", "d2", "d0"]


def test_a_run_that_scored_a_sample_opens_on_it_and_steps_through_it(workspace, shown):
    dataset = workspace.dataset("planted")
    id = made.stored(workspace, dataset, made.flat, only={"dev-4", "dev-7"}).id
    open_page(f"?dataset=planted&runs={id}")
    assert [id for id, _ in shown["documents"]] == ["dev-4", "dev-7"]
    assert shown["scene"].id == "dev-4" and shown["scene"].columns[0].scores


def test_a_cell_of_the_confusion_matrix_lists_its_documents_alone(workspace, shown):
    dataset = workspace.dataset("planted")
    tied = made.tied(workspace, dataset)
    open_page(f"?dataset=planted&runs={tied.id}&true=1&predicted=0")
    cell = [
        d.id for d in dataset.split("dev") if (d.label, tied.prediction("dev", d).label) == (1, 0)
    ]
    assert cell and [id for id, _ in shown["documents"]] == cell


def test_the_documents_with_remarks_can_be_listed(workspace, shown):
    def predict(document):
        plain = Prediction(id=document.id, probabilities=(0.5, 0.5))
        return replace(plain, remarks=(made.REMARK,)) if document.id == "dev-4" else plain

    id = made.stored(workspace, workspace.dataset("planted"), predict).id
    open_page(f"?dataset=planted&runs={id}&show=remarks")
    assert shown["documents"] == [("dev-4", "1 of 1 · dev-4")]
    assert shown["scene"].columns[0].remarks == (made.REMARK,)


def test_a_read_only_app_gives_out_no_site_of_restricted_text(workspace, scenes, monkeypatch):
    about = About(title="Letters", licence="For this course only.", restricted=True)
    workspace.datasets.add("letters", about, tiny.planted())
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    app = run(control(open_page("?dataset=letters"), "Site").click())
    assert "For this course only." in text_of(app) and "does not hand that text out" in text_of(app)
    assert not app.get("download_button") and not app.checkbox
