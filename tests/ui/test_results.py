import json

from rationale.evaluation.costs import Epoch
from tests.reports.made_up import add_imported, add_run, correct
from tests.ui.driver import control, open_page, query_of, run, text_of

TABS = ("map", "f1", "runtime", "metrics", "curves", "training", "faithfulness", "paper")


def rows_of(app):
    """Return the systems of the page's first chart."""
    return json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["categoryarray"]


def test_threshold_curves_open_on_dev_unless_the_link_says_test(workspace):
    add_run(workspace)
    app = open_page("results?dataset=planted")
    assert query_of(app)["split"] == "test"
    app.session_state["address"].place.update({"tab": "curves"})
    assert query_of(run(app))["split"] == "dev"
    assert query_of(open_page("results?dataset=planted&tab=curves&split=test"))["split"] == "test"


def test_results_opens_on_the_runs_that_were_chosen_in_compare(workspace):
    add_run(workspace, "weighted", dataset="sample-essays")
    app = open_page("results?dataset=sample-essays&runs=sample-essays-mean-s1")
    assert rows_of(app)[2:] == ["Mean"]
    assert rows_of(run(control(app, "Add your runs").click()))[2:] == ["Mean", "Weighted"]


def test_dev_says_why_it_has_no_published_value(workspace):
    link = "results?dataset=fce&beside=&runs=fce-mean-s1&split="
    assert "none is shown on dev" in text_of(open_page(link + "dev"))
    assert "Published values: Bujel 2022" in text_of(open_page(link + "test"))


def test_a_sweeps_link_opens_that_sweep(workspace):
    metrics = dict.fromkeys(["train_loss", "dev_loss", "dev_map", "dev_token_f1"], 0.5)
    history = [Epoch(number=1, seconds=1, dev_document_f1=0.5, **metrics)]
    swept = {
        name: add_run(
            workspace, options={"beta": 2, "epochs": 2, name: value}, sweep=name, history=history
        )
        for name in ("beta", "epochs")
        for value in (3, 4)
    }
    for name, last in swept.items():
        app = open_page(f"results?dataset=planted&tab=training&runs={last.id}")
        assert control(app, "Setting").value == name


def test_results_names_its_own_cut_offs_beside_the_one_in_the_address(workspace):
    add_run(workspace)
    for tab in ("f1", "metrics", "paper"):
        text = text_of(open_page(f"results?dataset=planted&rule=threshold:0.25&tab={tab}"))
        assert "score ≥ 0.7" in text and "Yours, score ≥ 0.25, holds on Compare" in text


def test_a_partial_run_has_tables_of_its_own(workspace):
    add_run(workspace)
    add_imported(workspace, "Lucky", first=2)
    app = open_page("results?dataset=planted&tab=metrics")
    tables = [each.proto.body for each in app.get("html") if "<table" in each.proto.body]
    found = [("Mean" in each, "Lucky" in each) for each in tables]
    assert found == 2 * [(True, False)] + 2 * [(False, True)]


def test_a_system_that_cannot_follow_a_correction_is_said_to_be_left_out(workspace):
    add_run(workspace)
    add_run(workspace, "weighted", without=["scores"])
    correct(workspace)
    assert "1 of 2 systems have no values" in text_of(open_page("results?dataset=planted"))
    for tab in ("metrics", "faithfulness", "paper"):
        assert not open_page(f"results?dataset=planted&tab={tab}").error


def test_the_tabs_open_with_only_a_classifier(workspace):
    add_run(workspace, "bert", has_word_scores=False, without=["scores", "documents"])
    for tab in TABS:
        assert not open_page(f"results?dataset=planted&tab={tab}").error
