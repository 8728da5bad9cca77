import numpy as np
import pytest

from rationale.data.prediction import Prediction
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import Rule
from rationale.operations import storing
from rationale.operations.what_if import Edit, what_if, why_not
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.ui.widgets import pick_table, queue
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.spec import Imported
from tests import tiny
from tests.ui.driver import control, open_page, query_of, run, text_of

TABS = ("findings", "errors", "reliance", "annotation", "changes")
WAYS = ("words", "Label")
SIGN_OFF = "sent from home"


@pytest.fixture
def tables(monkeypatch):
    """The rows of each table as it was last drawn, by its key. A link is given by its text."""
    drawn = {}

    def show(rows, *, key, **look):
        drawn[key] = [
            {name: cell.text if isinstance(cell, Link) else cell for name, cell in row.items()}
            for row in rows
        ]

    monkeypatch.setattr(pick_table, "show", show)
    return drawn


def signed(workspace, *, annotated):
    """Add the planted dataset with a sign-off after each positive document."""

    def sign(document):
        text = " ".join(document.words) + (f" {SIGN_OFF}" if document.label else "")
        evidence = np.flatnonzero(document.evidence) if annotated else None
        return tiny.document(text, document.label, evidence, document.id)

    splits = {name: list(map(sign, own)) for name, own in tiny.planted().items()}
    return tiny.add_planted(workspace, "signed", splits)


def add_run(workspace, dataset, marks, name="Mistral", seed=0):
    """Store a run that marks the words for which `marks` holds, in the text and the query."""

    def scores(document):
        return document and np.array(list(map(marks, document.words)), np.float32)

    chances = (1.0, *[0.0] * (len(dataset.classes) - 1))
    predictions = [
        Prediction(
            id=each.id,
            probabilities=chances,
            scores=scores(each),
            query_scores=scores(each.query_part),
        )
        for each in dataset.split("dev")
    ]
    result = Result(predictions={"dev": predictions}, costs=Costs(hardware="none"))
    spec = Imported(name=name, seed=seed)
    return storing.store(workspace, dataset, result, spec, Rule("threshold", 0.5), name=name).id


def column(workspace, rows, id):
    (title,) = (each for each in rows[0] if each.startswith(workspace.runs.open(id).record.name))
    return [row[title] for row in rows]


def test_it_opens_on_findings_whose_examples_are_one_click_away(workspace, tables):
    positives = [each for each in tiny.planted()["train"] if each.label]
    dataset = tiny.add_planted(workspace, "larger", {"dev": positives})
    app = open_page(f"analyse?dataset=larger&runs={add_run(workspace, dataset, 'film'.__eq__)}")
    assert "95% interval" in text_of(app) and "passages" not in tables
    app = run(app.button(key="finding:1").click())
    assert len(tables["passages"]) == 3 and query_of(app)["pick"] == "finding:1"


def test_the_kinds_add_up_and_equal_budgets_even_the_runs_out(workspace, tables):
    dataset = workspace.dataset("planted")
    eager = add_run(workspace, dataset, {"superb", "film"}.__contains__, "Eager")
    films = sum(each.words.count("film") for each in dataset.split("dev"))
    app = open_page(f"analyse?dataset=planted&runs={eager}&tab=errors&kind=all:{eager}&by=words")
    _, _, every, *kinds, classes = column(workspace, tables["kinds"], eager)
    assert int(every) == sum(map(int, kinds)) == films and classes == "5"
    assert [list(row.values()) for row in tables["slices"]] == [["film", str(films), films]]
    run(app.toggle(key="url-equal").set_value(True))
    share = column(workspace, tables["kinds"], eager)[0]
    assert tables["kinds"][0]["Kind"] == f"Words marked (people: {share})"


def test_a_slice_without_evidence_shows_its_false_alarms(workspace, tables):
    dataset = workspace.dataset("planted")
    id = add_run(workspace, dataset, "film".__eq__)
    films = sum(each.words.count("film") for each in dataset.split("dev") if not each.label)
    link = f"analyse?dataset=planted&runs={id}&tab=errors&kind=all:{id}&by=Label"
    open_page(f"{link}&pick={id}:{dataset.classes[0]}")
    assert column(workspace, tables["slices"], id)[0] == str(films)
    assert {row["Passage"].split()[0] for row in tables["passages"]} == {"film"}


def test_runs_with_one_name_are_told_apart_in_every_list(workspace, tables):
    dataset = workspace.dataset("planted")
    right = add_run(workspace, dataset, lambda word: word == "superb")
    wrong = add_run(workspace, dataset, lambda word: word == "film")
    link = f"analyse?dataset=planted&runs={wrong},{right}"
    open_page(f"{link}&tab=errors")
    assert len(tables["kinds"][0]) == 3
    app = open_page(f"{link}&tab=changes")
    assert len(set(control(app, "Runs").options)) == len(set(control(app, "From").options)) == 2
    assert "ahead on 5 of 5" in text_of(app) and "ahead on 0 of 5" in text_of(app)
    app = run(control(app, "From").set_value(right))
    (ahead,) = (each for each in app.button if "ahead on 5 of 5" in each.label)
    assert query_of(run(ahead.click()))["runs"] == f"{right},{wrong}"


def test_what_changed_tells_runs_from_systems(workspace, tables):
    dataset = workspace.dataset("planted")
    good, bad = (
        [add_run(workspace, dataset, word.__eq__, word, seed) for seed in (1, 2)]
        for word in ("superb", "film")
    )

    def said(*ids):
        return text_of(open_page(f"analyse?dataset=planted&runs={','.join(ids)}&tab=changes"))

    # Five documents with evidence cannot prove even the widest lead.
    of_one, of_two_systems = said(*good), said(bad[0], good[0])
    assert "As two runs, chance could explain it" in of_two_systems
    assert "As systems, not significant" in of_two_systems
    assert "seeds of one system" in of_one and "95% interval" not in of_one
    spans = str(sum(each.words.count("superb") for each in dataset.split("dev")))
    mended = {"Change": "Spans of evidence newly found", "Count": spans, "Between seeds": "0 to 0"}
    assert mended in tables["changes"]


def test_without_evidence_every_tab_still_answers(workspace, tables):
    dataset = signed(workspace, annotated=False)
    ids = [add_run(workspace, dataset, word.__eq__, word) for word in ("superb", "home")]
    link = f"analyse?dataset=signed&runs={','.join(ids)}"
    said = {tab: text_of(open_page(f"{link}&tab={tab}")) for tab in TABS}
    assert "may be a shortcut" in said["findings"] and "Is it a real reason" in said["findings"]
    assert "Nobody has marked evidence" in said["errors"]
    assert [row[f"Predicted {dataset.classes[0]}"] for row in tables["confusion"]] == ["5", "5"]
    assert SIGN_OFF in [row["Phrase"] for row in tables["relied"]]
    assert "Read where they differ most" in said["changes"]


def test_what_if_says_that_an_imported_run_cannot_answer(workspace):
    id = add_run(workspace, workspace.dataset("planted"), "superb".__eq__)
    app = open_page(f"analyse?dataset=planted&runs={id}&tab=reliance")
    assert why_not(workspace, workspace.runs.open(id)) in text_of(app)
    assert control(app, "See which verdicts flip").disabled
    assert "Ignore it and retrain" not in text_of(app)


def test_a_shortcut_leads_to_what_if_and_to_a_run_that_ignores_it(
    workspace, encoders, tables, monkeypatch
):
    signed(workspace, annotated=True)
    before = tiny.train(workspace, "mean", encoders["roberta"], dataset="signed")
    app = open_page(f"analyse?dataset=signed&runs={before.id}")
    app = run(control(app, "What if?").click())
    phrase = query_of(app)["phrase"]
    assert SIGN_OFF in phrase
    app = run(control(app, "See which verdicts flip").click())
    (effect,) = what_if(workspace, [before], "dev", Edit(phrase))
    assert tables["effects"][0]["Flipped, of edited"].split()[0] == str(len(effect.flips))
    assert tables["effects"][0]["Accuracy"].endswith(f"→ {effect.accuracy_after:.1%}")

    monkeypatch.setattr(queue, "submit", lambda _, action: action.run(workspace, Observer()))
    app = run(run(control(app, "Ignore it and retrain").click()))
    assert "Retrained. Accuracy" in text_of(app)
    run(control(app, "See what changed").click())
    assert ("ignore", phrase) in [(row["What differs"], row["To"]) for row in tables["settings"]]


@pytest.mark.parametrize("part", ["text", "query"])
def test_the_words_of_the_query_are_judged_apart(workspace, tables, part):
    dataset = workspace.dataset("sample-claims")
    id = add_run(workspace, dataset, lambda word: False)
    documents = [each.query_part if part == "query" else each for each in dataset.split("dev")]
    evidence = sum(each.evidence.sum() for each in documents)
    link = f"analyse?dataset=sample-claims&runs={id},sample-claims-supervised-s1&part={part}"
    for view in (*TABS, *(f"errors&by={way}" for way in WAYS), f"errors&kind=classes:{id}"):
        assert not open_page(f"{link}&tab={view}").error
    assert evidence and column(workspace, tables["kinds"], id)[2] == str(evidence)


def test_a_link_with_an_outdated_pick_opens_without_it(workspace, tables):
    link = "analyse?dataset=sample-essays&runs=sample-essays-mean-s1"
    for view in ("errors&by=words&kind=x:y", "errors&by=error-types", "findings", "changes"):
        assert not open_page(f"{link}&tab={view}&pick=x:9:99").error
    assert "slices" in tables and "passages" not in tables


@pytest.mark.parametrize("tab", TABS)
def test_a_tab_copes_with_a_run_without_word_scores_and_with_no_run(workspace, tab):
    runs = "sample-reviews-roberta-s1,sample-reviews-random-s1"
    app = open_page(f"analyse?dataset=sample-reviews&equal=1&runs={runs}&tab={tab}")
    assert not app.error
    app = run(control(app, "Runs").set_value([]))
    assert not app.error and "run" in app.info[0].value
