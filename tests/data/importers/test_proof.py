"""A source is read on proof, or asked about. The texts are model-written and model-labelled."""

import json
import random

import pandas as pd
import pytest

from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from rationale.data.tables.questions import ChoiceNeededError
from tests.data.importers.test_importing import documents, marked, table, written
from tests.data.importers.test_variations import DOCUMENTS, LABEL_WORDS, around

TEXTS = [text for text, _, _ in DOCUMENTS]
PHRASES = [phrase for _, _, phrase in DOCUMENTS]
PLACES = [(t.index(p), t.index(p) + len(p)) for t, p in zip(TEXTS, PHRASES, strict=True)]
SHAPES = [
    lambda text, a, b: text[a:b],
    lambda text, a, b: [text[a:b]],
    lambda text, a, b: [{"quote": text[a:b], "page": 4}],
    lambda text, a, b: [[a, b]],
    lambda text, a, b: [[str(a), f"{b}.0"]],
    lambda text, a, b: f"{a}-{b}",
    lambda text, a, b: list(range(a, b)),
    lambda text, a, b: [{"begin": a, "end": b, "kind": "cue"}],
    lambda text, a, b: [{"where": {"from": a, "to": b}, "text": text[a:b]}],
    lambda text, a, b: {"starts": [a], "ends": [b]},
    around("<v>", "</v>"),
]
DECOYS = [
    lambda draw: draw.randrange(40),
    lambda draw: draw.random(),
    lambda draw: sorted(draw.sample(range(25), 2)),
    lambda draw: [sorted(draw.sample(range(25), 2))],
    lambda draw: [draw.randrange(5)],
]


def evidence_of(found):
    return [" ".join(marked(each)) for each in found]


def question(path, **choices):
    with pytest.raises(ChoiceNeededError) as raised:
        documents(path, **choices)
    return raised.value


@pytest.mark.parametrize("seed", range(66))
def test_any_shape_is_read_exactly_or_its_best_reading_is(tmp_path, seed):
    draw = random.Random(seed)
    names = ["".join(draw.choices("bcdfgkqvxz", k=5)) for _ in range(9)]
    decoys, nested = draw.sample(DECOYS, draw.randrange(3)), draw.sample(range(5), 2)
    order, classes, rows = draw.sample(range(5), 5), draw.choice(LABEL_WORDS), []
    for (text, label, _), place in zip(DOCUMENTS, PLACES, strict=True):
        cells = [text, classes[label], SHAPES[seed % len(SHAPES)](text, *place)]
        cells += [decoy(draw) for decoy in decoys]
        own = (n for n in order if n < len(cells))
        rows.append({names[n]: {names[-1]: cells[n]} if n in nested else cells[n] for n in own})
    draw.shuffle(rows)
    cells = [[v if isinstance(v, str) else json.dumps(v) for v in row.values()] for row in rows]
    path = written(tmp_path, draw.choice([rows, table([rows[0], *cells])]))
    try:
        built = build(path, Choices(split="dev"))
    except ChoiceNeededError as error:
        assert decoys and error.suggested
        built = build(path, Choices(split="dev", **error.suggested))
    found = {(d.text, built.classes[d.label], " ".join(marked(d))) for d in built.splits["dev"]}
    assert found == {(text, classes[label], phrase) for text, label, phrase in DOCUMENTS}


def test_a_data_frame_a_dataset_and_spacys_pairs_are_read():
    import datasets

    frame = pd.DataFrame({"said": TEXTS, "why": [[place] for place in PLACES]})
    pairs = [(t, {"entities": [(*p, "CUE")]}) for t, p in zip(TEXTS, PLACES, strict=True)]
    for source in (frame, datasets.Dataset.from_pandas(frame), pairs):
        assert evidence_of(documents(source)) == PHRASES


def test_a_path_names_any_part_and_a_question_shows_the_fields(tmp_path):
    rows = [{"text": t, "views": [{"cue": [[p], [7]]}]} for t, _, p in DOCUMENTS]
    path = written(tmp_path, rows)
    assert "views[].cue" in question(path).examples
    assert evidence_of(documents(path, evidence_column="views[].cue[0][]")) == PHRASES


def test_what_is_not_used_is_kept_or_listed(tmp_path):
    rows = [
        {"text": text, "seen": f"2020-01-0{n + 1}", "logits": [0.5, -1.5]}
        | {"spans": [{"start": a, "end": b, "confidence": 0.9}]}
        for n, (text, (a, b)) in enumerate(zip(TEXTS, PLACES, strict=True))
    ]
    account = build(written(tmp_path, rows), Choices()).account
    assert (account.kept, account.left_out) == ({"seen"}, {"logits", "spans[].confidence"})


def test_a_row_for_each_span_takes_its_place_from_its_offsets(tmp_path):
    text = "good food good wine"
    lines = f"1,{text},10,14,good\n1,{text},15.0,19.0,wine\n2,A bad day,2,5,bad\n"
    found = documents(written(tmp_path, "id,text,start,end,quote\n" + lines))
    assert [each.evidence.tolist() for each in found] == [[0, 0, 1, 1], [0, 1, 0]]


def test_lists_of_starts_are_no_spans(tmp_path):
    rows = [{"text": text, "evidence": [0, text.rindex(" ") + 1]} for text in TEXTS]
    assert question(written(tmp_path, rows)).option == "evidence_form"


def test_tags_and_rejections_in_the_last_rows_count(tmp_path):
    rows = [{"text": f"Trip {n} was fine", "state": "Approved"} for n in range(700)]
    path = written(tmp_path, [*rows, {"text": "A <evidence>fine</evidence> trip"}])
    assert evidence_of(documents(path, label_column="(none)"))[-1] == "fine"
    path = written(tmp_path, [*rows, {"text": "A <v>fine</v> trip"}])
    assert question(path).suggested == {"evidence_column": "text"}
    path = written(
        tmp_path,
        [
            row | {"label": n % 2}
            for n, row in enumerate([*rows, {"text": "Junk", "state": "Rejected"}])
        ],
    )
    assert question(path).suggested == {"skip": ("state=Rejected",)}
    assert len(documents(path, skip=("state=Rejected",))) == len(rows)


def test_a_stray_tag_beside_a_field_of_evidence_stays_text(tmp_path):
    rows = [{"text": f"Trip {n} was fine", "evidence": "fine"} for n in range(300)]
    path = written(tmp_path, [*rows, {"text": "A <emo>sigh</emo> , late", "evidence": "late"}])
    found = documents(path, label_column="(none)")
    assert evidence_of(found)[-1] == "late" and "<emo>" in found[-1].text


def test_tag_0_is_not_taken_for_the_outside_tag(tmp_path):
    path = written(tmp_path, [{"tokens": list("abcde"), "ner_tags": [2, 0, 1, 2, 2]}])
    assert evidence_of(documents(path, **question(path).suggested)) == ["b c"]


def test_conll_words_may_be_numbered_and_two_layers_are_asked_about(tmp_path):
    lines = "1\tIt\tO\t{}\n2\tran\tB-CUE\t{}\n\n1\tSo\tO\t{}\n"
    assert evidence_of(documents(written(tmp_path, lines.format(*"---"), "a.iob2"))) == ["ran", ""]
    path = written(tmp_path, lines.format("B-X", "O", "O"), "a.iob2")
    assert question(path).suggested == {"evidence_column": "column 3"}


def test_langextract_keeps_what_it_placed(tmp_path):
    placed = {"extraction_text": "Fine", "char_interval": {"start_pos": 7, "end_pos": 11}}
    extractions = [placed, {"extraction_text": "made up", "char_interval": None}]
    row = {"text": "fine , fine", "document_id": "a", "extractions": extractions}
    assert documents(written(tmp_path, [row]))[0].evidence.tolist() == [0, 0, 1]


def test_many_classes_and_a_long_chinese_paragraph_are_ordinary(tmp_path):
    rows = [{"text": f"Trip {n}", "topic": f"kind {n % 150}"} for n in range(300)]
    assert len(build(written(tmp_path, rows), Choices()).classes) == 150
    assert len(documents(written(tmp_path, [{"text": "很好吃" * 2000}]))[0]) == 6000
