"""What rows say of classes and documents: matched by name, missing, or asked about."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest

from rationale.data import words
from rationale.data.dataset import Split
from rationale.data.export import export_predictions
from rationale.data.prediction import Prediction
from rationale.data.scores import files, predictions
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.task import Task
from rationale.errors import RationaleError

TEXTS = {"a": "cold soup", "b": "kind waiter", "c": "tiny room"}
SPLIT = Split.of([words.from_text(id, text) for id, text in TEXTS.items()])
TWO = Task()
STARS = Task(classes=tuple("12345"), evidence_classes=(0, 1, 2, 3, 4))
HATE = Task(classes=("not hate", "hate"))


def read(rows, task=TWO, said=None, shown=None):
    rows = [(f"line {n}", row) for n, row in enumerate(rows, start=1)]
    return predictions.read(rows, SPLIT, Classes(task, said, shown), Findings())


def read_file(path, task=TWO):
    return read([row for _, row in files.rows(path, path.name)], task)


def as_scores(label):
    return {"scores": [1, 0], "prediction": label}


def as_quotes(label):
    return {"quotes": ["cold"], "label": label}


def as_answer(label):
    return {"answer": json.dumps(as_quotes(label))}


@pytest.mark.parametrize("row", [as_scores, as_quotes, as_answer])
@pytest.mark.parametrize(
    ("task", "said", "labels", "found"),
    [
        (TWO, {}, ["NEG", None, "unsure"], [0, None, None]),
        (TWO, {}, [0, 1, True], [0, 1, 1]),
        (TWO, {"positive": "up"}, ["up", "down", "unsure"], [1, 0, None]),
        (TWO, {"positive": "up"}, ["up", "unsure", "unsure"], [1, None, None]),
        (TWO, {"positive": "up"}, ["up", "I cannot tell", "I cannot tell"], [1, None, None]),
        (HATE, {}, ["hate", "cannot determine", "cannot determine"], [1, None, None]),
        (TWO, {"positive": "error"}, ["error", "fine", "fine"], [1, 0, 0]),
        (Task(classes=("A", "A-", "B")), {}, ["A−", "A", "B"], [1, 0, 2]),
        (TWO, {"positive": "0"}, [0, 1, 1], [1, 0, 0]),
        (STARS, {}, [1, "5", 3.0], [0, 4, 2]),
        (Task(classes=("A", "A-", "B")), {}, ["a-", "a", "b"], [1, 0, 2]),
        (HATE, {}, ["hate", "normal", "normal"], [1, 0, 0]),
        (HATE, {"not hate": "normal|rude"}, ["hate", "normal", "rude"], [1, 0, 0]),
    ],
)
def test_labels_go_by_name_and_no_class_stays_none(row, task, said, labels, found):
    assert [each.label for each in read(map(row, labels), task, said)] == found


@pytest.mark.parametrize("row", [as_scores, as_quotes, as_answer])
@pytest.mark.parametrize(
    ("task", "said", "labels"),
    [
        (STARS, {}, [0, 1, 2]),
        (TWO, {}, ["LABEL_0", "LABEL_1", "LABEL_1"]),
        (Task(classes=("positive", "negative")), {}, [0, 1, 1]),
        (TWO, {"positive": "up"}, ["up", "down", "sideways"]),
        (HATE, {}, ["hate", "ERROR", "ERROR"]),
    ],
)
def test_labels_that_no_name_settles_are_asked_about(row, task, said, labels):
    with pytest.raises(RationaleError, match=r"line \d: the label .* as CLASS=LABEL"):
        read(map(row, labels), task, said)


def test_our_export_comes_back_when_classes_are_numbers(tmp_path):
    rows = np.arange(10, dtype=np.float32).reshape(5, 2)
    ours = Prediction(id="a", probabilities=(0, 0, 0, 1, 0), scores=rows[3], class_scores=rows)
    export_predictions(
        [ours, replace(ours, id="b", probabilities=None, class_scores=None)],
        tmp_path / "ours.jsonl",
    )
    first, second = read_file(tmp_path / "ours.jsonl", STARS)
    assert (first.label, first.scores.tolist(), second.label) == (3, [6, 7], None)


def test_columns_without_names_are_asked_about():
    row = {"id": "a", "scores": [[1, -1], [2, -2]]}
    with pytest.raises(RationaleError, match=r"LABEL_0, LABEL_1 .* as CLASS=LABEL"):
        read([row])
    assert read([row], said={"positive": "LABEL_0"})[0].scores.tolist() == [1, 2]


def test_scores_for_another_class_are_not_taken_for_evidence():
    row = {"id": "a", "scores": [1, 0], "explained": "negative", "probability": 0.1}
    with pytest.raises(RationaleError, match="speak for the other class"):
        read([row])
    assert read([row], shown="predicted")[0].scores.tolist() == [1, 0]
    with pytest.raises(RationaleError, match="“sad” is none of the classes"):
        read([row | {"explained": "sad"}])
    three = Task(classes=("negative", "neutral", "positive"), evidence_classes=(2,))
    assert read([row | {"probability": [1, 0, 0]}], three)[0].scores is None


def test_where_both_classes_hold_evidence_the_predicted_ones_scores_are_measured():
    row, both = {"id": "a", "class_scores": [[1, 2], [3, 4]]}, Task(evidence_classes=(0, 1))
    assert read([row | {"probability": 0.1}], both)[0].scores.tolist() == [1, 2]
    with pytest.raises(RationaleError, match="which class was predicted"):
        read([row], both)
    row = {"id": "a", "scores": [1, -2], "explained": "positive", "probability": 0.1}
    with pytest.raises(RationaleError, match="both classes have evidence"):
        read([row], both)
    assert read([row], both, shown="predicted")[0].scores.tolist() == [-1, 2]


def test_a_predicted_class_survives_a_confidence_of_one_half():
    assert read([{"id": "a", "prediction": "negative", "confidence": 0.5}])[0].label == 0


def openai(id, text):
    body = {"choices": [{"message": {"content": text}}]} if text else {"error": {}}
    return {"id": f"batch_{id}", "custom_id": id, "response": {"status_code": 200, "body": body}}


def anthropic(id, text):
    message = {"message": {"content": [{"type": "text", "text": text}]}} if text else {}
    return {"custom_id": id, "result": {"type": "succeeded" if text else "errored", **message}}


@pytest.mark.parametrize(
    "line",
    [
        *(openai, anthropic),
        lambda id, text: {"custom_id": id, "answer": text},
        lambda id, text: {"name": id, "answer": text},
    ],
)
def test_answers_go_by_their_id_and_a_failed_one_stays_missing(tmp_path, line):
    said = {"c": '{"label": "negative", "quotes": ["room"]}', "b": None, "a": '["cold"]'}
    (path := tmp_path / "out.jsonl").write_text(
        "\n".join(json.dumps(line(*x)) for x in said.items())
    )
    a, b, c = read_file(path)
    assert (a.scores.tolist(), b.scores, c.scores.tolist()) == ([1, 0], None, [0, 1])
    assert (a.label, b.label, c.label) == (None, None, 0)


def test_rows_with_foreign_ids_are_not_taken_in_order():
    with pytest.raises(RationaleError, match="its request_id, “r0”, is no id of the split"):
        read([{"request_id": f"r{n}", "scores": [1, 0]} for n in range(3)])


def test_a_list_of_labels_beside_quotes_is_one_label_or_is_named():
    assert read([{"id": "a", **as_quotes(["positive"])}])[0].label == 1
    with pytest.raises(RationaleError, match=r"line 1: .* where one id or label belongs"):
        read([{"id": "a", **as_quotes(["positive", "negative"])}])


def test_any_damage_to_an_arrays_header_is_named(tmp_path):
    np.save(whole := io.BytesIO(), np.ones((3, 2)))
    path, refused = tmp_path / "scores.npy", 0
    for position in range(6, 75):
        for byte in b"('\0b":
            damaged = bytearray(whole.getvalue())
            damaged[position] = byte
            path.write_bytes(damaged)
            try:
                read_file(path)
            except RationaleError as error:
                refused += "scores.npy is damaged" in str(error)
    assert refused > 200
