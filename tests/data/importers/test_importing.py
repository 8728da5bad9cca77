"""The examples are one tiny, model-written and model-labelled dataset in several formats."""

import csv
import gzip
import io
import json
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rationale.data.export import export_dataset
from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from rationale.data.tables import files
from rationale.errors import RationaleError
from rationale.operations.dataset_import import import_dataset
from rationale.training.observer import Observer
from rationale.workspace.corrections import correction

EXAMPLES = Path(__file__).with_name("examples")
ROWS = [json.loads(line) for line in (EXAMPLES / "expected.jsonl").open("rb")]
EXPECTED = [(row["document_label"], row["tokens"][0], row["token_labels"][0]) for row in ROWS]
TABLE = (EXAMPLES / "phrases.csv").read_text(encoding="utf-8")
CELLS = list(csv.reader(io.StringIO(TABLE)))


def documents(path, **choices):
    return build(path, Choices(**{"split": "test", **choices})).splits["test"]


def summary(path, **choices):
    return [
        (each.label, each.words, None if each.evidence is None else each.evidence.tolist())
        for each in documents(path, **choices)
    ]


def written(folder, content, name="data.csv"):
    if isinstance(content, list):
        content, name = "".join(json.dumps(row) + "\n" for row in content), "data.jsonl"
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def table(cells, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(cells)
    return text.getvalue()


def marked(document, annotator=None):
    marks = document.annotations[annotator] if annotator else document.evidence
    return [word for word, mark in zip(document.words, marks, strict=True) if mark]


@pytest.mark.parametrize("path", sorted(EXAMPLES.iterdir()), ids=lambda path: path.name)
def test_each_format_gives_the_same_documents(path):
    assert summary(path, positive="positive") == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        table(CELLS, ";"),
        table(CELLS, "\t"),
        table(CELLS, "|", quoting=csv.QUOTE_ALL),
        "sep=;\n" + table(CELLS, ";"),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.replace("\n", "\r"),
        "Film reviews, second round\n\n" + TABLE.replace("\n", "\n,,,\n"),
        TABLE.replace("id,text,label,evidence", "ID, Text ,LABEL,Evidence"),
        TABLE.replace("positive", "Positive.", 1),
        TABLE + TABLE.partition("\n")[0] + "\n",
        gzip.compress(TABLE.encode()),
    ],
)
def test_a_table_as_people_save_it_gives_the_same(tmp_path, content):
    assert summary(written(tmp_path, content), positive="positive") == EXPECTED


def test_windows_1252_is_read_and_said(tmp_path):
    built = build(written(tmp_path, "text,label\nA café,1\n".encode("cp1252")), Choices())
    assert built.splits["train"][0].words == ["A", "café"]
    assert "data.csv as cp125" in built.account.notices[0]


def test_excel_parquet_and_a_saved_dataset_give_the_same(tmp_path):
    import datasets

    frame = pd.read_csv(EXAMPLES / "phrases.csv", keep_default_na=False)
    frame.to_excel(tmp_path / "data.xlsx", index=False, startrow=2, startcol=1)
    label = datasets.ClassLabel(names=["positive", "negative"])  # so that 0 is the positive one
    made = datasets.Dataset.from_pandas(frame).cast_column("label", label)
    made.to_parquet(tmp_path / "data.parquet")
    datasets.DatasetDict(validation=made).save_to_disk(tmp_path / "saved")
    for name in ("data.xlsx", "data.parquet", "saved"):
        assert summary(tmp_path / name, positive="positive") == EXPECTED
    assert list(build(tmp_path / "saved", Choices()).splits) == ["dev"]


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("A fine , warm film", "fine | warm film"),
        ("A fine , warm film", "fine; Warm  film"),
        ("A fine , warm film", '["fine", "warm film"]'),
        ("A fine , warm film", "[[2, 6], [9, 18]]"),
        ("A fine , warm film", "2-6; 9-18"),
        ("A fine , warm film", "[{'start': 2, 'end': 6}, {'start': 9, 'end': 18}]"),
        ("A fine , warm film", "0 1 0 1 1"),
        ("A fine , warm film", "[0, 1, 0, 1, 1]"),
        ("A fine , warm film", "O B-GOOD O B-GOOD I-GOOD"),
        ("A <POS>fine</POS> , <POS> warm film </POS>", None),
        ("A [[fine]] , [[warm film]]", None),
    ],
)
def test_each_way_of_writing_evidence_in_a_table(tmp_path, text, evidence):
    cells = [["text", "evidence"], [text, evidence]] if evidence else [["text"], [text]]
    (document,) = documents(written(tmp_path, table(cells)))
    assert marked(document) == ["fine", "warm", "film"]


def test_cells_stay_text_whatever_they_look_like(tmp_path):
    long = "word " * 40_000
    cells = [
        ["id", "text", "label"],
        ["007", "NA", "1"],
        ["7", "one\nline break", "0"],
        ["8", long, "0"],
    ]
    found = documents(written(tmp_path, table(cells)))
    assert [(each.id, each.text) for each in found] == [(id, text) for id, text, _ in cells[1:]]


def test_a_tsv_without_quoting_keeps_its_quotes(tmp_path):
    found = documents(written(tmp_path, 'text\tlabel\n"Fine" , he said\t1\n"Dull\t0\n', "data.tsv"))
    assert [each.text for each in found] == ['"Fine" , he said', '"Dull']


def test_an_empty_text_is_skipped_and_reported(tmp_path):
    built = build(written(tmp_path, [{"text": "a"}, {"text": " "}]), Choices(split="dev"))
    assert [each.text for each in built.splits["dev"]] == ["a"]
    assert "Skipped 1 document" in built.account.notices[0] and "line 2" in built.account.notices[0]


def test_not_annotated_differs_from_no_evidence(tmp_path):
    rows = [{"text": "a b", "label": 1, "evidence": each} for each in ([], None, ["b"])]
    assert [each[2] for each in summary(written(tmp_path, rows))] == [[0, 0], None, [0, 1]]


def test_a_repeated_phrase_needs_a_choice(tmp_path):
    path = written(tmp_path, "text,evidence\ngood and goodly and good,good\n")
    with pytest.raises(RationaleError, match=r"line 2.*“good” occurs 2 times"):
        summary(path)
    assert summary(path, repeated="first")[0][2] == [1, 0, 0, 0, 0]
    assert summary(path, repeated="all")[0][2] == [1, 0, 0, 0, 1]


def test_one_label_stands_against_the_rest_and_span_labels_can_be_chosen(tmp_path):
    spans = [[0, 1, "CAUSE"], [2, 3, "NAME"]]
    path = written(
        tmp_path,
        [{"text": "a b", "cats": [each], "label": spans} for each in ("joy", "Fear", "anger")],
    )
    assert build(path, Choices()).classes == ("anger", "Fear", "joy")
    built = build(path, Choices(split="dev", positive="fear", evidence_labels=("cause",)))
    assert built.classes == ("not Fear", "Fear")
    assert [(d.label, marked(d)) for d in built.splits["dev"]] == [
        (0, ["a"]),
        (1, ["a"]),
        (0, ["a"]),
    ]


def test_multiged_has_a_document_a_sentence_and_labels_from_its_evidence(tmp_path):
    path = written(tmp_path, '\\"\tc\nHe\tc\ngo\ti\n\n#\tc\n"\tc\n', "en_dev.tsv")
    assert summary(path) == [(1, ['"', "He", "go"], [0, 0, 1]), (0, ["#", '"'], [0, 0])]
    assert "positive if it has evidence" in build(path, Choices()).account.notices[0]
    assert [each[0] for each in summary(path, label_from_evidence=False)] == [None, None]


def test_conll_documents_begin_at_docstart(tmp_path):
    text = "-DOCSTART- -X- O\n\nAnn NNP B-PER\nran VBD O\n\n# # O\n\n-DOCSTART- -X- O\n\nSo RB O\n"
    found = documents(written(tmp_path, text, "news.txt"))
    assert [(each.words, each.sentence_starts.tolist()) for each in found] == [
        (["Ann", "ran", "#"], [0, 2]),
        (["So"], [0]),
    ]


def test_annotators_are_kept_apart(tmp_path):
    with zipfile.ZipFile(tmp_path / "doccano.zip", "w") as zipped:
        for name, spans in (("first", [[0, 1, "E"]]), ("second", [[2, 3, "E"]])):
            zipped.writestr(f"{name}.jsonl", json.dumps({"id": 1, "text": "a b", "label": spans}))
    old = [
        {
            "id": 1,
            "text": "a b",
            "annotations": [
                {"label": 4, "start_offset": 0, "end_offset": 1, "user": "first"},
                {"label": 4, "start_offset": 2, "end_offset": 3, "user": "second"},
            ],
        }
    ]
    prodigy = [
        {
            "text": "a b",
            "_input_hash": 5,
            "_annotator_id": who,
            "answer": "accept",
            "spans": [span],
            "tokens": [{"start": 0, "end": 1}, {"start": 2, "end": 3}],
        }
        for who, span in (
            ("first", {"token_start": 0, "token_end": 0}),
            ("second", {"start": 2, "end": 3}),
        )
    ]
    label_studio = table(
        [["annotation_id", "annotator", "id", "label", "mood", "text"]]
        + [
            [
                n,
                who,
                1,
                json.dumps([{"start": 2 * n, "end": 2 * n + 1, "labels": ["E"]}]),
                "yes",
                "a b",
            ]
            for n, who in enumerate(("first", "second"))
        ]
    )
    for source in (None, old, prodigy, label_studio):
        (document,) = documents(
            tmp_path / "doccano.zip" if source is None else written(tmp_path, source)
        )
        assert [marked(document, who) for who in ("first", "second")] == [["a"], ["b"]]
        assert document.label == 1


def test_a_label_studio_offset_that_drifts_after_crlf_is_repaired_and_reported(tmp_path):
    span = {"type": "labels", "value": {"start": 7, "end": 9, "text": "ok", "labels": ["E"]}}
    task = {
        "id": 1,
        "data": {"text": "ok\r\n\r\nso ok"},
        "annotations": [{"result": [span]}],
        "predictions": [{"result": [span]}],
    }
    built = build(written(tmp_path, [task]), Choices(split="dev"))
    assert built.splits["dev"][0].evidence.tolist() == [0, 0, 1]
    assert "Moved 1 spans" in built.account.notices[0]


def eraser_archive(path, extra=()):
    span = {"docid": "a.txt", "start_token": 1, "end_token": 3}
    members = {
        "set/docs/a.txt": "It is\nvery good .",
        "set/docs/b.txt": "Flat .",
        "set/val.jsonl": json.dumps(
            {"annotation_id": "a.txt", "classification": "POS", "evidences": [[span]]}
        ),
        "set/test.jsonl": json.dumps(
            {"annotation_id": "b.txt", "classification": "NEG", "evidences": []}
        ),
        **dict(extra),
    }
    with tarfile.open(path, "w:gz") as tar:
        for name, text in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return path


def test_an_eraser_archive_is_read_and_writes_nothing(tmp_path):
    (tmp_path / "inner").mkdir()
    path = eraser_archive(
        tmp_path / "inner" / "set.tar.gz", {"../escaped.txt": "x", str(tmp_path / "absolute"): "x"}
    )
    splits = build(path, Choices()).splits
    assert (marked(splits["dev"][0]), splits["dev"][0].label) == (["is", "very"], 1)
    assert (marked(splits["test"][0]), splits["test"][0].label) == ([], 0)
    assert {each.name for each in tmp_path.rglob("*")} == {"inner", "set.tar.gz"}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_eraser_document_has_a_sentence_a_line_whatever_ends_it(tmp_path, end):
    path = eraser_archive(tmp_path / "set.tgz", {"set/docs/a.txt": f"It is{end}very good .{end}"})
    (document,) = build(path, Choices()).splits["dev"]
    sentences = [document.words[each] for each in document.sentences]
    assert sentences == [["It", "is"], ["very", "good", "."]]


def test_missing_splits_are_drawn_by_seed_with_labels_in_proportion(tmp_path):
    path = written(tmp_path, [{"tokens": [f"a{n}"], "label": n % 4 == 0} for n in range(80)])
    first, again, other = (build(path, Choices(seed=seed)).splits for seed in (1, 1, 2))
    assert {name: (len(s), sum(d.label for d in s)) for name, s in first.items()} == {
        "train": (56, 14),
        "dev": (12, 3),
        "test": (12, 3),
    }
    ids = [[each.id for each in splits["test"]] for splits in (first, again, other)]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            [{"text": "a b", "label": [[0, 9, "E"]]}],
            "line 1: the span 0-9 lies outside the text of 3",
        ),
        (
            [{"tokens": ["a"]}, {"id": "x", "tokens": ["a", "b"], "token_labels": [1]}],
            r"line 2 \(id x\): 2 words but 1 labels",
        ),
        (
            [{"tokens": [["a"], ["b", "c"]], "token_labels": [[0, 1], [0]]}],
            "sentence 1 has 1 words but 2 labels",
        ),
        ([{"id": 1, "text": "a"}, {"id": 1, "text": "b"}], "line 2.*duplicate id: .*line 1"),
        ([{"text": "a \ud83d"}], "line 1.*lone surrogate"),
        ([{"text": "a", "split": "later"}], "whether to use later as train, dev or test"),
        ('{"text": "a"}\n{"text": "b', "line 2: the file is cut off"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2: the file is cut off"),
        ('{"text": "a", "x": ' + "[" * 100 + "]" * 100 + "}", "nested more than 64"),
        ("[" * 100_000, "nested more than 64"),
        ('text,label\nfine,1\n"cut, here', "line 3: the file is cut off"),
        ("text,label\nfine,1\ncut he", "line 3: the file is cut off"),
        ("text,label\nfine, really,1\n", "line 2: 3 cells under a header of 2"),
        ("text,evidence\nfine,dull\n", "line 2: the phrase “dull” is not in the text"),
        ("one,two\nsome words,more words\n", "not clear which column holds the text"),
        ("a\tO\nb\tO\nc\tO\nd", "the word on line 4 has no tag"),
        ("", "holds no documents"),
        (b"PK\x03\x04 and no more", "damaged, locked or cut-off archive"),
    ],
    ids=lambda value: str(value)[:24].encode("ascii", "replace").decode(),
)
def test_bad_input_is_named_and_leaves_nothing(workspace, tmp_path, content, message):
    before = set(workspace.home.rglob("*"))
    with pytest.raises(RationaleError, match=message) as raised:
        import_dataset(workspace, written(tmp_path, content), "mine", Choices(), Observer())
    assert "data." in str(raised.value)
    assert set(workspace.home.rglob("*")) == before


def test_too_much_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LIMIT", replace(files.LIMIT, bytes=5000))
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("a.csv", "a" * 6000)
    packed = written(tmp_path, gzip.compress(b"a" * 6000), "big.gz")
    for path in (
        tmp_path / "big.zip",
        packed,
        eraser_archive(tmp_path / "big.tgz", {"x": "a" * 6000}),
    ):
        with pytest.raises(RationaleError, match="holds more than"):
            build(path, Choices())


def test_a_dataset_is_replaced_only_when_asked_and_can_be_restored(workspace):
    source, first = EXAMPLES / "thesis.json", workspace.dataset("planted").fingerprints
    with pytest.raises(RationaleError, match="already a dataset planted"):
        import_dataset(workspace, source, "planted", Choices(), Observer())
    assert (
        import_dataset(
            workspace, source, "planted", Choices(), Observer(), replacing=True
        ).fingerprints
        != first
    )
    (old,) = workspace.trash.items()
    workspace.datasets.delete("planted")
    workspace.restore(old.id)
    assert workspace.dataset("planted").fingerprints == first


@pytest.mark.parametrize("name", ["sample-essays", "planted"])
def test_export_and_import_lose_nothing(workspace, tmp_path, name):
    document = workspace.dataset(name).split("dev")[1]
    workspace.corrections.add(name, correction("dev", document, ~document.evidence))
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    original = workspace.dataset(name)
    export_dataset(original, list(original.splits), first)
    copy = import_dataset(workspace, first, "copy", Choices(), Observer())
    export_dataset(copy, list(copy.splits), second)
    assert first.read_text().splitlines()[1:] == second.read_text().splitlines()[1:]
    assert (copy.fingerprints, copy.about.classes, copy.about.credit) == (
        original.fingerprints,
        original.about.classes,
        original.about.credit,
    )
    first.write_text("\n".join(first.read_text().splitlines()[:-1]))
    with pytest.raises(RationaleError, match="cut off"):
        build(first, Choices())


WORDS = st.lists(
    st.text(st.characters(exclude_categories=["Cs"]), min_size=1).filter(str.strip),
    min_size=1,
    max_size=6,
)


@given(st.lists(WORDS, min_size=1, max_size=3), st.randoms())
def test_given_words_are_never_split_or_changed(tmp_path_factory, sentences, draw):
    marks = [[draw.randrange(2) for _ in each] for each in sentences]
    row = {"tokens": sentences, "token_labels": marks, "document_label": 1}
    (document,) = documents(written(tmp_path_factory.getbasetemp(), [row]))
    assert [document.words[each] for each in document.sentences] == sentences
    assert [document.evidence[each].tolist() for each in document.sentences] == marks


@given(
    st.sampled_from(sorted(EXAMPLES.iterdir())),
    st.integers(0, 900),
    st.binary(max_size=3),
    st.integers(0, 30),
)
def test_a_mangled_file_is_read_or_refused_but_never_crashes(
    tmp_path_factory, source, at, new, removed
):
    content = source.read_bytes()
    path = written(
        tmp_path_factory.getbasetemp(), content[:at] + new + content[at + removed :], source.name
    )
    try:
        assert all(map(len, documents(path, positive="positive")))
    except RationaleError as error:
        assert source.name in str(error)


def test_the_annotators_labels_are_put_to_a_vote(tmp_path):
    votes = {"a": "110", "b": "10"}
    rows = [
        {"id": id, "text": id, "rater": n, "label": each}
        for id in votes
        for n, each in enumerate(votes[id])
    ]
    assert [each.label for each in documents(written(tmp_path, rows))] == [1, None]
