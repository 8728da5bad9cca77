"""The file for a supervisor, and with it the evidence view by itself: no server is needed."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from rationale.data import words
from rationale.data.dataset import About
from rationale.data.prediction import Prediction
from rationale.evaluation.finding import ORDERS
from rationale.evaluation.metrics import judge, summarise
from rationale.evaluation.rules import Rule
from rationale.viewer import site
from rationale.viewer.exports import ink
from rationale.viewer.scene import Scene
from rationale.workspace.current_metrics import measure
from rationale.workspace.scored_split import ScoredSplit
from tests import tiny
from tests.browser.accessibility import serious_faults
from tests.viewer import made

pytestmark = pytest.mark.browser

HOSTILE = '</script><img src=x onerror="window.hit=1"><!-- ${1} "module:0"'
WORD_METRICS = ("token_precision", "token_recall", "token_f1")


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a site from the disk. A request for anything else fails the test."""
    requests = []

    def open(content, place="", **settings):
        file = tmp_path / f"site-{len(requests)}.html"
        file.write_text(content, encoding="utf-8")
        app = tab("file://", offline=True, **settings)
        app.page.on("request", lambda request: requests.append(request.url))
        app.page.goto(f"{file.as_uri()}#{place}")
        app.page.locator("#site .toolbar").first.wait_for()
        return app

    yield open
    assert all(url.startswith(tmp_path.as_uri()) for url in requests)


def shown(app, row):
    return app.view.locator(f"[data-rest={row}] b").evaluate_all("c => c.map(e => e.exact)")


def listed(app):
    options = app.page.get_by_role("combobox", name="Document").locator("option")
    return options.evaluate_all("options => options.map(each => each.value)")


def test_colours_and_metrics_equal_pythons_with_ties_and_unread_words(opened, served):
    dataset = served.dataset("planted")
    run, document = made.tied(served, dataset), max(dataset.split("dev")[1::2], key=len)
    app = opened(site.page(dataset, "dev", [run]), f"doc={document.id}")
    scene = Scene.of(dataset, "dev", document.id, [run])

    def check(rule):
        assert app.states(1) == scene.text.states(scene.columns[0], rule)
        own = summarise([judge(document, run.prediction("dev", document), rule)])
        whole = measure(run, dataset, "dev", rule)
        assert shown(app, "document") == pytest.approx([own[each] for each in WORD_METRICS])
        assert shown(app, "split") == pytest.approx([whole[each] for each in WORD_METRICS])

    for name, kind in (("Threshold", "threshold"), ("Top k", "top-k")):
        for step in (1, 29, 30, 70, 90, 100):
            app.slide(name, step)
            check(Rule(kind, step / 100))
    app.page.evaluate("id => { location.hash = `doc=${id}&rule=threshold:0.437` }", document.id)
    expect(app.view.locator(".slider.active")).to_contain_text("0.437")
    check(Rule("threshold", 0.437))
    assert "unread" in app.states(1)
    whole, cells = measure(run, dataset, "dev"), app.page.locator(".metrics-section td")
    wanted = [100 * whole[name] for name in ("map", "document_f1", "document_accuracy")]
    assert list(map(float, cells.all_inner_texts())) == pytest.approx(wanted, abs=0.0501)

    app.slide("Threshold", 70)
    scores, states = run.prediction("dev", document).scores, np.array(app.states(1))
    assert set(states[:41][scores[:41] == np.float32(0.7)]) <= {"hit", "false"}


def test_a_threshold_from_dev_is_held_out_until_the_reader_sets_one(opened, served):
    dataset = served.dataset("sample-claims")
    run = served.runs.open("sample-claims-evidence-rate-s1")
    held_out, fitted = (measure(run, dataset, "dev", rule) for rule in (None, run.record.rule))
    assert held_out["token_f1"] < fitted["token_f1"]
    app = opened(site.page(dataset, "dev", [run]))
    assert shown(app, "split") == pytest.approx([held_out[each] for each in WORD_METRICS])
    app.slide("Threshold", round(100 * run.record.rule.value))
    assert shown(app, "split") == pytest.approx([fitted[each] for each in WORD_METRICS])


def test_search_filters_orders_and_notes_lead_to_the_apps_documents(opened, served):
    dataset, rule = served.dataset("planted"), Rule("threshold", 0.7)
    runs = [made.tied(served, dataset, seed) for seed in (1, 2)]
    link = {"dataset": dataset.id, "split": "dev", "doc": "dev-3", "words": "2-3"}
    served.notes.add(scene="{}", link=link, remark=HOSTILE, tag="odd", starred=True)
    served.notes.add(scene="{}", link=link | {"split": "test"}, remark="No", tag="", starred=False)
    app = opened(site.page(dataset, "dev", runs, rule, site.notes_on(served, dataset, "dev")))
    for name, order in ORDERS.items():
        app.page.get_by_role("combobox", name="Order").select_option(name)
        assert listed(app) == list(ScoredSplit(dataset, "dev", rule).ranked(order, runs)), name
    app.page.get_by_role("combobox", name="Order").select_option("dataset")
    app.page.get_by_role("combobox", name="Show").select_option(label="True label: negative")
    assert listed(app) == [f"dev-{n}" for n in range(0, 10, 2)]
    app.page.get_by_label("Search").fill("SUPERB")
    app.sees("No document passes")
    app.page.get_by_role("combobox", name="Show").select_option("all")
    assert listed(app) == [f"dev-{n}" for n in range(1, 10, 2)]
    assert set(app.view.locator(".text [data-found]").all_inner_texts()) == {"superb"}

    assert app.page.locator("section .remark").all_inner_texts() == [HOSTILE]
    app.page.get_by_role("button", name="dev-3, words 2-3").click()
    expect(app.view.locator(".human .text [data-selected]")).to_have_count(2)
    app.page.keyboard.press("ArrowRight")
    app.page.reload()
    app.shows("dev-5")


def test_awkward_and_hostile_texts_stay_text_in_order_and_within_their_panel(opened, served):
    mixed = {"mixed": "IBM היא חברה גדולה בעיר New York מאז", "japanese": "この映画は長い。"}
    texts = tiny.AWKWARD | mixed | {HOSTILE: HOSTILE}
    documents = [replace(words.from_text(id, text), label=0) for id, text in texts.items()]
    about = About(title=HOSTILE, description=HOSTILE, classes=(HOSTILE, "b"), content_warning="Odd")
    dataset = served.datasets.add("awkward", about, {"dev": documents})
    run = made.stored(
        served, dataset, lambda each: Prediction(id=each.id, scores=np.ones(len(each), np.float32))
    )
    app = opened(site.page(dataset, "dev", [run]))
    app.sees("Content warning: Odd")
    assert not app.view.count()
    app.page.get_by_role("button", name="Show the text").click()
    for document in documents:
        assert app.words(1).all_text_contents() == document.words
        assert set(app.states(1)) == {"marked"}
        assert app.view.locator(".text").first.evaluate("e => e.scrollWidth <= e.clientWidth")
        block = app.view.locator(".text p").first
        assert (block.get_attribute("dir") == "rtl") == (document.id in ("right-to-left", "mixed"))
        assert block.get_attribute("lang") == {"chinese": "zh", "japanese": "ja"}.get(document.id)
        if document.id == "mixed":
            app.view.locator(".text").first.evaluate("e => (e.style.whiteSpace = 'nowrap')")
            lefts = app.words().evaluate_all("s => s.map(e => e.getBoundingClientRect().left)")
            assert np.argsort(lefts).tolist() == [7, 5, 6, 4, 3, 2, 1, 0]
        app.page.keyboard.press("ArrowRight")
    assert app.page.evaluate("[window.hit ?? 0, document.images.length]") == [0, 0]
    assert app.page.title() == app.page.locator("h1").inner_text() == f"{HOSTILE}, dev"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_query_classes_signs_and_remarks_are_shown_accessibly(opened, served, scheme):
    dataset, rule = served.dataset("sample-claims"), Rule("threshold", 0.2)
    run, document = made.signed(served, dataset), dataset.split("dev")[0]
    app = opened(site.page(dataset, "dev", [run], rule), color_scheme=scheme)
    app.view.get_by_title("It has remarks").click()
    app.sees(made.REMARK)
    query = app.view.locator(".run .query span")
    assert query.all_text_contents() == document.query_words
    assert query.first.bounding_box()["y"] < app.words(1).first.bounding_box()["y"]
    whole = measure(run, dataset, "dev", rule)
    assert shown(app, "query-split") == pytest.approx([whole[f"query_{n}"] for n in WORD_METRICS])
    assert not serious_faults(app.page.locator("html"))

    app.page.get_by_role("button", name="Scores", exact=True).click()
    for label, name in enumerate(dataset.classes):
        app.page.get_by_role("combobox", name="Scores for").select_option(label=name)
        app.sees(f"Scores for {name}")
        wanted = run.prediction("dev", document).for_class(label)
        for spans, scores in ((app.words(1), wanted.scores), (query, wanted.query_scores)):
            lines = spans.evaluate_all("s => s.map(e => getComputedStyle(e).textDecorationLine)")
            assert [line == "overline" for line in lines] == (scores < 0).tolist()
    assert not serious_faults(app.view)
    for name in ("Table", "Lanes", "Columns", "Present"):
        app.page.get_by_role("button", name=name).click()
        assert not serious_faults(app.view)


def test_an_epoch_brings_its_own_scores_and_pulls_to_every_segment(opened, served):
    dataset = served.dataset("sample-claims")
    run, document = made.signed(served, dataset), dataset.split("dev")[0]
    app, scene = (
        opened(site.page(dataset, "dev", [run])),
        Scene.of(dataset, "dev", document.id, [run]),
    )

    def columns(segment, score, pull):
        scores, pulls = ([each] * len(segment.words) for each in (score, pull))
        return [segment.columns[0].having(scores=scores, pulls=pulls).model_dump(mode="json")]

    frames = [[columns(each, *epoch) for each in scene.segments] for epoch in ((0.25, 1), (1, -1))]
    show = "({ view }, frames) => view.show({ ...view.scene, view: 'scores' }, { frames })"
    app.view.evaluate(show, frames)
    drawn = "s => s.map(e => `${e.style.getPropertyValue('--score')} ${e.dataset.pull}`)"
    words = app.view.locator(".run :is(.text, .query) span")
    assert set(words.evaluate_all(drawn)) == {"100% -1"}
    app.slide("Epoch", 0)
    app.states(1)
    assert set(words.evaluate_all(drawn)) == {"25% 1"}


def test_a_site_opens_on_a_document_that_a_sampled_run_scored(opened, served):
    dataset = served.dataset("planted")
    sampled = made.stored(served, dataset, made.flat, only={"dev-4", "dev-7"})
    app = opened(site.page(dataset, "dev", [sampled]))
    assert app.page.get_by_role("combobox", name="Document").input_value() == "dev-4"


def test_each_state_has_a_line_of_its_own(opened, served):
    dataset = served.dataset("planted")
    document = max(dataset.split("dev")[1::2], key=len)
    app = opened(site.page(dataset, "dev", [made.tied(served, dataset)]), f"doc={document.id}")
    lines = """e => {
        const style = getComputedStyle(e);
        const under = style.borderBottomColor !== "rgba(0, 0, 0, 0)" && style.borderBottomStyle;
        return String([under, style.outlineStyle, style.textDecorationLine]);
    }"""
    states = ("plain", "hit", "false", "miss", "unread")
    drawn = {app.view.locator(f".run .text .{each}").first.evaluate(lines) for each in states}
    assert len(drawn) == len(states)


def test_small_scores_are_printed_as_in_the_figures_and_never_as_zero(opened, served):
    dataset, draw = served.dataset("sample-reviews"), np.random.default_rng(0)

    def attention(document):
        return Prediction(id=document.id, scores=np.float32(draw.dirichlet([0.3] * len(document))))

    runs = [made.stored(served, dataset, attention, rule=Rule("top-k", 0.1))]
    app = opened(site.page(dataset, "dev", runs), "view=table")
    cells = app.view.locator(".sheet td").all_text_contents()
    scene = Scene.of(dataset, "dev", "review-01", runs)
    assert cells == ink.columns(scene, scene.text)[1].cells
    scores = runs[0].predictions("dev")["review-01"].scores
    assert list(map(float, cells)) == pytest.approx(scores, rel=0.051, abs=0)


def test_a_presentation_keeps_the_keyboard_and_takes_each_quick_key_once(opened, served):
    dataset = served.dataset("sample-reviews")
    app = opened(site.page(dataset, "dev", [made.tied(served, dataset)]), "doc=review-03")
    app.page.get_by_role("button", name="Present").press("Enter")
    expect(app.view).to_have_attribute("data-shows", "text")
    for key, shows in (("Space", "evidence"), ("ArrowRight", "runs")):
        app.page.keyboard.press(key)
        expect(app.view).to_have_attribute("data-shows", shows)
    text = app.view.locator(".area").element_handle()
    top = text.evaluate("e => e.scrollTop")
    app.page.keyboard.press("ArrowDown")
    app.page.wait_for_function("([text, top]) => text.scrollTop > top", arg=[text, top])
    for _ in range(12):
        app.page.keyboard.press("Tab")
        assert app.page.evaluate("document.activeElement.matches('dialog *, body')")
    app.view.locator(".text").first.focus()
    for _ in range(2):
        app.page.keyboard.press("ArrowRight")
    app.shows("review-04")
    expect(app.view).to_have_attribute("data-shows", "evidence")
    app.page.keyboard.press("Escape")
    expect(app.page.get_by_role("button", name="Present")).to_be_focused()


@pytest.mark.corpora
def test_three_hundred_reviews_with_six_runs_fit_in_ten_megabytes(opened, corpora):
    dataset = corpora.dataset("imdb-pos")
    variants = ("compositional", "evidence-rate", "mean", "weighted", "fresh-topk", "random")
    runs = [corpora.runs.open(f"imdb-pos-{each}-s1") for each in variants]
    content = site.page(dataset, "test", runs)
    assert len(content.encode()) < 10_000_000
    app = opened(content)
    assert len(listed(app)) == 300
    app.slide("Threshold", 70)
    app.states(1)
    f1s = [measure(run, dataset, "test", Rule("threshold", 0.7))["token_f1"] for run in runs]
    assert shown(app, "split")[2::3] == pytest.approx(f1s)


def test_a_findings_examples_are_one_click_away_and_lead_to_their_words(opened, served):
    documents = [tiny.document(f"a superb film {n}", n % 2, [1], f"a&{n}") for n in range(40)]
    dataset = served.datasets.add("alike", About(title="Alike"), {"dev": documents})
    ones = np.ones(4, np.float32)
    run = made.stored(served, dataset, lambda each: Prediction(id=each.id, scores=ones))
    app = opened(site.page(dataset, "dev", [run]))
    finding = app.page.locator(".findings-section details", has_text="marks 100% of the words")
    expect(finding.locator("li").first).to_be_hidden()
    finding.locator("summary").click()
    expect(finding.locator("li").filter(visible=True)).to_have_count(3)
    finding.get_by_role("link").last.click()
    words = finding.locator("b").last.inner_text().split()
    expect(app.view.locator(".human .text [data-selected]")).to_have_text(words)
