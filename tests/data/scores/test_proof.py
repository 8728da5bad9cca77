"""A file is read on proof, or the import asks. What it offers then reads the file exactly."""

import json
import os
import random
from dataclasses import make_dataclass
from pathlib import Path

import pandas as pd
import pytest

import rationale
from rationale.data import words
from rationale.data.dataset import Split
from rationale.data.scores import files, predictions
from rationale.data.scores.choices import ScoreChoices
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.tables.questions import ChoiceNeededError
from rationale.data.task import Task
from rationale.errors import RationaleError

TEXTS = {"a": "cold soup and cold tea", "b": "a kind waiter", "c": "tiny room but fair price too"}
SPLIT = Split.of([words.from_text(id, text) for id, text in TEXTS.items()])
DEV = Split.of([words.from_text(id, "other words") for id in "xyz"])


def read(source, split=SPLIT, **said):
    choices, findings = ScoreChoices(**said), Findings()
    rows, splits = files.from_python(source, choices), {"dev": DEV, "test": split}
    found = predictions.read(rows, split, Classes(Task()), findings, choices, splits=splits)
    return {each.id: each for each in found}, findings


def scores(source, **said):
    found = read(source, **said)[0].items()
    return {id: None if each.scores is None else each.scores.tolist() for id, each in found}


def lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_in_a_random_shape(draw, folder):
    """Return a split, its scores by id, and a file that has them."""
    ids = draw.choice([["d1", "d2", "d3", "d4"], ["007", "08", "9", "10"], ["3", "1", "4", "2"]])
    vocabulary = ["cold", "kind", "the", "room", "1962", "fair", "soup", "was"]
    tokens = {id: draw.choices(vocabulary, k=4 + n) for n, id in enumerate(ids)}
    split = Split.of([words.from_sentences(id, [own]) for id, own in tokens.items()])
    known = {id: [draw.randrange(-63, 64, 2) / 64 for _ in own] for id, own in tokens.items()}
    usual = {"id": "doc_id", "token": "token", "score": "attribution", "place": "position"}
    other = iter(draw.sample(["ig", "x 1", "naïve", "col", "foo", "Bar", "q", "zed"], 8))
    name = {role: draw.choice([each, next(other)]) for role, each in usual.items()}
    decoys = {
        next(other): draw.choice([lambda: 1, lambda: draw.randrange(100, 9000)])
        for _ in range(draw.randrange(3))
    }
    has_tokens, has_offsets = draw.random() < 0.7, draw.random() < 0.25

    def items(id):
        document = split.find(id)
        for n, (token, score) in enumerate(zip(tokens[id], known[id], strict=True)):
            item = {name["score"]: score} | {key: decoy() for key, decoy in decoys.items()}
            item |= {name["token"]: token} if has_tokens else {}
            bounds = {"start": int(document.word_starts[n]), "end": int(document.word_ends[n])}
            yield item | bounds if has_offsets else item

    def shuffled(items):
        return draw.sample(list(items), len(items))

    shape, path = draw.choice(["long", "lists", "objects"]), folder / "scores"
    if shape == "long":
        rows = [
            {name["id"]: id, name["place"]: n} | item
            for id in ids
            for n, item in enumerate(items(id))
        ]
        rows = shuffled(rows) if draw.random() < 0.5 else rows
    else:
        rows, inner = [], draw.choice([None, "result", "my data"])
        for id in shuffled(ids):
            own = list(items(id))
            body = {"parts": own} if shape == "objects" else pd.DataFrame(own).to_dict("list")
            rows.append(
                {name["id"]: id, "loss": draw.random()} | ({inner: body} if inner else body)
            )
    order = shuffled(rows[0])
    rows = [{key: row[key] for key in order} for row in rows]
    match draw.choice(["csv", "lines", "wrapped"]):
        case "csv":
            pd.DataFrame(rows).to_csv(path, index=draw.random() < 0.5, sep=draw.choice(",;\t"))
        case "lines":
            lines(path, rows)
        case "wrapped":
            path.write_text(json.dumps({"version": 2, "run": {"all": rows}}))
    return split, known, path


def test_scores_in_any_shape_are_read_exactly_or_after_one_question(tmp_path):
    asked = 0
    for seed in range(80):
        split, known, path = write_in_a_random_shape(random.Random(seed), tmp_path)
        try:
            found = scores(path, split=split)
        except ChoiceNeededError as question:
            found, asked = scores(path, split=split, **question.suggested), asked + 1
        assert found == known, seed
    assert 0 < asked < 40


@pytest.mark.parametrize(
    ("fields", "likeliest"),
    [
        ({"ig": [0.5, 0.25, 0], "lime": [0.1, 0.2, 0.3]}, "ig"),
        ({"attention": [0.5, 0.25, 0], "saliency": [0.1, 0.2, 0.3]}, "attention"),
        ({"mask": [1, 0, 0]}, "mask"),
        ({"mask": [1, 0, 0], "logprob": [0.1, 0.2, 0.3]}, "logprob"),
        ({"evidence": ["kind"], "ig": [0.5, 0.25, 0]}, "ig"),
        ({"found": [[2, 6]]}, "found"),
        ({"found": [{"start": 2, "end": 6}]}, "found"),
        ({"cues": ["kind", "waiter", "rude"]}, "cues"),
        ({"scores": [0.3, 0.7], "attributions": [0.5, 0.25, 0]}, "attributions"),
    ],
)
def test_what_nothing_proves_is_asked_about(fields, likeliest):
    with pytest.raises(ChoiceNeededError) as raised:
        read([{"id": "b", **fields}])
    assert raised.value.suggested == {"field": likeliest}
    assert any(scores([{"id": "b", **fields}], field=likeliest)["b"])


@pytest.mark.parametrize(
    ("fields", "left_out"),
    [
        ({"cues": ["kind"], "note": "Seen twice."}, ["note"]),
        ({"why": "kind", "meta": {"by": "me"}}, ["meta.by"]),
        ({"evidence": ["waiter"], "answer": '["kind"]'}, ["evidence"]),
        ({"gold_spans": [[0, 1]], "spans": [{"start": "2", "end": 6.0}]}, ["gold_spans"]),
        ({"spans": [{"start": 2, "end": 6, "text": "kind", "type": "x"}]}, ["spans[*].type"]),
        ({"quotes": [{"quote": "kind", "reason": "Praise."}]}, ["quotes[*].reason"]),
        ({"scores": [0, 1, 0], "attention": [0.1, 0.2, 0.3]}, ["attention"]),
        ({"spans": [[2, 6]], "scores": [1]}, []),
    ],
)
def test_each_field_is_used_or_listed(fields, left_out):
    found, findings = read([{"id": "b", **fields}])
    assert (found["b"].scores.tolist(), findings.left_out) == ([0, 1, 0], left_out)


def test_a_spans_score_is_found_under_any_name():
    spans = [{"start": 0, "end": 1, "sure": 0.25}, {"start": 2, "end": 6, "sure": 0.5}]
    with pytest.raises(ChoiceNeededError) as raised:
        read([{"id": "b", "spans": spans, "other": [0.1, 0.2, 0.3]}])
    assert "spans[*].sure, other" in str(raised.value)
    assert scores([{"id": "b", "spans": spans}]) == {"b": [0.25, 0.5, 0]}


def test_fields_are_named_by_paths(tmp_path):
    record = {"key": ["b"], "tries": [{"reply": '["a"]'}, {"reply": '["kind"]', "p": 0.75}]}
    said = {"id_field": "key[0]", "field": "tries[-1].reply", "prediction_field": "tries[1].p"}
    found = read(lines(tmp_path / "f", [record]), **said)[0]["b"]
    assert (found.scores.tolist(), found.probability) == ([0, 1, 0], 0.75)
    for path, cause in (("tries[", "no field tries"), ("trys", "no field trys")):
        with pytest.raises(RationaleError, match=cause):
            read(tmp_path / "f", field=path)


@pytest.mark.parametrize(
    "fields",
    [
        {"tokens": ["cold"], "offsets": [[5, 9]], "scores": [1]},
        {"spans": [{"start": 5, "end": 9, "text": "cold", "score": 0.5}]},
        {"spans": [{"start": 5, "end": 9, "text": "cold"}]},
    ],
)
def test_offsets_are_checked_against_their_words(fields):
    with pytest.raises(RationaleError, match="5-9 cover “soup”, not “cold”"):
        read([{"id": "a", **fields}])


@pytest.mark.parametrize(
    "fields",
    [
        {"quotes": [{"text": "cold", "start": 14}]},
        {"answer": json.dumps({"quotes": [{"quote": "Cold", "start": 12}]})},
        {"extractions": [{"extraction_text": "cold", "char_interval": {"start_pos": 14}}]},
    ],
)
def test_a_quote_marks_its_given_place(fields):
    assert scores([{"id": "a", **fields}]) == {"a": [0, 0, 0, 1, 0]}


def test_a_table_may_have_a_row_for_each_quote_or_span():
    table = pd.DataFrame({"id": ["a", "a", "b"], "phrase": ["cold", "soup", None]})
    table["start"], expected = [14, 5, None], {"a": [0, 1, 0, 1, 0], "b": [0, 0, 0]}
    assert scores(table) == scores(table.assign(end=[18, 9, None], score=1.0)) == expected


def test_offsets_tell_a_repeated_words_places_apart():
    offsets = [[14, 18], [5, 9], [10, 13], [0, 4], [19, 22]]
    row = {"id": "a", "tokens": TEXTS["a"].split(), "offsets": offsets, "scores": [1, 0, 0, 0, 0]}
    assert scores([row]) == {"a": [0, 0, 0, 1, 0]}


def test_a_word_such_as_score_is_not_taken_for_a_heading(tmp_path):
    split = Split.of([words.from_text("a", "a review score")])
    table = pd.DataFrame({"doc": "a", "word": ["a", "review", "score"], "score": [0.5, 1, 0]})
    table.to_csv(tmp_path / "f.csv")
    assert scores(tmp_path / "f.csv", split=split) == {"a": [0.5, 1, 0]}


def test_a_row_without_the_id_that_others_have_is_not_taken_in_order():
    rows = [{"id": id, "quotes": []} for id in ("a", None, "c")]
    with pytest.raises(RationaleError, match="document 2: its id is empty"):
        read(rows)


def test_a_parsed_answer_keeps_its_label_and_a_confidence_in_words_is_left_out():
    answer = {"sentiment": "positive", "quotes": ["kind"]}
    found, findings = read([{"id": "b", "output": answer, "confidence": "high"}])
    assert (found["b"].label, findings.left_out) == (1, ["confidence"])


def test_probabilities_that_are_given_apart_go_with_a_row_for_each_word():
    rows = [(id, word, 0.5) for id in "cab" for word in TEXTS[id].split()]
    table = files.from_python(pd.DataFrame(rows, columns=["id", "word", "score"]))
    for given in ([0.25, 0.5, 1], {"c": 1, "a": 0.25, "b": 0.5}):
        found = predictions.read(table, SPLIT, Classes(Task()), Findings(), probabilities=given)
        assert [each.probability for each in found] == [0.25, 0.5, 1]


def test_a_quote_keeps_its_own_score():
    quotes = [{"text": "kind waiter", "score": 0.25}, {"text": "kind", "score": 0.5}]
    assert scores([{"id": "b", "quotes": quotes}]) == {"b": [0, 0.5, 0.25]}


@pytest.mark.parametrize("unread", [{"ig": [0.5, 0.25]}, {"marked": "a <e>kind</e> waiter"}])
def test_evidence_that_is_not_understood_stops_a_classifiers_rows(unread):
    with pytest.raises(ChoiceNeededError, match="only the classes") as raised:
        read([{"id": "b", "probability": 0.9, **unread}])
    assert scores([{"id": "b", "probability": 0.9, **unread}], **raised.value.suggested) == {
        "b": None
    }


def test_a_reply_is_found_inside_another_providers_envelope():
    reply = {"candidates": [{"content": {"parts": [{"text": '{"quotes": ["kind"]}'}]}}]}
    assert scores([{"key": "b", "response": reply}]) == {"b": [0, 1, 0]}


def test_parquet_and_langextracts_objects_are_read(tmp_path):
    pd.DataFrame({"id": ["b"], "scores": [[0, 0.5, 0]]}).to_parquet(tmp_path / "f.parquet")
    assert scores(tmp_path / "f.parquet") == {"b": [0, 0.5, 0]}
    extraction = make_dataclass("Extraction", ["extraction_text"])("kind")
    document = make_dataclass("AnnotatedDocument", ["extractions", "text", "_document_id"])
    assert scores([document([extraction], TEXTS["b"], None)]) == {"b": [0, 1, 0]}


def test_the_piece_after_an_ellipsis_follows_the_one_before():
    assert scores({"a": ["soup … cold"]}) == {"a": [0, 1, 0, 1, 0]}


def test_foreign_ids_are_asked_about_unless_langextract_made_them_up():
    record = {"text": TEXTS["b"], "extractions": [{"extraction_text": "kind"}]}
    assert scores([record | {"document_id": "doc_0a1b2c3d"}]) == {"b": [0, 1, 0]}
    with pytest.raises(ChoiceNeededError, match="has no document “7”") as raised:
        read([record | {"document_id": 7}])
    assert scores([record | {"document_id": 7}], **raised.value.suggested) == {"b": [0, 1, 0]}


def test_the_true_label_beside_an_answer_is_not_the_prediction():
    answer = json.dumps({"label": "negative", "quotes": ["kind"]})
    for name in ("answer", "rationales"):
        assert read([{"id": "b", "label": "positive", name: answer}])[0]["b"].label == 0


def test_refusals_name_the_true_cause_once(tmp_path):
    with pytest.raises(RationaleError, match=r"^[^\n]*3 of its 3 ids are in dev[^\n]*$"):
        read({id: [1, 0] for id in DEV.ids})
    with pytest.raises(RationaleError, match="it says that it is in dev"):
        read([{"split": "validation", "scores": [0, 1, 0]}])
    (tmp_path / "scores.bin").write_bytes(random.Random(0).randbytes(4000))
    with pytest.raises(RationaleError, match="binary"):
        read(tmp_path / "scores.bin")


def test_the_encoding_can_be_named(tmp_path):
    (tmp_path / "f.csv").write_bytes("id,quotes\nr,тёплый\n".encode("koi8-r"))
    split = Split.of([words.from_text("r", "тёплый суп")])
    assert scores(tmp_path / "f.csv", split=split, encoding="koi8-r") == {"r": [1, 0]}


SAID = '{"label": "positive", "quotes": ["kind"]}'
THOUGHT = {"type": "thinking", "thinking": '{"label": "negative", "quotes": ["a"]}'}


def openai(body, status=200):
    return {"id": "batch_req_1", "response": {"status_code": status, "body": body}, "error": None}


def chat(reason="stop", **message):
    return openai({"choices": [{"message": message, "finish_reason": reason}]})


def anthropic(*content, reason="end_turn"):
    return {"result": {"type": "succeeded", "message": {"content": content, "stop_reason": reason}}}


MESSAGE = {"type": "message", "content": [{"type": "output_text", "text": SAID}]}
STOPPED = {"output": [{"type": "reasoning"}], "incomplete_details": {"reason": "max_output_tokens"}}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        (chat(content=SAID), None),
        (chat("tool_calls", content=None, tool_calls=[{"function": {"arguments": SAID}}]), None),
        (openai({"choices": [{"text": SAID}]}), None),
        (openai({"output": [{"type": "reasoning"}, MESSAGE], "error": None}), None),
        (anthropic(THOUGHT, {"type": "text", "text": SAID}), None),
        (anthropic({"type": "tool_use", "input": json.loads(SAID)}, reason="tool_use"), None),
        (chat("length", content=SAID), "cut off"),
        (openai(STOPPED), "cut off"),
        (anthropic({"type": "text", "text": SAID}, reason="max_tokens"), "cut off"),
        (chat(content=None, refusal="I cannot."), "I cannot."),
        (openai({"error": {"message": "Too long"}}, 400), "Too long"),
        ({"response": None, "error": {"code": "batch_expired"}}, "batch_expired"),
        ({"result": {"type": "errored", "error": OVERLOADED}}, "Overloaded"),
        ({"result": {"type": "expired"}}, "expired"),
        ({"result": {"type": "canceled"}}, "canceled"),
    ],
)
def test_a_batchs_answers_are_read_and_its_failures_are_named(tmp_path, line, remark):
    records = [line | {"custom_id": "b"}, chat(content="[]") | {"custom_id": "a"}]
    found = read(lines(tmp_path / "out.jsonl", records))[0]["b"]
    if remark is None:
        assert (found.scores.tolist(), found.label) == ([0, 1, 0], 1)
    else:
        assert (found.scores, found.label) == (None, None) and remark in found.remarks[0]


@pytest.mark.corpora
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_files_of_other_tools_beside_the_corpora_are_read_as_expected(tmp_path):
    folder = Path(os.environ.get("RATIONALE_CORPORA", "")).parent / "inputs" / "cases"
    cases = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.expected.json"))]
    if not cases:
        pytest.skip("The files of other tools are not beside the corpora.")
    workspace, datasets = rationale.Workspace(tmp_path), {}
    for case in (each for each in cases if each["kind"] == "scores"):
        if (name := Path(case["dataset"]).stem) not in datasets:
            source = folder / case["dataset"]
            datasets[name] = rationale.import_dataset(workspace, source, name=name, split="test")
        dataset, rows = datasets[name], files.from_python(folder / case["file"])
        classes, split = Classes(dataset.task, shown=dataset.classes[1]), dataset.split("test")
        found = predictions.read(rows, split, classes, Findings())
        for expected, document, own in zip(case["documents"], split, found, strict=True):
            pairs = zip(document.words, own.scores, strict=True)
            top_words = [word for word, score in pairs if score == own.scores.max()]
            assert expected["top_word"] in top_words, case["file"]
            actual = {
                "text_starts": document.text[: len(expected["text_starts"])],
                "marked_at": document.word_starts[own.scores > 0].tolist(),
                "predicted": None if own.label is None else dataset.classes[own.label],
            }
            assert expected | actual == actual | expected, case["file"]


@pytest.mark.parametrize(
    "row", [{"spans": [[1, 2, 0.9]]}, {"offsets": [[0, 1], [1, 2], [2, 3]], "scores": [1, 2, 3]}]
)
def test_numbers_of_words_are_not_taken_for_characters(tmp_path, row):
    with pytest.raises(RationaleError, match="would fit as numbers of words"):
        read(lines(tmp_path / "f.jsonl", [{"id": id} | row for id in TEXTS]))


@pytest.mark.parametrize("name", ["input_ids", "rank"])
def test_ids_and_ranks_are_not_offered_as_scores(tmp_path, name):
    with pytest.raises(ChoiceNeededError, match="No field has scores") as raised:
        read(lines(tmp_path / "f.jsonl", [{"id": "b", name: [3, 1, 2]}]))
    assert not raised.value.suggested
