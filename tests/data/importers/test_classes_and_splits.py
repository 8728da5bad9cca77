"""What an import cannot know, it asks. The texts are model-written and model-labelled."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rationale
from rationale.data.export import export_dataset, export_documents
from rationale.data.importers.building import build, preview
from rationale.data.importers.choices import Choices
from rationale.data.importers.record import Account
from rationale.data.tables.questions import ChoiceNeededError
from rationale.errors import RationaleError
from rationale.workspace.corrections import correction
from tests.data.importers.test_importing import documents, eraser_archive, marked, table, written


def rows(labels, evidence=None):
    """One document for each label. `evidence` gives each label's cell."""
    return [
        {"tokens": ["Film", str(n)], "document_label": label}
        | ({"token_labels": evidence[label]} if evidence else {})
        for n, label in enumerate(labels)
    ]


def labelled(path, **choices):
    built = build(path, Choices(split="dev", **choices))
    return [None if d.label is None else built.classes[d.label] for d in built.splits["dev"]]


def asked(path, **choices):
    with pytest.raises(ChoiceNeededError) as raised:
        build(path, Choices(**choices))
    return raised.value.option


def sizes(path, **choices):
    return {name: len(split) for name, split in build(path, Choices(**choices)).splits.items()}


@pytest.mark.parametrize("third", ["unsure", "Can't tell", "?", "N/A"])
def test_an_undecided_label_is_not_the_negative_class(tmp_path, third):
    path = written(tmp_path, rows(["spam", "ham", third]))
    assert labelled(path, positive="spam") == ["spam", "ham", None]


@pytest.mark.parametrize("labels", [["yes", "no", "egal"], ["toxic", "not toxic", "in German"]])
def test_a_third_label_beside_a_label_and_its_opposite_is_asked_about(tmp_path, labels):
    path, (positive, negative, third) = written(tmp_path, rows(labels)), labels
    assert asked(path, positive=positive) == "negative"
    assert labelled(path, positive=positive, negative=(negative,)) == [positive, negative, None]
    assert labelled(path, positive=positive, negative=(negative, third))[2] == f"not {positive}"
    assert asked(path, positive=positive, negative=("nobody's",)) == "negative"


@pytest.mark.parametrize("labels", [["A", "A-", "B+", "B", "B-"], ["C", "C#", "C++"], ["+", "-"]])
def test_classes_that_differ_in_a_sign_stay_apart(tmp_path, labels):
    path = written(tmp_path, rows(labels))
    if len(labels) > 2:
        assert labelled(path) == labels
    for chosen in labels:
        assert [each == chosen for each in labelled(path, positive=chosen)] == [
            each == chosen for each in labels
        ]


@pytest.mark.parametrize("pair", [["abusive", "kind"], ["1", "2"], ["LABEL_0", "LABEL_1"]])
def test_the_positive_label_is_never_taken_by_order(tmp_path, pair):
    assert asked(written(tmp_path, rows(pair))) == "positive"
    with_evidence = rows(pair, {pair[0]: [1, 0], pair[1]: [0, 0]})
    assert build(written(tmp_path, with_evidence), Choices()).classes == (pair[1], pair[0])


@pytest.mark.parametrize(
    "classes",
    [tuple("12345"), ("A", "A-", "B+"), ("yes", "no", "?"), tuple("210"), ("positive", "negative")],
)
def test_our_own_exports_bring_back_any_classes(workspace, tmp_path, classes):
    old = workspace.dataset("planted")
    dev = [replace(each, label=n % len(classes)) for n, each in enumerate(old.split("dev"))]
    dataset = workspace.datasets.add("mine", replace(old.about, classes=classes), {"dev": dev})
    export_dataset(dataset, ["dev"], tmp_path / "whole.jsonl")
    export_documents(dev, tmp_path / "thesis.jsonl", classes)
    wanted = [classes[each.label] for each in dev]
    assert labelled(tmp_path / "whole.jsonl") == labelled(tmp_path / "thesis.jsonl") == wanted
    both = {"positive": classes[1], "negative": classes[:1]}
    found = documents(tmp_path / "thesis.jsonl", **both)
    assert [each.label for each in found] == [{0: 0, 1: 1}.get(each.label) for each in dev]


@pytest.mark.parametrize(
    ("evidence", "holding"),
    [
        ({"no": [1, 0], "yes": [1, 0]}, (0, 1)),
        ({"no": [0, 0], "yes": [1, 0]}, (1,)),
        ({"no": None, "yes": [1, 0]}, (1,)),
        ({"no": [1, 0], "yes": None}, (0, 1)),
        ({"a": [0, 0], "b": [1, 0], "c": None}, (1, 2)),
        ({"a": None, "b": None, "c": None}, (0, 1, 2)),
    ],
)
def test_the_annotated_documents_say_which_classes_hold_evidence(tmp_path, evidence, holding):
    path = written(tmp_path, rows(list(evidence) * 3, evidence))
    assert build(path, Choices()).task.evidence_classes == holding


def test_evidence_in_the_test_split_alone_counts(tmp_path):
    evidence = {"no": [1, 0], "yes": [1, 0]}
    train = [row | {"split": "train"} for row in rows(evidence)]
    test = [row | {"split": "test"} for row in rows(evidence, evidence)]
    path = written(tmp_path, train + test)
    assert build(path, Choices(overlap="keep")).task.evidence_classes == (0, 1)


def test_a_test_document_that_the_source_has_in_train_too_is_asked_about(tmp_path):
    found = [row | {"split": "train"} for row in rows([0, 1, 0])]
    path = written(tmp_path, [*found, found[0] | {"split": "dev"}, found[1] | {"split": "test"}])
    assert asked(path) == "overlap"
    assert [sizes(path, overlap=each)["train"] for each in ("drop", "keep")] == [1, 3]


def test_evidence_for_the_negative_class_alone_is_asked_about(tmp_path):
    path = written(tmp_path, rows(["no", "yes"], {"no": [1, 0], "yes": [0, 0]}))
    assert asked(path) == asked(path, positive="yes") == "positive"
    task = build(path, Choices(positive="no")).task
    assert (task.classes, task.evidence_classes) == (("yes", "no"), (1,))


def test_stray_evidence_in_a_class_is_asked_about(tmp_path):
    found = rows(["no", "yes"] * 30, {"no": [0, 0], "yes": [1, 0]})
    found[0]["token_labels"] = [1, 0]
    path = written(tmp_path, found)
    assert asked(path) == "evidence_classes"
    assert build(path, Choices(evidence_classes=("yes",))).task.evidence_classes == (1,)


def test_a_table_that_looks_partly_annotated_is_asked_about(tmp_path):
    cells = [[f"Film {n} is fine", n % 2, "fine" * (n < 6)] for n in range(40)]
    path = written(tmp_path, table([["text", "label", "evidence"], *cells]))
    assert asked(path) == "empty_cells"
    for meaning, annotated in (("not-annotated", 6), ("no-evidence", 40)):
        found = documents(path, empty_cells=meaning)
        assert sum(each.evidence is not None for each in found) == annotated


@settings(max_examples=25)
@given(st.lists(st.integers(0, 25), min_size=1, max_size=80), st.integers(0, 5), st.booleans())
def test_no_text_is_drawn_into_two_splits(tmp_path_factory, texts, seed, has_test):
    found = [
        {"tokens": ["Film" if n % 3 else "FILM", str(text)], "label": n % 2, "split": "train"}
        for n, text in enumerate(texts)
    ]
    found += [{"tokens": ["Film", "3"], "label": 1, "split": "test"}] * has_test
    splits = build(
        written(tmp_path_factory.getbasetemp(), found), Choices(seed=seed, overlap="keep")
    ).splits
    train, dev, test = (
        {each.text.lower() for each in splits.get(name, ())} for name in ("train", "dev", "test")
    )
    assert train and not dev & (train | test) and (has_test or not train & test)
    assert sum(map(len, splits.values())) == len(found)


def part(name, size):
    return [{"idx": n, "text": f"{name} {n}", "label": n % 2} for n in range(size)]


def as_saved(folder, parts):
    import datasets

    made = {name: datasets.Dataset.from_list(part(name, n)) for name, n in parts.items()}
    datasets.DatasetDict(made).save_to_disk(folder / "saved")
    return folder / "saved"


def as_column(folder, parts):
    return written(
        folder, [r | {"split": name} for name, n in parts.items() for r in part(name, n)]
    )


def as_sheets(folder, parts):
    with pd.ExcelWriter(folder / "data.xlsx") as book:
        for name, size in parts.items():
            pd.DataFrame(part(name, size)).to_excel(book, sheet_name=name, index=False)
    return folder / "data.xlsx"


def as_files(folder, parts):
    for name, size in parts.items():
        written(folder, "\n".join(map(json.dumps, part(name, size))), f"{name}.jsonl")
    return folder


@pytest.mark.parametrize("saved", [as_saved, as_column, as_sheets, as_files])
def test_a_part_whose_name_tells_its_split_keeps_it(tmp_path, saved):
    path = saved(tmp_path, {"train_r1": 9, "validation_matched": 4, "test_r1": 2})
    assert sizes(path) == {"train": 9, "dev": 4, "test": 2}


@pytest.mark.parametrize("saved", [as_saved, as_column, as_sheets, as_files])
def test_any_other_part_is_asked_about(tmp_path, saved):
    path = saved(tmp_path, {"train": 9, "eval": 4, "test": 2, "extra": 3})
    assert asked(path) == asked(path, split_of=("eval=dev",)) == "split_of"
    assert sizes(path, split_of=("eval=dev", "extra=(none)")) == {"train": 9, "dev": 4, "test": 2}
    assert sizes(path, split="test") == {"test": 18}
    with pytest.raises(RationaleError, match="no part evil"):
        sizes(path, split_of=("eval=dev", "extra=(none)", "evil=dev"))


def test_two_parts_are_joined_only_as_the_user_says(tmp_path):
    path = as_saved(tmp_path, {"train": 9, "test_r1": 1, "test_r2": 1})
    with pytest.raises(ChoiceNeededError, match="whether to use test_r1, test_r2"):
        sizes(path)
    assert asked(path, split_of=("test_r1=test",)) == "split_of"
    test = build(path, Choices(split_of=("test_r1=test", "test_r2=test"))).splits["test"]
    assert [(each.id, each.metadata["part"]) for each in test] == [
        ("test_r1-0", "test_r1"),
        ("test_r2-0", "test_r2"),
    ]


def test_an_eraser_file_of_another_name_is_not_lost(tmp_path):
    line = json.dumps({"annotation_id": "b.txt", "classification": "NEG", "evidences": []})
    path = eraser_archive(tmp_path / "set.tgz", {"set/extra.jsonl": line})
    assert asked(path) == "split_of"
    assert sizes(path, split_of=("extra=train",), overlap="keep") == {
        "train": 1,
        "dev": 1,
        "test": 1,
    }


def test_a_preview_asks_about_a_part_at_the_end_of_a_long_file(tmp_path):
    found = [row | {"split": "train"} for row in rows([0, 1] * 520)]
    with pytest.raises(ChoiceNeededError, match="eval"):
        preview(written(tmp_path, [*found, found[0] | {"split": "eval"}]), Account(Choices()))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Очень хороший фильм", "cp1251"), ("Był to świetny film", "cp1250"), ("Işık iyi", "cp1254")],
)
def test_other_windows_encodings_are_found_or_can_be_named(tmp_path, text, encoding):
    path = written(tmp_path, f"text,label\n{text},1\n".encode(encoding))
    assert documents(path)[0].text == text
    with pytest.raises(RationaleError, match="line 2: the bytes are not utf-8"):
        documents(path, encoding="utf-8")
    assert documents(path, encoding=encoding)[0].text == text


def test_western_text_needs_none(tmp_path):
    text = "¿Qué? Très naïve, “süße”, ações – £5, 20 m³"
    assert documents(written(tmp_path, f'text\n"{text}"\n'.encode("cp1252")))[0].text == text


TEXTS = ["The soup was cold today", "Our room had no window", "Staff were kind to us"]


def test_a_second_text_is_asked_about(tmp_path):
    found = [{"text": text, "thesis": f"Guest {n} was glad"} for n, text in enumerate(TEXTS)]
    path = written(tmp_path, found)
    assert asked(path) == "query_column"
    assert documents(path, query_column="thesis")[0].query == "Guest 0 was glad"
    assert documents(path, query_column="(none)")[0].query is None
    answered = [{"text": row["text"], "answer": row["thesis"]} for row in found]
    assert documents(written(tmp_path, answered))[0].metadata == {"answer": "Guest 0 was glad"}


def test_two_columns_of_different_evidence_are_asked_about(tmp_path):
    found = [{"text": t, "evidence": t.split()[1:2], "rationale": t.split()[3:]} for t in TEXTS]
    assert asked(written(tmp_path, found)) == "evidence_column"
    same = [row | {"rationale": row["evidence"]} for row in found]
    assert marked(documents(written(tmp_path, same))[0]) == ["soup"]


def test_rows_with_a_span_each_are_one_document_unless_their_ids_differ(tmp_path):
    found = [{"text": text, "evidence": [word]} for text in TEXTS for word in text.split()[:2]]
    assert list(map(marked, documents(written(tmp_path, found)))) == [t.split()[:2] for t in TEXTS]
    path = written(tmp_path, [row | {"id": n} for n, row in enumerate(found)])
    assert asked(path) == "annotator_column"
    assert len(documents(path, annotator_column="(rows)")) == 3


def test_an_annotators_later_label_replaces_the_earlier_one(tmp_path):
    answer = {"text": "Fine", "_input_hash": 1, "_annotator_id": "ann", "answer": "accept"}
    prodigy = [answer | {"accept": [label]} for label in ("no", "yes")]
    choices = [{"type": "choices", "value": {"choices": [label]}} for label in ("no", "yes")]
    annotations = [{"id": n, "completed_by": 1, "result": [c]} for n, c in enumerate(choices)]
    label_studio = [{"id": 1, "data": {"text": "Fine"}, "annotations": annotations}]
    for source in (prodigy, label_studio):
        assert [each.label for each in documents(written(tmp_path, source))] == [1]


def test_replacing_asks_before_it_trashes_the_users_marks(workspace, tmp_path):
    old, source = workspace.dataset("planted"), written(tmp_path, rows([0, 1]))
    document = old.split("dev")[1]
    workspace.corrections.add("planted", correction("dev", document, ~document.evidence))
    same = {"name": "planted", "replace": True, "split": "dev"}
    with pytest.raises(RationaleError, match=r"corrections to 1 document.*to the trash"):
        rationale.import_dataset(workspace, source, **same)
    assert workspace.dataset("planted").id == old.id
    assert rationale.import_dataset(workspace, source, trash_marks=True, **same).id != old.id
