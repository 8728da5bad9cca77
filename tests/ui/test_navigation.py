from urllib.parse import urlencode

import pytest

from rationale.ui import tour
from rationale.ui.pages import PAGES
from tests.ui.driver import control, open_page, query_of, run, text_of

ESSAYS = "dataset=sample-essays&runs=sample-essays-compositional-s1,sample-essays-mean-s1"

# A link to each view, with words that only its content has.
VIEWS = {
    f"?{ESSAYS}&doc=essay-01&words=3-9&rule=top-k:0.1&view=table&order=worst": "Next",
    f"analyse?{ESSAYS}&tab=errors&by=error-types": "each in the first kind that fits",
    f"analyse?{ESSAYS}&tab=reliance": "See which verdicts flip",
    f"analyse?{ESSAYS}&tab=changes": "is ahead on",
    "results?dataset=fce&tab=metrics": "Token precision",
    "results?dataset=fce&tab=faithfulness": "Faithfulness asks whether",
    "results?dataset=fce&tab=curves": "in steps of a hundredth",
    "results?dataset=fce&tab=runtime": "whole fine-tuning steps",
    "results?dataset=fce&tab=training": "the epoch that was kept",
    "runs?dataset=fce&tab=manage&open=record": "The full record",
    "notes": "press Note",
    "try": "Your text",
    "losses": "Top-k Rest-0",
    "sana?tab=document&dataset=sample-reviews&run=sample-reviews-bigru-task-s1": "It classifies",
    "sana?tab=typed": "press Score",
    "sana?tab=experiments": "a person would have to judge",
    "train?tab=train": "Start training",
    "train?tab=train&sweep=1": "Option to vary",
    "train?tab=load": "A run's folder or archive",
    "train?tab=apply": "score another",
    "runs?tab=explain": "Methods",
    "runs?tab=command&command=fresh": "Second classifier",
    "datasets?tab=describe": "Statistics of",
    "datasets?tab=import": "before anything is stored",
    "runs?tab=import": "with a score for each word",
    "runs?tab=storage": "Disk use",
}


@pytest.fixture(autouse=True)
def _empty_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("RATIONALE_HOME", str(tmp_path))
    monkeypatch.setattr("rationale.ui.runs.form.show_estimate", lambda estimate: None)


@pytest.mark.parametrize(("link", "content"), VIEWS.items())
def test_a_link_leads_to_its_content(link, content):
    app = open_page(link)
    assert content in text_of(app) and not app.error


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
