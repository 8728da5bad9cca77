"""The files in `cases` are model-written, in the shapes that other tools give."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rationale
from rationale.data.scores import files, predictions
from rationale.data.scores.choices import ScoreChoices
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings

CASES = Path(__file__).with_name("cases")
PLAIN = {
    row["id"]: row["scores"] for row in map(json.loads, (CASES / "scores-plain.jsonl").open("rb"))
}
TOP_WORDS = ["marvellous", "delightful", "pretty", "wonderfully"]


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    workspace = rationale.Workspace(tmp_path_factory.mktemp("home"))
    return {
        name: rationale.import_dataset(
            workspace, CASES / f"{name}-dataset.jsonl", name=name, split="test"
        )
        for name in ("scores", "eraser")
    }


def read(dataset, source, field=None):
    choices, findings = ScoreChoices(field=field), Findings()
    rows = files.from_python(source, choices)
    classes = Classes(dataset.task, shown=dataset.classes[1])
    return predictions.read(rows, dataset.split("test"), classes, findings, choices), findings


def top_words(dataset, found):
    pairs = zip(dataset.split("test"), found, strict=True)
    return [document.words[each.scores.argmax()] for document, each in pairs]


def assert_plain(found):
    assert {each.id: each.scores.tolist() for each in found} == {
        id: pytest.approx(scores) for id, scores in PLAIN.items()
    }


@pytest.mark.parametrize(
    "name",
    [
        *("captum-records.json", "captum-tokens.jsonl", "interpret-pairs.jsonl", "long-scores.csv"),
        *("interpret-pairs-as-scores.jsonl", "scores-by-id.npz", "scores-padded.npy"),
        *("shap-rows.jsonl", "shap-values.json"),
    ],
)
def test_each_tools_file_gives_the_same_score_for_every_word(datasets, name):
    assert_plain(read(datasets["scores"], CASES / name)[0])


@pytest.mark.parametrize(
    "name",
    ["inseq-primitives.json", "inseq-saved.json", "lime-as-list.jsonl", "lime-unzipped.jsonl"],
)
def test_each_tools_file_gives_the_same_top_words(datasets, name):
    found, findings = read(datasets["scores"], CASES / name)
    assert top_words(datasets["scores"], found) == TOP_WORDS
    assert not findings.counts["tokens_not_found"] + findings.counts["words_without_score"]


def test_quotes_are_read_with_their_labels(datasets):
    found, findings = read(datasets["scores"], CASES / "llm-quotes.jsonl")
    assert [each.scores.nonzero()[0].tolist() for each in found] == [[7, 8], [0, 1, 2], [3], [4, 5]]
    assert [each.label for each in found] == [1, 1, 0, 1]
    assert found[2].remarks == ("Quoted, but not in the text: “a lovely balcony”",)
    assert (findings.counts["quotes_not_found"], findings.counts["quotes"]) == (1, 5)


def test_erasers_results_for_two_documents_are_joined(datasets):
    found, _ = read(datasets["eraser"], CASES / "eraser-multi-document.jsonl")
    assert top_words(datasets["eraser"], found) == ["animal", "chop", "music"]
    assert [each.label for each in found] == [1, 0, 1]


@pytest.fixture
def long(datasets):
    rows = [
        (each.id, position, word, score)
        for each in datasets["scores"].split("test")
        for position, (word, score) in enumerate(zip(each.words, PLAIN[each.id], strict=True))
    ]
    return pd.DataFrame(rows, columns=["Doc ID", "position", "token", "attribution"])


def by_class(table):
    against = table.assign(attribution=-table.attribution, **{"class": "negative"})
    return pd.concat([against, table.assign(**{"class": "positive"})])


def wide(table):
    return table.groupby("Doc ID")[["token", "attribution"]].agg(list).reset_index()


SAVED = {
    "with an index.csv": lambda table, path: table.to_csv(path),
    "shuffled.csv": lambda table, path: table.sample(frac=1, random_state=0).to_csv(path),
    "german.csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False),
    "no words.tsv": lambda table, path: table.drop(columns="token").to_csv(path, sep="\t"),
    "own name.csv": lambda table, path: table.rename(columns={"attribution": "ig"}).to_csv(path),
    "by class.csv": lambda table, path: by_class(table).to_csv(path),
    "words.xlsx": lambda table, path: table.to_excel(path, index=False),
    "words.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "lists.csv": lambda table, path: wide(table).to_csv(path),
    "lists.json": lambda table, path: wide(table)[::-1].to_json(path, orient="records"),
    "by id.json": lambda table, path: path.write_text(json.dumps(PLAIN)),
    "in order.json": lambda table, path: path.write_text(json.dumps(list(PLAIN.values()))),
    "in order.npz": lambda table, path: np.savez(path, *PLAIN.values()),
    "columns.csv": lambda table, path: table.pivot_table(
        "attribution", "Doc ID", "position"
    ).to_csv(path),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_scores_saved_in_other_ways_are_the_same(datasets, long, tmp_path, name):
    SAVED[name](long, tmp_path / name)
    assert_plain(read(datasets["scores"], tmp_path / name)[0])


def test_data_frames_and_series_are_read_as_they_are(datasets, long):
    for given in (long, wide(long).set_index("Doc ID"), pd.Series(PLAIN)[::-1]):
        assert_plain(read(datasets["scores"], given)[0])


def test_one_of_two_columns_of_scores_must_be_chosen(datasets, long, tmp_path):
    path = tmp_path / "two.csv"
    long.rename(columns={"attribution": "shap"}).assign(lime=0.5).to_csv(path, index=False)
    with pytest.raises(rationale.RationaleError, match="Which of shap, lime") as raised:
        read(datasets["scores"], path)
    assert raised.value.suggested == {"field": "shap"}
    assert_plain(read(datasets["scores"], path, "shap")[0])


REFUSED = {
    "more than one method": lambda table, path: pd.concat(
        [table.assign(method="lime"), table.assign(method="shap")]
    ).to_csv(path),
    "is not a number": lambda table, path: table.assign(attribution="high").to_csv(path),
    "its words are those of r1, not of r2": lambda table, path: table.replace(
        {"r1": "r2", "r2": "r1"}
    ).to_csv(path),
    "is a pickle": lambda table, path: path.write_bytes(pickle.dumps(PLAIN)),
    "3 rows for 4 documents": lambda table, path: path.write_text(
        json.dumps(list(PLAIN.values())[1:])
    ),
    "no quotes could be read": lambda table, path: path.write_text('{"id": "r1", "output": "Hm"}'),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_could_be_misread_is_refused(datasets, long, tmp_path, cause):
    REFUSED[cause](long, tmp_path / "scores.txt")
    with pytest.raises(rationale.RationaleError, match=cause):
        read(datasets["scores"], tmp_path / "scores.txt")


def test_arrays_of_objects_and_padding_that_holds_scores_are_refused(datasets, tmp_path):
    np.save(tmp_path / "objects.npy", np.array(list(PLAIN.values()), object))
    np.save(tmp_path / "subwords.npy", np.ones((4, 12)))
    for name, cause in (("objects", "holds Python objects"), ("subwords", "10 words but 12")):
        with pytest.raises(rationale.RationaleError, match=cause):
            read(datasets["scores"], tmp_path / f"{name}.npy")
