from dataclasses import replace

import pytest

from rationale.data.dataset import About
from rationale.data.prediction import Prediction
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
    app = run(control(open_page(f"?dataset=planted&runs={ids}&doc=dev-1"), "Next →").click())
    assert query_of(app)["runs"] == ids
    options = control(app, "Runs").options
    assert len(set(options)) == len(options)
    assert len({each.title for each in scenes[-1].columns}) == 2
    for column, own in zip(scenes[-1].columns, reversed(runs), strict=True):
        assert column.scores == pytest.approx(own.predictions("dev")["dev-2"].scores)


def test_the_documents_with_remarks_can_be_listed(workspace, scenes):
    def predict(document):
        plain = Prediction(id=document.id, probabilities=(0.5, 0.5))
        return replace(plain, remarks=(made.REMARK,)) if document.id == "dev-4" else plain

    id = made.stored(workspace, workspace.dataset("planted"), predict).id
    app = open_page(f"?dataset=planted&runs={id}&show=remarks")
    assert control(app, "Document").options == ["1 of 1 · dev-4"]
    assert scenes[-1].columns[0].remarks == (made.REMARK,)


def test_a_read_only_app_gives_out_no_site_of_restricted_text(workspace, scenes, monkeypatch):
    about = About(title="Letters", licence="For this course only.", restricted=True)
    workspace.datasets.add("letters", about, tiny.planted())
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    app = run(control(open_page("?dataset=letters"), "Site").click())
    assert "For this course only." in text_of(app) and "does not hand that text out" in text_of(app)
    assert not app.get("download_button") and not app.checkbox
