import pytest

from rationale.ui import shell, tour
from tests.ui.driver import control, open_page, query_of, run, text_of

ESSAYS = "dataset=sample-essays&runs=sample-essays-compositional-s1,sample-essays-mean-s1"

# Every page and tab of the first release, with words that only its content has.
RELEASED = {
    f"?{ESSAYS}&doc=essay-01&words=3-9&rule=top-k:0.1&view=table&order=worst": "Next",
    f"analyse?{ESSAYS}&tab=documents": "Click a row to read the document",
    f"analyse?{ESSAYS}&tab=head-to-head": "is ahead on",
    f"analyse?{ESSAYS}&tab=slices": "Slice by",
    f"analyse?{ESSAYS}&tab=error-types": "Error types, the commonest first",
    f"analyse?{ESSAYS}&tab=words": "False alarms: marked, but not evidence",
    f"analyse?{ESSAYS}&tab=scores": "the two histograms",
    "results?dataset=fce&tab=metrics": "?",
    "results?dataset=fce&tab=plausibility": "?",
    "results?dataset=fce&tab=faithfulness": "?",
    "results?dataset=fce&tab=rules": "in steps of a hundredth",
    "results?dataset=fce&tab=significance": "?",
    "results?dataset=fce&tab=runtime": "?",
    "results?dataset=fce&tab=training": "the epoch that was kept",
    "results?dataset=fce&tab=records": "The full record",
    "results?tab=sweeps": "Start a sweep",
    "notes": "?",
    "try": "Your text",
    "losses": "?",
    "sana?tab=document&dataset=sample-reviews&run=sample-reviews-bigru-task-s1": "?",
    "sana?tab=typed": "?",
    "sana?tab=accuracy": "?",
    "sana?tab=size": "?",
    "sana?tab=tvd": "?",
    "sana?tab=robustness": "?",
    "sana?tab=annotation": "?",
    "train?tab=train": "Start training",
    "train?tab=sweep": "Option to vary",
    "train?tab=load": "A run's folder or archive",
    "train?tab=apply": "score another",
    "train?tab=explain": "Methods",
    "train?tab=fresh": "A second classifier is trained",
    "datasets?tab=describe": "?",
    "datasets?tab=import": "?",
    "datasets?tab=scores": "?",
    "storage": "Disk use",
}


@pytest.fixture(autouse=True)
def _empty_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("RATIONALE_HOME", str(tmp_path))
    monkeypatch.setattr("rationale.ui.runs.device.show_estimate", lambda estimate: None)


@pytest.mark.parametrize(("link", "content"), RELEASED.items())
def test_a_released_link_leads_to_its_content(link, content):
    app = open_page(link)
    assert content in text_of(app) and not app.error


def test_the_tour_stops_at_every_page():
    app = run(control(open_page(""), "Take the tour").click())
    for number, (name, page) in enumerate(shell.PAGES.items(), start=1):
        shown = text_of(app)
        assert f"Tour, {number} of" in shown and tour.STOPS[name] in shown and page.purpose in shown
        last = number == len(shell.PAGES)
        app = run(control(app, "End the tour" if last else "Next stop").click())
    assert "tour" not in query_of(app)
