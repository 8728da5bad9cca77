"""Corrections and annotations are one list of edits, each of which holds only what changed."""

import json
import random
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import rationale
from rationale.data import words
from rationale.data.dataset import About, Split
from rationale.data.document import Span
from rationale.data.export import export_dataset
from rationale.errors import RationaleError
from rationale.evaluation import spans
from rationale.operations import annotating
from rationale.workspace.corrections import Change
from rationale.workspace.edits import digest, spans_of
from tests import tiny

TEXT = "one two three four five six"
NUMBERS = count(1)


def add(workspace, *documents):
    return workspace.datasets.add("mine", About(title="mine"), {"train": list(documents)})


def change(workspace, action, first=0, last=-1, *, id="doc", client="tab", **fields):
    words = range(first, max(first, last) + 1)
    made = Change(client=client, number=next(NUMBERS), action=action, words=words, **fields)
    workspace.corrections.apply("mine", "train", id, made)


def positions(marks):
    return None if marks is None else marks.nonzero()[0].tolist()


def stored(workspace, id="doc"):
    return workspace.dataset("mine").split("train").find(id)


@pytest.mark.parametrize("annotator", [None, "model"])
def test_a_click_on_a_long_document_stores_only_its_own_word(workspace, annotator):
    wanted = np.arange(50_000) % 7 == 0
    add(workspace, tiny.document("word " * len(wanted), 1, wanted.nonzero()[0]))
    for word in range(1, 60, 3):
        change(workspace, "unmark" if wanted[word] else "mark", word, annotator=annotator)
        wanted[word] = not wanted[word]
    assert np.array_equal(stored(workspace).evidence, wanted)
    assert workspace.datasets.edits_path("mine").stat().st_size < 20 * 250


def test_random_corrections_resets_and_undos_agree_with_a_stack_of_sets(workspace):
    add(workspace, tiny.document(TEXT, 1, [1, 2]))
    draw, stack = random.Random(0), [{1, 2}]
    for _ in range(120):
        action = draw.choice(["mark", "unmark", "mark", "unmark", "undo", "undo", "reset"])
        first, last = sorted(draw.choices(range(6), k=2))
        change(workspace, action, first, last)
        dragged, now = set(range(first, last + 1)), stack[-1]
        if action == "undo":
            stack = stack[:-1] or stack
        else:
            stack.append({"mark": now | dragged, "unmark": now - dragged, "reset": {1, 2}}[action])
        assert positions(stored(workspace).evidence) == sorted(stack[-1])
        assert bool(workspace.corrections.corrected("mine")) == (stack[-1] != {1, 2})


def test_a_correction_stays_as_it_was_seen_when_the_reference_changes(workspace):
    dataset = add(workspace, tiny.document(TEXT, 1, [1]))
    change(workspace, "mark", 3)
    change(workspace, "mark", 5, annotator=workspace.corrections.add_annotator(dataset, "Bo"))
    workspace.corrections.choose_reference(workspace.dataset("mine"), "Bo")
    assert positions(stored(workspace).evidence) == [1, 3]


def test_undo_leaves_another_tabs_change_until_it_has_been_seen(workspace):
    add(workspace, tiny.document(TEXT, 1, []))
    change(workspace, "mark", 0)
    seen = workspace.corrections.read("mine").version
    change(workspace, "mark", 4, client="other tab")
    for _ in range(2):
        change(workspace, "undo", seen=seen)
        assert positions(stored(workspace).evidence) == [4]
    change(workspace, "undo", seen=workspace.corrections.read("mine").version)
    assert positions(stored(workspace).evidence) == []


def test_an_older_file_keeps_every_step_of_its_history_and_shrinks(workspace):
    dataset = add(workspace, tiny.document("word " * 300, 1, []))
    draw, marks, history = random.Random(1), np.arange(300) % 3 == 0, []
    for step in range(40):
        marks, start = marks.copy(), draw.randrange(295)
        marks[start : start + draw.randint(1, 5)] = draw.random() < 0.5
        marks = ~marks if step == 10 else marks  # no single drag does this
        history.append(None if step == 20 else marks)
    where = {"split": "train", "id": "doc", "words": digest(dataset.split("train")[0])}
    path = workspace.datasets.edits_path("mine")
    older = [where | {"spans": spans_of(each)} for each in history]
    path.write_text(json.dumps({"format": 2, "corrections": older}))
    size = path.stat().st_size
    for each in reversed(history):
        assert positions(stored(workspace).corrected) == positions(each)
        change(workspace, "undo")
        assert path.stat().st_size < size / 3
    assert stored(workspace).corrected is None


def test_an_older_file_keeps_annotations_skips_names_and_the_reference(workspace):
    add(workspace, *(tiny.document(TEXT, 1, id=id) for id in ("marked", "empty", "skipped")))
    given = {"marked": [[1, 3]], "empty": [], "skipped": None}
    annotations = [
        {"split": "train", "id": id, "annotator": "annotator-1", "spans": each}
        for id, each in given.items()
    ]
    names = {"reference": "annotator-1", "annotator_names": {"annotator-1": "Ann"}}
    older = {"format": 2, "annotations": annotations, **names}
    workspace.datasets.edits_path("mine").write_text(json.dumps(older))
    change(workspace, "mark", 5, id="marked", annotator="annotator-1")
    dataset = workspace.dataset("mine")
    assert [positions(each.evidence) for each in dataset.split("train")] == [[1, 2, 5], [], None]
    assert annotating.work_of(workspace, dataset, "annotator-1").skipped == {"skipped"}
    assert dataset.annotator_name(dataset.reference) == "Ann"


def test_only_one_annotator_means_only_that_one_and_the_export_keeps_everyone(workspace, tmp_path):
    dataset = add(workspace, *(tiny.document(TEXT, 1, id=id) for id in ("both", "second")))
    ann, bo = (workspace.corrections.add_annotator(dataset, name) for name in ("Ann", "Bo"))
    for id, who, word in (("both", ann, 0), ("both", bo, 1), ("second", bo, 2)):
        change(workspace, "mark", word, id=id, annotator=who)
    workspace.corrections.choose_reference(workspace.dataset("mine"), "Ann")
    export_dataset(workspace.dataset("mine"), ["train"], tmp_path / "out.jsonl")
    copy = rationale.import_dataset(workspace, tmp_path / "out.jsonl", name="copy")
    for each in (workspace.dataset("mine"), copy):
        split = each.split("train")
        assert [positions(document.evidence) for document in split] == [[0], None]
        assert list(split.sizes()) == [(6, 1), (6, None)]
        assert annotating.annotated_by(each, each.annotator_named("Bo")) == {"both", "second"}
        assert annotating.is_left_out(each, bo) and not annotating.is_left_out(each, ann)


def test_a_renamed_imported_annotator_sees_their_marks_and_adds_to_them(workspace):
    drawn = [Span(start=a, end=b, annotator="a", type="kept") for a, b in ((0, 3), (8, 18))]
    dataset = add(workspace, words.annotate(tiny.document(TEXT, 1), "a", drawn))
    workspace.corrections.rename_annotator(dataset, "a", "Ann")
    assert workspace.corrections.add_annotator(dataset, " ann ") == "a"
    assert annotating.work_of(workspace, workspace.dataset("mine"), "a").annotated == {"doc"}
    change(workspace, "mark", 5, annotator="a")
    change(workspace, "unmark", 3, annotator="a")
    document = stored(workspace)
    assert positions(annotating.marks_in(document, "a")[0]) == [0, 2, 5]
    assert spans.human(document).tolist() == [[0, 1], [2, 3], [5, 6]]
    assert document.spans[0] == drawn[0]
    change(workspace, "unmark", 0, 5, annotator="a")
    assert positions(stored(workspace).evidence) == []


def test_neither_a_skip_nor_no_evidence_removes_a_mark(workspace):
    dataset = add(workspace, tiny.document(TEXT, 1))
    ann = workspace.corrections.add_annotator(dataset, "Ann")
    change(workspace, "mark", 2, annotator=ann)
    for skipped in (True, False):
        with pytest.raises(RationaleError, match="Unmark them first"):
            annotating.leave_unmarked(workspace, "mine", "doc", ann, skipped=skipped)
    assert positions(stored(workspace).evidence) == [2]
    assert workspace.corrections.annotated("mine") == {("train", "doc")}
    change(workspace, "unmark", 2, annotator=ann)
    assert stored(workspace).evidence is None and not workspace.corrections.annotated("mine")
    assert workspace.dataset("mine").fingerprints == dataset.fingerprints


def test_a_mark_in_a_query_annotates_both_texts(workspace):
    pair = replace(tiny.document(TEXT, 1), query_part=tiny.document("a short claim"))
    ann = workspace.corrections.add_annotator(add(workspace, pair), "Ann")
    change(workspace, "mark", 1, annotator=ann, in_query=True)
    assert [positions(part.evidence) for part in stored(workspace).segments] == [[], [1]]


def test_each_documents_annotators_are_read_across_the_chunks_of_a_table(monkeypatch):
    monkeypatch.setattr("rationale.data.dataset._ROWS_AT_ONCE", 2)
    documents = [tiny.document(TEXT, 1, [0] if n % 3 else None, f"d{n}") for n in range(7)]
    wanted = {each.id: list(each.annotations) for each in documents}
    assert Split.of(documents).annotators_of == wanted


def test_retraining_has_room_for_imported_annotations_and_for_later_ones(workspace):
    documents = [tiny.document(TEXT, n % 2, [0] if n < 40 else None, f"d{n}") for n in range(50)]
    recipe = annotating.retraining(workspace, add(workspace, *documents))
    assert recipe.options["annotated_size"] == len(documents)


def test_only_one_annotator_leaves_out_the_error_types_of_the_others():
    document = tiny.document(TEXT, 1)
    for who in "ab":
        document = words.annotate(document, who, [Span(start=0, end=3, annotator=who, type=who)])
    assert [span.type for span in document.reference_spans] == ["a", "b"]
    assert [span.type for span in replace(document, reference="b").reference_spans] == ["b"]
