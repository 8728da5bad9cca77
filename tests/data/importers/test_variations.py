"""One model-written, model-labelled dataset in many shapes, under other names and label words."""

import json
import random
import re

import pytest

from rationale.data.importers.building import build
from rationale.data.importers.choices import Choices
from tests.data.importers.test_importing import marked, table, written

DOCUMENTS = [  # the text, its class of three, and its evidence
    ("The ferry left on time and the crew was charming.", 2, "crew was charming"),
    ("Our cabin smelled of diesel all night.", 0, "smelled of diesel"),
    ("We crossed on a Tuesday in March.", 1, "Tuesday"),
    ("Breakfast came with wonderful fresh rolls.", 2, "wonderful"),
    ("Nobody told us that the deck was closed!", 0, "Nobody told us"),
    ("The crossing takes about nine hours.", 1, "nine hours"),
    ("Such a smooth trip, we slept soundly.", 2, "smooth trip"),
    ("They lost my suitcase twice.", 0, "lost"),
]
TEXT_NAMES = ["text", "Review Text", "tweet", "comment_text", "utterance", "feedback"]
LABEL_NAMES = ["label", "Sentiment", "gold_label", "verdict", "polarity", "tone"]
EVIDENCE_NAMES = ["evidence", "selected_text", "Rationale", "key_spans", "why", "annotation"]
LABEL_WORDS = [("bad", "so-so", "good"), ("NEG", "NEU", "POS"), ("gegen", "offen", "dafür")]


def around(opening, closing):
    return lambda text, a, b: f"{text[:a]}{opening}{text[a:b]}{closing}{text[b:]}"


FORMS = {
    "phrase": lambda text, a, b: text[a:b],
    "phrases": lambda text, a, b: json.dumps([text[a:b]]),
    "characters": lambda text, a, b: str(list(range(a, b))),
    "spans": lambda text, a, b: str([[a, b]]),
    "objects": lambda text, a, b: json.dumps([{"start": a, "end": b, "label": "CUE"}]),
    "stars": lambda text, a, b: text[:a] + re.sub(r"\w+", r"*\g<0>*", text[a:b]) + text[b:],
    "mark": around("<mark>", "</mark>"),
    "span": around('<span class="highlight">', "</span>"),
}


def cell(form, text, phrase):
    return FORMS[form](text, text.index(phrase), text.index(phrase) + len(phrase))


def saved(folder, rows, draw):
    """The rows with their columns in any order, as CSV, TSV or JSON Lines."""
    order = draw.sample(list(rows[0]), len(rows[0]))
    cells = [order, *([row[name] for name in order] for row in rows)]
    ways = [
        (table(cells), "data.csv"),
        (table(cells, "\t"), "data.tsv"),
        ([{name: row[name] for name in order} for row in rows], "data.jsonl"),
    ]
    return written(folder, *draw.choice(ways))


def imported(path):
    built = build(path, Choices(split="dev"))
    return built.splits["dev"], [built.classes[each.label] for each in built.splits["dev"]]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("form", FORMS)
def test_names_order_and_label_words_make_no_difference(tmp_path, form, seed):
    draw = random.Random(f"{form} {seed}")
    names = list(map(draw.choice, (TEXT_NAMES, LABEL_NAMES, EVIDENCE_NAMES)))
    classes = draw.choice(LABEL_WORDS)
    rows = [
        dict(zip(names, (text, classes[label], cell(form, text, phrase)), strict=True))
        | {"posted": f"2021-03-0{number + 1}", "likes": 17 * number}
        for number, (text, label, phrase) in enumerate(DOCUMENTS)
    ]
    documents, labels = imported(saved(tmp_path, rows, draw))
    assert [(each.text, " ".join(marked(each))) for each in documents] == [
        (text, phrase) for text, _, phrase in DOCUMENTS
    ]
    assert labels == [classes[label] for _, label, _ in DOCUMENTS]


@pytest.mark.parametrize("in_rows", [True, False])
@pytest.mark.parametrize("form", FORMS)
def test_annotators_in_rows_or_in_columns_are_kept_apart(tmp_path, form, in_rows):
    rows = []
    for text, label, phrase in DOCUMENTS:
        shared = {"message": text, "stance": LABEL_WORDS[0][label]}
        own = {"1": cell(form, text, phrase), "2": cell(form, text, phrase.split()[-1])}
        if in_rows:
            rows += [shared | {"rater_id": who, "cues": each} for who, each in own.items()]
        else:
            rows.append(shared | {f"cues_{who}": each for who, each in own.items()})
    documents, _ = imported(saved(tmp_path, rows, random.Random(form)))
    assert [[" ".join(marked(d, who)) for who in sorted(d.annotations)] for d in documents] == [
        [phrase, phrase.split()[-1]] for _, _, phrase in DOCUMENTS
    ]


@pytest.mark.parametrize(
    ("text_name", "query_name"),
    [("passage", "claim"), ("context", "Question"), ("hypothesis", "premise"), ("text", "query")],
)
@pytest.mark.parametrize("form", ["phrase", "spans", "stars"])
def test_a_second_text_becomes_the_query(tmp_path, form, text_name, query_name):
    rows = [
        {
            text_name: text,
            query_name: f"Passenger {number} enjoyed it.",
            "outcome": LABEL_WORDS[1][label],
            "highlighted": cell(form, text, phrase),
        }
        for number, (text, label, phrase) in enumerate(DOCUMENTS)
    ]
    documents, _ = imported(saved(tmp_path, rows, random.Random(text_name)))
    assert [(each.query, " ".join(marked(each))) for each in documents] == [
        (row[query_name], phrase) for row, (_, _, phrase) in zip(rows, DOCUMENTS, strict=True)
    ]
