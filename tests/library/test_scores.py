import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import rationale
from rationale.cli import main
from rationale.reports import groups


@pytest.fixture
def documents(workspace):
    return workspace.dataset("planted").split("test").documents


def add(workspace, scores, **more):
    return rationale.add_scores(
        workspace, **{"dataset": "planted", "split": "test", "scores": scores} | more
    )


def signed(document):
    return np.where(document.evidence, 0.5, -0.25)


def assert_signed(run, documents):
    found = run.predictions("test")
    assert [found[each.id].scores.tolist() for each in documents] == [
        signed(each).tolist() for each in documents
    ]
    assert run.record.score_range == (-0.5, 0.5)


def test_captums_records_are_taken_as_they_are(workspace, documents):
    import torch
    from captum.attr._utils.visualization import VisualizationDataRecord

    records = [
        VisualizationDataRecord(
            word_attributions=torch.tensor([9, *signed(each), 9], requires_grad=True),
            pred_prob=torch.tensor(0.75),
            pred_class=torch.tensor(each.label),
            true_class=each.label,
            attr_class="positive",
            attr_score=1.0,
            raw_input_ids=["[CLS]", *each.words, "[SEP]"],
            convergence_score=0.0,
        )
        for each in reversed(documents)
    ]
    run = add(workspace, records)
    assert_signed(run, documents)
    assert [each.probability for each in run.predictions("test").values()] == [0.25, 0.75] * 5


def test_an_explanation_in_shaps_shape_gives_the_positive_classs_scores(workspace, documents):
    explanation = SimpleNamespace(
        values=[np.stack([signed(each), -signed(each)], axis=1) for each in documents],
        data=[np.array(each.spaced_words, object) for each in documents],
        base_values=np.zeros((len(documents), 2)),
        output_names=["POS", "NEG"],
    )
    assert_signed(add(workspace, explanation), documents)


def test_an_explanation_in_limes_shape_marks_each_occurrence(workspace, documents):
    def explanation(document):
        positions = [document.evidence.nonzero()[0], (~document.evidence).nonzero()[0]]
        return SimpleNamespace(
            as_list=None,
            local_exp={1: [(0, 0.5), (1, -0.25)]},
            class_names=["negative", "positive"],
            predict_proba=np.eye(2)[document.label],
            domain_mapper=SimpleNamespace(
                indexed_string=SimpleNamespace(as_list=document.spaced_words, positions=positions)
            ),
        )

    run = add(workspace, {each.id: explanation(each) for each in documents})
    assert_signed(run, documents)
    assert run.metrics("test")["document_accuracy"] == 1


def test_lists_of_quotes_go_with_predicted_labels(workspace, documents):
    quotes = [["superb"] * int(each.evidence.sum()) for each in documents]
    labels = [("negative", "positive")[each.label] for each in documents]
    with pytest.warns(UserWarning, match="occur more than once"):
        run = add(workspace, quotes, probabilities=labels)
    assert run.metrics("test")["token_f1"] == run.metrics("test")["document_accuracy"] == 1
    assert not run.record.notices


def test_outside_runs_of_one_name_and_epoch_are_seeds_of_one_system(workspace):
    dataset = workspace.dataset("planted")
    for seed, epoch in [(1, 1), (2, 1), (3, 1), (1, 2)]:
        draw = np.random.default_rng(seed)
        scores = {
            split: [draw.random(len(each)) for each in dataset.split(split)]
            for split in ("dev", "test")
        }
        add(workspace, scores, split=["dev", "test"], name="Mine", seed=seed, epoch=epoch)
    first, second = groups.group(workspace.runs.of("planted"), dataset)
    assert (list(first.seeds), list(second.seeds)) == ([1, 2, 3], [1])
    assert "epoch 1" in first.title and "epoch 2" in second.title
    assert len({*first.metric("dev", "map").values(), *first.metric("test", "map").values()}) == 6


@pytest.mark.parametrize("files", [["both"], ["dev", "test"]])
def test_the_command_imports_several_splits(workspace, tmp_path, monkeypatch, capsys, files):
    dataset = workspace.dataset("planted")
    for name, splits in {"dev": ["dev"], "test": ["test"], "both": ["test", "dev"]}.items():
        rows = [
            {"id": each.id, "label": "up" if each.label else "down", "quotes": ["superb"]}
            for split in splits
            for each in dataset.split(split)
        ]
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    line = "rationale predictions import --dataset planted --split dev --split test --json"
    line += " --seed 4 --epoch 2 --label positive=up"
    monkeypatch.setattr(sys, "argv", [*line.split(), *(str(tmp_path / name) for name in files)])
    with pytest.raises(SystemExit, match="0"):
        main()
    printed = capsys.readouterr()
    run = workspace.runs.open(json.loads(printed.out)["id"])
    assert (run.record.seed, run.record.epoch) == (4, 2)
    assert run.metrics("dev")["document_accuracy"] == run.metrics("test")["token_precision"] == 1
    assert "On test: 5 of 10 quotes are not in their text" in printed.err
