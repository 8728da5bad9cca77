import json
import zipfile

import pandas as pd
import pytest

from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError
from tests.data.importers import demanding
from tests.data.importers.test_importing import documents, written


@pytest.mark.parametrize("make", demanding.READ)
def test_a_demanding_file_is_read(tmp_path, make):
    (document,) = documents(make(tmp_path, 1))
    assert document.evidence.sum() == demanding.READ[make]


@pytest.mark.parametrize("make", demanding.REFUSED)
def test_a_file_past_a_limit_is_refused_in_a_short_message(tmp_path, make):
    with pytest.raises(RationaleError, match=demanding.REFUSED[make]) as raised:
        documents(make(tmp_path, 1))
    assert len(str(raised.value)) < 600


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"])
def test_a_damaged_excel_file_is_called_that(tmp_path, part):
    pd.DataFrame({"text": ["A fine film"], "label": [1]}).to_excel(tmp_path / "sound.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "sound.xlsx") as sound,
        zipfile.ZipFile(tmp_path / "data.xlsx", "w") as damaged,
    ):
        for name in sound.namelist():
            damaged.writestr(name, sound.read(name)[: 300 if name == part else None])
    with pytest.raises(RationaleError, match=r"data\.xlsx is a damaged"):
        documents(tmp_path / "data.xlsx")


def test_json_in_a_code_fence_is_read_and_a_trailing_comma_is_named(tmp_path):
    fenced = '```json\n[{"text": "A fine film", "label": 1}]\n```\n'
    assert documents(written(tmp_path, fenced, "data.json"))[0].text == "A fine film"
    with pytest.raises(RationaleError, match="line 2: a trailing comma"):
        documents(written(tmp_path, '[{"text": "A fine film",\n"label": 1,}]', "data.json"))


def test_the_columns_that_are_named_in_a_label_studio_export_are_the_ones_used(tmp_path):
    def task(number, pleased, topic):
        answers = [
            {"from_name": name, "type": "choices", "value": {"choices": [choice]}}
            for name, choice in (("pleased", pleased), ("topic", topic))
        ]
        data = {"text": f"Text {number}", "key": f"k{number}", "verdict": number // 2}
        return {"id": number, "data": data, "annotations": [{"result": answers}]}

    tasks = [task(0, "yes", "food"), task(1, "no", "food"), task(2, "yes", "staff")]
    path = written(tmp_path, json.dumps(tasks), "data.json")

    def labelled(**choices):
        built = build(path, Choices(split="dev", **choices))
        return [(each.id, built.classes[each.label]) for each in built.splits["dev"]]

    with pytest.raises(RationaleError, match=r"(?s)pleased.*topic.*Name its field"):
        labelled()
    assert labelled(label_column="pleased") == [("0", "yes"), ("1", "no"), ("2", "yes")]
    assert labelled(label_column="topic", positive="food")[2] == ("2", "staff")
    assert labelled(label_column="verdict", id_column="key") == [
        ("k0", "negative"),
        ("k1", "negative"),
        ("k2", "positive"),
    ]


def test_a_null_among_annotators_is_one_who_did_not_answer(tmp_path):
    span = {"start": 0, "end": 1, "user": "ann"}
    for row in (
        {"annotators": [None, {"annotator_id": "ann", "label": 1, "evidence": ["A"]}]},
        {"label": 1, "spans": [span, None]},
    ):
        (document,) = documents(written(tmp_path, [{"text": "A film", **row}]))
        assert (list(document.annotations), document.evidence.tolist()) == (["ann"], [1, 0])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": ["A", "film"], "_input_hash": 1}, "is not one string"),
        ({"text": "A film", "label": "\ud83d"}, "lone surrogate"),
        ({"text": "A film", "spans": [[0, 1, "\ud83d"]]}, "lone surrogate"),
        ({"text": "A film", "spans": '[[0, 1, "\\ud83d"]]'}, "lone surrogate"),
        ({"text": "A film", "spans": '[{"start": 0, "end": 1, "text": "\\ud83d"}]'}, "cover"),
    ],
    ids=range(5),
)
def test_a_value_of_the_wrong_kind_is_refused_in_a_message_that_prints(tmp_path, row, message):
    with pytest.raises(RationaleError, match=f"line 1.*{message}") as raised:
        documents(written(tmp_path, [row]))
    assert str(raised.value).encode()


@pytest.mark.parametrize(
    "typed", ["~no-such-user/x.csv", "word " * 2000, "a" * 300, "a\0b"], ids=len
)
def test_what_is_no_path_is_refused_in_a_short_message(typed):
    with pytest.raises(RationaleError, match="does not exist") as raised:
        build(typed, Choices())
    assert len(str(raised.value)) < 400
