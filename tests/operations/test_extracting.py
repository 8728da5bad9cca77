"""`rationale extract` and `run.extract`, with a system that marks listed words."""

import csv
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rationale
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.systems import plugins
from tests import tiny
from tests.commands import command

PLUGIN = '''
from dataclasses import dataclass
from rationale import Prediction

@dataclass(frozen=True)
class Listed:
    """Marks praise and formulas, and any word that the query has."""

    def predict(self, documents, progress):
        for each in documents:
            listed = {"superb": 1, "fun": 0.5, **dict.fromkeys(each.query_words or (), 1)}
            scores = [listed.get(w.lower(), w[0] in "=+-@\\x02") for w in each.words]
            chances = (0.25, 0.75) if any(scores) else (0.875, 0.125)
            yield Prediction(id=each.id, scores=scores, probabilities=chances)

SYSTEMS = {"listed": Listed()}
'''
COLUMNS = ["id", "label", "probability", "phrase", "start", "end", "score"]
TEXTS = {"007": "  İt's  🙂 Superb\n fun, no?", "b": "Dull.", "c": "superb, superb"}
ROWS = [
    ["007", "positive", 0.75, "Superb\n fun", 10, 21, 0.75],
    ["b", "negative", 0.875, None, None, None, None],
    ["c", "positive", 0.75, "superb", 0, 6, 1],
    ["c", "positive", 0.75, "superb", 8, 14, 1],
]


@pytest.fixture
def run(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv(plugins.VARIABLE, "")
    (tmp_path / "listed.py").write_text(PLUGIN)
    plugins.use([tmp_path / "listed.py"])
    yield rationale.train(workspace, dataset="planted", variant="listed")
    plugins.use([])
    plugins.load()


@pytest.fixture
def extracted(run, tmp_path):
    """Return a function that writes a file, and gives the rows that the command makes of it."""

    def extract(name, content, *flags):
        (tmp_path / name).write_text(content, encoding="utf-8", newline="")
        command("extract", run.id, tmp_path / name, "--output", tmp_path / "out.jsonl", *flags)
        with (tmp_path / "out.jsonl").open() as lines:
            return [list(json.loads(line).values()) for line in lines]

    return extract


def rows(frame):
    assert list(frame.columns) == COLUMNS
    return frame.astype(object).where(frame.notna(), None).values.tolist()


def test_each_phrase_is_a_row_and_a_text_without_one_keeps_its_own(run, extracted):
    table = pd.DataFrame({"id": list(TEXTS), "text": list(TEXTS.values()), "year": 2020})
    assert rows(run.extract(TEXTS)) == rows(run.extract(table)) == ROWS
    assert extracted("a.csv", table.to_csv(index=False)) == ROWS
    assert extracted("a.txt", table.to_csv(index=False, sep="\t")) == ROWS
    assert extracted("a.jsonl", table.to_json(orient="records", lines=True)) == ROWS
    assert rows(run.extract(TEXTS, Rule("threshold", 0.9)))[0][3:] == ["Superb", 10, 16, 1]


def test_texts_without_ids_are_numbered_and_an_empty_one_has_no_class(run, extracted):
    assert rows(run.extract(["", "fun"])) == [
        ["1", *[None] * 6],
        ["2", "positive", 0.75, "fun", 0, 3, 0.5],
    ]
    assert rows(run.extract("fun")) == rows(run.extract(pd.Series(["fun"])))
    named = pd.Series(["fun"], pd.Index(["x"], name="id"))
    assert list(run.extract(named)["id"]) == ["x"]
    found = extracted("a.txt", 'text, "data\r\n\r\n fun\tat last\r\n')
    assert [(row[0], row[4]) for row in found] == [("1", None), ("3", 1)]


def test_spaces_that_begin_an_unquoted_cell_are_counted(extracted):
    assert extracted("a.csv", "id,text\n1,  fun\n")[0][4:6] == [2, 5]
    assert extracted("a.csv", "text\n  fun\n")[0][4:6] == [2, 5]
    assert extracted("a.csv", 'id, text\n1, "fun, yes"\n2, fun\n')[1][4:6] == [0, 3]


def test_offsets_are_of_the_given_text_whatever_spacing_the_model_reads(workspace, encoders):
    run = tiny.train(workspace, "mean", encoders["roberta"])
    assert run.record.adaptation.spacing.lower_case  # in which İ is two characters

    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(["İ", "don't", ",", " ", "\r\n", "猫", "🙂", "a-b"])))
    def check(pieces):
        text = " \t" + "".join(pieces) + "Superb!\n"
        (whole,) = run.extract([text], Rule("top-k", 1)).itertuples()
        assert whole.phrase == text[whole.start : whole.end] == text.strip()

    check()


@pytest.mark.parametrize("sign", "=+-@")
def test_what_begins_like_a_formula_stays_text(run, tmp_path, sign):
    (file := tmp_path / "a.jsonl").write_text(
        json.dumps({"id": f"{sign}1+1", "text": f"{sign}A1"}) + '\n{"id": 2, "text": "no \\u0002"}'
    )
    for name in ("out.csv", "out.xlsx"):
        command("extract", run.id, file, "--output", tmp_path / name, "--top-k", 1)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as written:
        first = next(csv.DictReader(written))
    assert (first["id"], first["phrase"], first["end"]) == (f"'{sign}1+1", f"'{sign}A1", "3")
    id, _, _, phrase, _, end, _ = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert (id.value, phrase.value, end.value) == (f"{sign}1+1", f"{sign}A1", 3)
    assert id.data_type == phrase.data_type == "s"


def test_a_query_is_read_with_its_text(workspace, run):
    tiny.add_planted(workspace, "pairs", tiny.planted_query(8), Task(has_query=True))
    paired = rationale.train(workspace, dataset="pairs", variant="listed")
    found = paired.extract([{"text": "a red car", "question": "car"}])
    assert rows(found) == [["1", "positive", 0.75, "car", 6, 9, 1]]
    with pytest.raises(RationaleError, match=r"which column is the query.*query_column="):
        paired.extract(["a red car"])
    with pytest.raises(RationaleError, match="row 2: the query is empty"):
        paired.extract([{"text": "a", "query": "b"}, {"text": "c", "query": " "}])


@pytest.mark.parametrize(
    ("content", "message", "flags"),
    [
        ("title,story\nNo,fun\n", "(?s)--text-column.*story: “fun”", "--text-column story"),
        ("review,comment\nNo,fun\n", "which column is the text", "--text-column comment"),
        ("review,story\n5,fun\n", "which column is the text", "--text-column story"),
        ("id,text\n1,fun\n1,no\n", "line 3: the id “1” stands twice", "--id-column (none)"),
    ],
)
def test_what_the_file_does_not_prove_is_asked(extracted, tmp_path, content, message, flags):
    with pytest.raises(RationaleError, match=message):
        extracted("a.csv", content)
    assert not list(tmp_path.glob("*out*")) + list(tmp_path.glob(".draft*"))
    assert extracted("a.csv", content, *flags.split())[0][3] == "fun"


def test_what_cannot_be_done_is_refused_and_harms_no_file(workspace, run, tmp_path):
    (file := tmp_path / "a.csv").write_text("text\nfun\n")
    imported = rationale.add_scores(
        workspace,
        dataset="planted",
        split="dev",
        name="Given",
        scores=[[0.5] * len(each) for each in workspace.dataset("planted").split("dev")],
    )
    for chosen, output, message in [
        (imported, "out.csv", "cannot score new text"),
        (run, "out.pdf", r"must end in one of \.csv, \.xlsx, \.jsonl"),
        (run, "a.csv", "holds the texts"),
    ]:
        with pytest.raises(RationaleError, match=message):
            rationale.extract(workspace, chosen, file, output=tmp_path / output)
    assert file.read_text() == "text\nfun\n"
    assert not list(tmp_path.glob("out.*"))


def test_python_reads_a_named_file_and_takes_any_other_string_as_a_text(run, tmp_path):
    path = tmp_path / "new.csv"
    pd.DataFrame({"id": list(TEXTS), "text": list(TEXTS.values())}).to_csv(path, index=False)
    assert rows(run.extract(path)) == rows(run.extract(str(path))) == ROWS
    assert list(run.extract("dull " * 99 + "superb")["phrase"]) == ["superb"]
