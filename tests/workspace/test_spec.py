"""What predicts is a typed spec, whichever format a run was stored in."""

import json
from dataclasses import replace

import pytest

from rationale.reports.titles import Title
from rationale.systems import kinds
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Adaptation, Explainer, FromPlugin, Hub, Plugin
from rationale.workspace.workspace import Workspace

IN_FORMAT_TWO = {
    "format": 2,
    "id": "a-run",
    "created": "2030-01-01T00:00:00Z",
    "dataset": "mine",
    "dataset_id": "mine-1",
    "fingerprints": {"dev": {"words": "w", "evidence": "e"}},
    "system": "trained",
    "variant": "mean",
    "encoder": "an-encoder",
    "encoder_revision": "abc",
    "mode": "frozen",
    "seed": 0,
    "options": {},
    "uses_word_labels": False,
    "rule": {"kind": "threshold", "value": 0.5},
    "has_word_scores": True,
    "costs": {"hardware": "any"},
    "versions": {},
}
HUB = {"encoder": "an-encoder", "encoder_revision": "abc"}


def upgraded(**fields):
    return RunRecord.parse(json.dumps(IN_FORMAT_TWO | fields), "run.json")


def test_every_shipped_record_is_read_back_as_it_is_written(tmp_path):
    records = [run.record for run in Workspace(tmp_path).runs.scan().runs]
    kinds_found = {record.spec.kind for record in records}
    assert kinds_found >= {"trained", "random", "hub", "explainer", "fresh", "prompted"}
    assert all(RunRecord.parse(each.model_dump_json(), each.id) == each for each in records)


@pytest.mark.parametrize(
    ("fields", "spec"),
    [
        (
            {
                "format": 1,
                "system": "classifier",
                "mode": "pretrained",
                "options": {"positive": "POS"},
            },
            Hub(labels=["POS"], **HUB),
        ),
        (
            {
                "system": "explainer",
                "variant": "occlusion",
                "mode": "pretrained",
                "options": {"width": 2, "positive": "POS"},
                "details": {"labels": ["POS"]},
            },
            Explainer(variant="occlusion", options={"width": 2}, model=Hub(labels=["POS"], **HUB)),
        ),
        (
            {
                "system": "plugin",
                "plugin": "lists",
                "details": {"title": "List", "summary": "Looks.", "probabilities": True},
            },
            FromPlugin(
                variant="mean",
                plugin=Plugin(name="lists", title="List", summary="Looks."),
                probabilities=True,
                **HUB,
            ),
        ),
    ],
)
def test_an_older_record_gets_the_spec_of_its_kind(fields, spec):
    assert upgraded(**fields).spec == spec


def test_an_older_run_keeps_how_it_was_fitted_and_what_it_left_out():
    details = {"order": [1, 0], "text_first": True, "speaks_for": [], "learned": {"shift": 2}}
    record = upgraded(details=details, options={"scored_size": 40, "train_size": 9})
    assert record.adaptation == Adaptation(order=[1, 0], text_first=True, speaks_for=[])
    assert (record.learned, record.options) == ({"shift": 2}, {"train_size": 9})
    assert record.scored_first == 40 and not record.varies_only_size


def test_a_description_can_leave_options_out():
    record = upgraded(encoder="FacebookAI/roberta-base", options={"train_size": 9, "epochs": 77})
    assert kinds.describe(record, without=["train_size"]).details == ("77 epochs",)


def test_a_title_loses_a_part_and_not_the_same_words_in_a_name():
    title = Title(name="Mine (yours)", annotations=1, epoch=0, yours=True, seed=2)
    assert str(title) == "Mine (yours) (1 annotation, epoch 0, yours), seed 2"
    assert str(replace(title, yours=False)) == "Mine (yours) (1 annotation, epoch 0), seed 2"
