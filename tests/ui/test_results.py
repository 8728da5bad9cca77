from tests.reports.made_up import add_imported, add_run, correct
from tests.ui.driver import control, open_page, query_of, run, text_of


def test_threshold_curves_open_on_dev_unless_the_link_says_test(workspace):
    add_run(workspace)
    app = open_page("results?dataset=planted&tab=curves&along=epochs&split=test")
    assert query_of(run(control(app, "Along").set_value("rules")))["split"] == "dev"
    app = open_page("results?dataset=planted&along=rules")
    assert query_of(app)["split"] == "test"
    app.session_state["address"].place.update({"tab": "curves"})
    assert query_of(run(app))["split"] == "dev"
    link = "results?dataset=planted&tab=curves&along=rules&split=test"
    assert query_of(open_page(link))["split"] == "test"


def test_results_names_its_own_cut_offs_beside_the_one_in_the_address(workspace):
    add_run(workspace)
    for view in ("metric=token_f1", "tab=metrics", "tab=paper"):
        text = text_of(open_page(f"results?dataset=planted&rule=threshold:0.25&{view}"))
        assert "score ≥ 0.7" in text and "Yours, score ≥ 0.25, holds on Compare" in text


def test_a_partial_run_has_a_table_of_its_own(workspace):
    add_run(workspace)
    add_imported(workspace, "Lucky", first=2)
    app = open_page("results?dataset=planted&tab=metrics")
    whole, part = (each.proto.body for each in app.get("html") if "<table" in each.proto.body)
    assert "Lucky" in part and "Lucky" not in whole and "Mean" not in part


def test_a_system_that_cannot_follow_a_correction_is_said_to_be_left_out(workspace):
    add_run(workspace)
    add_run(workspace, "weighted", without=["scores"])
    correct(workspace)
    assert "1 of 2 systems have no values" in text_of(open_page("results?dataset=planted"))
    for view in ("metrics", "metrics&part=significance", "faithfulness", "paper"):
        assert not open_page(f"results?dataset=planted&tab={view}").error


def test_the_views_open_with_only_a_classifier(workspace):
    add_run(workspace, "bert", has_word_scores=False, without=["scores", "documents"])
    parts = (f"metrics&part={part}" for part in ("classes", "significance", "runtime", "setup"))
    for view in ("overview", "faithfulness", "curves", "curves&along=epochs", "paper", *parts):
        assert not open_page(f"results?dataset=planted&tab={view}").error
