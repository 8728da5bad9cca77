"""The files in `cases` are model-written and model-labelled, in the shapes that other tools give.

`cases.jsonl` has each document's first words, label and evidence, and the answers to give if asked.
"""

import json
from itertools import chain
from pathlib import Path

import pytest

from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from rationale.data.tables.questions import ChoiceNeededError
from rationale.errors import RationaleError

FOLDER = Path(__file__).with_name("cases")
CASES = {row["file"]: row for row in map(json.loads, FOLDER.with_suffix(".jsonl").open("rb"))}
FURTHER_ANSWERS = {
    "ecthr.jsonl": {"evidence_column": "gold_rationales", "evidence_form": "positions"},
    "ls-two-texts.json": {"query_column": "article"},
}
REFUSED = {
    "beer-annotations.json": "0, 1, 2 may hold evidence",
    "ls-6027-path.json": "paths or addresses",
    "ls-6027-path-far.json": "paths or addresses",
}


def answered(path, answers):
    """Import as a user would: with no option at first, and then with those that are asked for."""
    given = {}
    while True:
        try:
            return build(path, Choices(**given)), given
        except ChoiceNeededError as error:
            if error.option in given or error.option not in answers:
                raise
            given[error.option] = answers[error.option]


def letters(words):
    return "".join(filter(str.isalnum, "".join(words)))


def summary(document, classes):
    parts = filter(None, (document, document.query_part))
    annotated = [part for part in parts if part.evidence is not None]
    marked = [w for part in annotated for w, m in zip(part.words, part.evidence, strict=True) if m]
    label = None if document.label is None else classes[document.label]
    return " ".join(document.text.split()), label, letters(marked) if annotated else None


@pytest.mark.parametrize("name", sorted(CASES.keys() - REFUSED.keys()))
def test_another_tools_file_gives_its_labels_and_evidence(name):
    case = CASES[name]
    built, given = answered(FOLDER / name, case["answers"] | FURTHER_ANSWERS.get(name, {}))
    assert not (given and case["must_be_read"])
    found = [summary(each, built.classes) for each in chain(*built.splits.values())]
    assert len(found) == len(case["documents"])
    for start, label, evidence in case["documents"]:
        if positive := given.get("positive"):
            label = positive if positive in label.split("#") else built.classes[0]
        wanted = {"1": "positive", "0": "negative"}.get(label, label)
        assert any(
            text.startswith(start)
            and wanted in (None, own)
            and marked == (None if evidence is None else letters(evidence))
            for text, own, marked in found
        ), (start, found)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_the_cause(name):
    assert not CASES[name]["must_be_read"]
    with pytest.raises(RationaleError, match=REFUSED[name]) as raised:
        answered(FOLDER / name, CASES[name]["answers"])
    assert name in str(raised.value)
