from urllib.parse import urlencode

import pytest

from rationale.ui import tour
from rationale.ui.pages import PAGES
from rationale.ui.widgets import url
from rationale.workspace.workspace import Workspace
from tests.ui.driver import control, open_page, query_of, run, text_of

ESSAYS = "dataset=sample-essays&runs=sample-essays-compositional-s1,sample-essays-mean-s1"

# What to open a page on, where its default has too little to show.
SUBJECTS = {"analyse": ESSAYS, "results": "dataset=fce", "runs": "open=record"}
# Words that only one page or tab has.
CONTENT = {
    "analyse/errors": "each in the first kind that fits",
    "analyse/reliance": "See which verdicts flip",
    "analyse/changes": "is ahead on",
    "results/metrics": "Token precision",
    "results/faithfulness": "Faithfulness asks whether",
    "results/curves": "in steps of a hundredth",
    "results/runtime": "whole fine-tuning steps",
    "results/training": "the epoch that was kept",
    "notes/": "press Note",
    "try/text": "Your text",
    "losses/": "Top-k Rest-0",
    "sana/typed": "press Score",
    "sana/experiments": "edits that flip",
    "train/train": "Start training",
    "train/load": "A run's folder or archive",
    "train/apply": "score another",
    "runs/manage": "The full record",
    "runs/explain": "Methods",
    "runs/import": "with a score for each word",
    "runs/storage": "Disk use",
    "datasets/describe": "Statistics of",
    "datasets/import": "before anything is stored",
}
LINKS = {
    f"?{ESSAYS}&doc=essay-01&words=3-9&rule=top-k:0.1&view=table&order=worst": "Figure",
    f"analyse?{ESSAYS}&tab=errors&by=error-types": "each in the first kind that fits",
    "results?tab=training": "Start a sweep",
    "sana?tab=document&dataset=sample-reviews&run=sample-reviews-bigru-task-s1": "It classifies",
    "train?sweep=1": "Option to vary",
    "runs?tab=command&command=fresh": "Second classifier",
}


@pytest.fixture(autouse=True)
def _empty_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("RATIONALE_HOME", str(tmp_path))
    monkeypatch.setattr("rationale.ui.runs.form.show_estimate", lambda estimate: None)


@pytest.mark.parametrize(("link", "content"), LINKS.items())
def test_a_link_leads_to_its_content(link, content):
    app = open_page(link)
    assert content in text_of(app) and not app.error


@pytest.mark.parametrize("page", PAGES)
def test_nothing_lies_deeper_than_a_page_and_a_tab(page, monkeypatch):
    tabs, draw = {}, url.view
    monkeypatch.setattr(url, "view", lambda views: tabs.update(views) or draw(views))
    link = f"{page}?{SUBJECTS.get(page, '')}"
    first = open_page(link)
    opened = {
        tab: open_page(f"{link}&tab={tab}") if position else first
        for position, tab in enumerate(list(tabs) or [""])
    }
    for tab, app in opened.items():
        assert not app.error and not app.radio and not app.tabs, tab
        assert [each.label for each in app.main.get("button_group")] in ([], ["View"]), tab
        assert [each.label for each in app.sidebar.get("button_group")] in ([], ["Split"]), tab
    for place, content in CONTENT.items():
        if place.startswith(f"{page}/"):
            assert content in text_of(opened[place.partition("/")[2]])


def test_the_tour_stops_at_every_page():
    app = run(control(open_page(""), "Take the tour").click())
    for number, (name, page) in enumerate(PAGES.items(), start=1):
        shown = text_of(app)
        assert f"Tour, {number} of" in shown and tour.STOPS[name] in shown and page.purpose in shown
        last = number == len(PAGES)
        app = run(control(app, "End the tour" if last else "Next stop").click())
    assert "tour" not in query_of(app)


def next_page(link, page):
    """Return the address of a page that is reached by the menu, after a link or a reload."""
    app = open_page(link).switch_page(f"pages/{page}.py")
    app.query_params.clear()
    return query_of(run(app))


def test_defaults_do_not_become_choices_by_a_reload():
    for left, page in (("results?tab=metrics&", "compare"), ("?", "datasets")):
        reloaded = left + urlencode(query_of(open_page(left)))
        assert next_page(reloaded, page) == query_of(open_page(page))


def test_choices_follow_the_reader_after_a_reload():
    chosen = {"dataset": "sample-reviews", "split": "test", "runs": "sample-reviews-mean-s1"}
    assert chosen.items() <= next_page(f"?{urlencode(chosen)}", "analyse").items()


@pytest.mark.parametrize("dataset", ["sample-reviews", "sample-essays", "sample-claims"])
def test_of_our_own_variants_only_auto_is_shown_unasked(dataset):
    ids = query_of(open_page(f"?dataset={dataset}"))["runs"].split(",")
    variants = {Workspace().runs.open(id).record.variant for id in ids}
    ours = {name for name in variants if name.startswith(("evidence-rate", "supervised"))}
    assert 2 <= len(ids) <= 4
    assert ours == (set() if dataset == "sample-claims" else {"evidence-rate-auto"})


def test_one_tabs_default_split_is_not_taken_for_anothers():
    app = open_page("runs?tab=import")
    assert query_of(app)["split"] == "test"
    assert query_of(run(app.button_group(key="url-tab").set_value("ask")))["split"] == "dev"
