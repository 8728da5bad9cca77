"""Files as people make them by hand. None is read with its evidence lost or misplaced."""

import json

import pytest

from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError
from tests.data.importers.test_importing import documents, table, written
from tests.data.importers.test_proof import PHRASES, PLACES, TEXTS, evidence_of, question

ROWS = list(zip(TEXTS, PHRASES, strict=True))
MANY = [f"Visit {n}: we had a fine time on day {n % 7}" for n in range(600)]


@pytest.mark.parametrize(
    "marks",
    ["[%s](cue)", "{%s}", "{%s|cue}", "<<%s>>", "@@%s##", "[E]%s[/E]", "&lt;v&gt;%s&lt;/v&gt;"],
)
def test_any_marks_in_the_texts_are_asked_about_and_then_read(tmp_path, marks):
    path = written(tmp_path, [{"text": t.replace(p, marks % p, 1)} for t, p in ROWS])
    found = documents(path, **question(path).suggested)
    assert [each.text for each in found] == TEXTS and evidence_of(found) == PHRASES


def test_citations_and_a_rare_bracket_are_prose(tmp_path):
    texts = ["So [sic] it was [1]", "It was so [2, 3]", "Was it [4]", "It was"]
    assert [
        each.text for each in documents(written(tmp_path, [{"text": t} for t in texts]))
    ] == texts


@pytest.mark.parametrize("sign", ["/", "_", "|NN|"])
def test_a_tag_may_follow_each_word(tmp_path, sign):
    text = "a/O fine/B-CUE film/I-CUE today/O".replace("/", sign)
    found = documents(written(tmp_path, [{"text": text}, {"text": f"so{sign}O dull{sign}B"}]))
    assert (found[0].text, evidence_of(found)) == ("a fine film today", ["fine film", "dull"])


@pytest.mark.parametrize(
    "cell", ["“cold” and “so rude”", 'c("cold", "so rude")', "cold / so rude", "[1. 0. 1. 1.]"]
)
def test_other_ways_to_write_a_list(tmp_path, cell):
    rows = [["text", "evidence"], ["cold but so rude", cell]]
    assert evidence_of(documents(written(tmp_path, table(rows)))) == ["cold so rude"]


def test_a_span_may_give_its_length_and_a_sentence_its_label(tmp_path):
    rows = [{"text": t, "spans": [[a, b - a]]} for t, (a, b) in zip(TEXTS, PLACES, strict=True)]
    assert evidence_of(documents(written(tmp_path, rows))) == PHRASES
    rows = [{"sentences": ["We came", "It was cold"], "rationale": [0, 1]}]
    assert evidence_of(documents(written(tmp_path, rows))) == ["It was cold"]


def test_pandas_may_split_the_headings_from_the_rows(tmp_path):
    whole = {"columns": ["text", "evidence"], "index": list(range(len(ROWS))), "data": ROWS}
    assert evidence_of(documents(written(tmp_path, json.dumps(whole), "a.json"))) == PHRASES


def test_one_span_of_a_named_field_that_cuts_a_word_is_asked_about(tmp_path):
    rows = [{"text": text, "spans": [[text.index("fine"), text.index(" on")]]} for text in MANY]
    rows[-2]["spans"] = [[1, 4]]
    asked = question(written(tmp_path, rows))
    assert "line 599" in str(asked) and asked.suggested == {"evidence_form": "spans"}


def test_phrases_in_the_last_rows_of_an_unused_field_are_asked_about(tmp_path):
    rows = [{"text": t, "extra": t[-5:] if n > 550 else "checked"} for n, t in enumerate(MANY)]
    for n, row in enumerate(rows):
        row["label"] = n % 2
    assert "extra holds pieces of the text in 49 rows" in str(question(written(tmp_path, rows)))


def test_a_copy_with_capitals_is_not_passed_over(tmp_path):
    rows = [{"text": text, "marked": text.replace(p, p.upper())} for text, p in ROWS]
    assert question(written(tmp_path, rows)).option == "evidence_column"


@pytest.mark.parametrize(
    ("last", "skip"), [(["Total", 8, ""], "text=Total"), (["A dull day", 0, "no"], "accepted=no")]
)
def test_a_total_or_a_row_that_was_not_accepted_is_asked_about(tmp_path, last, skip):
    rows = [["text", "label", "accepted"], *([t, n % 2, "yes"] for n, t in enumerate(MANY)), last]
    assert question(written(tmp_path, table(rows))).suggested == {"skip": (skip,)}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("text,evidence\nCold and rude,Cold\n,rude\n", "a.csv", "line 3: it has evidence but no"),
        ("Sentence,Word,Tag\nSentence: 1,So,O\n,cold,B-CUE\n", "a.csv", "save it as CoNLL"),
        ("So cold\nNice, and warm\nA dull day\nFine by me\n", "a.txt", "it is no table"),
        ("New York B-LOC\nis O\nbig O\n", "a.conll", "line 1: 3 columns"),
    ],
)
def test_what_cannot_be_read_whole_is_refused_for_its_cause(tmp_path, content, name, cause):
    with pytest.raises(RationaleError, match=cause):
        documents(written(tmp_path, content, name))


def test_offsets_count_the_spaces_that_begin_a_cell(tmp_path):
    path = written(tmp_path, "id,text,spans\n1,  a b c,4-5\n2,d e f,0-1\n")
    assert evidence_of(documents(path)) == ["b", "d"]


def test_a_title_is_kept_and_a_passage_is_not_passed_over_for_its_options(tmp_path):
    rows = [{"title": " ".join(text.split()[2::-2]), "text": text} for text in TEXTS]
    assert len(documents(written(tmp_path, rows))) == len(TEXTS)
    rows = [
        {"passage": text, "question": f"Was trip {n} good?", "answer": f"so {n}"}
        | {"options": f"A. so {n} B. not at all"}
        for n, text in enumerate(TEXTS)
    ]
    assert question(written(tmp_path, rows)).option == "text_column"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Un très bon film à voir", "C’était déjà trop long"],
        ["Das Essen war schön", "Die Größe ist übel"],
        ["It’s “fine” – for £5", "A café"],
    ],
)
def test_what_excel_and_notepad_save_is_read(tmp_path, texts, encoding):
    content = table([["text", "label"], *zip(texts, "01", strict=True)]).encode(encoding)
    assert [each.text for each in documents(written(tmp_path, content))] == texts


def test_a_detected_encoding_is_told_and_can_be_overridden(tmp_path):
    path = written(tmp_path, "text,label\nè una città bella,1\n".encode("cp1252"))
    assert "data.csv as cp125" in build(path, Choices()).account.notices[0]
    assert documents(path, encoding="cp1252")[0].text == "è una città bella"


def test_a_path_may_filter_phrases_whose_labels_are_not_the_documents(tmp_path):
    spans = [{"text": "cold", "is_cue": True, "label": "A"}, {"text": "tea", "label": "B"}]
    path = written(tmp_path, [{"text": "Such cold tea", "spans": spans}])
    assert evidence_of(documents(path, evidence_column="spans[?is_cue].text")) == ["cold"]
