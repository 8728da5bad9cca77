"""Further tools' files, which lie beside the corpora and are no part of the project."""

import json
import os
from itertools import chain
from pathlib import Path

import pytest

from rationale.errors import RationaleError
from tests.data.importers.test_cases import answered, letters, summary

FOLDER = Path(os.environ.get("RATIONALE_CORPORA", "")).parent / "inputs" / "cases"
EXPECTED = (json.loads(path.read_bytes()) for path in sorted(FOLDER.glob("*.expected.json")))
CASES = {case["file"]: case for case in EXPECTED if case["kind"] == "documents"}


@pytest.mark.parametrize("name", CASES)
def test_a_file_is_read_right_or_refused(name):
    case = CASES[name]
    needs = (each.partition(":") for each in case["needs"] if ":" in each)
    answers = {option.replace("-", "_"): value for option, _, value in needs}
    try:
        built, given = answered(FOLDER / name, answers)
    except RationaleError:
        if case["right"] == "read":
            raise
        return
    found = [summary(each, built.classes) for each in chain(*built.splits.values())]
    assert len(found) == len(case["documents"])
    for each in case["documents"]:
        label = {"1": "positive", "0": "negative"}.get(each["label"], each["label"])
        if positive := given.get("positive"):
            label = positive if positive in label.split("#") else built.classes[0]
        assert any(
            text.startswith(each["text_starts"])
            and label in (None, own)
            and (marked or "") == letters(each["evidence"] or ())
            for text, own, marked in found
        ), (each, found)
