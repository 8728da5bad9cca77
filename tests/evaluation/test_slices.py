from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rationale.evaluation import finding, slices
from rationale.evaluation import words as counting
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.metrics import Outcome
from rationale.evaluation.rules import Rule
from rationale.evaluation.words import Marked, Words
from rationale.systems.random_scores import uniform_scores
from rationale.workspace.workspace import Workspace
from tests.tiny import document


@pytest.fixture(scope="module")
def essays():
    """The sample's words, a run on them, and the same as one pandas table made independently."""
    documents = Workspace().datasets.open("sample-essays").split("dev").documents
    predictions = [uniform_scores(each, 1) for each in documents]
    table = pd.DataFrame(
        {
            "id": each.id,
            "word": each.words[position].lower(),
            "evidence": each.evidence[position],
            "marked": prediction.scores[position] >= 0.75,
            "Label": ("advanced", "beginner")[each.label],
            "Metadata: level": each.metadata["level"],
            "Document length": f"{'beyond' if len(each) > 512 else 'within'} 512 subwords",
            "share": position / len(each),
            "place": position - sentence.start,
            "size": sentence.stop - sentence.start,
        }
        for each, prediction in zip(documents, predictions, strict=True)
        for sentence in each.sentences
        for position in range(sentence.start, sentence.stop)
    )
    fifths = ["0–20%", "20–40%", "40–60%", "60–80%", "80–100%"]
    table["Position in the document"] = pd.cut(
        table.share, np.arange(6) / 5, right=False, labels=fifths
    )
    densities = ["no evidence", "up to 5%", "5–10%", "10–20%", "over 20%"]
    density = table.groupby("id").evidence.transform("mean")
    table["Evidence density"] = pd.cut(density, [-1, 0, 0.05, 0.1, 0.2, 1], labels=densities)
    thirds = (3 * table.place // table["size"]).map({0: "early", 1: "middle", 2: "late"})
    ends = thirds.mask(table.place == table["size"] - 1, "last word")
    table["Position in the sentence"] = ends.mask(table.place == 0, "first word")
    words = Words(documents)
    return words, Marked.of(predictions, [Rule("threshold", 0.75)] * len(predictions)), table


@pytest.mark.parametrize(
    "way",
    [
        "Document length",
        "Position in the document",
        "Position in the sentence",
        "Evidence density",
        "Label",
        "Metadata: level",
    ],
)
def test_slice_figures_equal_pandas(essays, way):
    words, marked, table = essays
    cut = slices.slicings(words, ("advanced", "beginner"), words.lengths)[way]()
    groups = dict(list(table.groupby(way, observed=True)))
    assert cut.keys() == groups.keys()
    for metric in ("f1", "precision", "recall"):
        for name, mask in cut.items():
            value, ends = slices.measure(words, mask, marked, METRICS[f"token_{metric}"])
            rows = groups[name]
            hits, chosen, true = (
                (rows.marked & rows.evidence).sum(),
                rows.marked.sum(),
                rows.evidence.sum(),
            )
            expected = {
                "precision": (hits, chosen),
                "recall": (hits, true),
                "f1": (2 * hits, chosen + true),
            }
            above, below = expected[metric]
            assert value == (pytest.approx(above / below) if below else None)
            assert list(slices.size(words, mask).values()) == [rows.id.nunique(), len(rows), true]
            counted = {"precision": rows.marked, "recall": rows.evidence}
            if rows[counted.get(metric, rows.marked | rows.evidence)].id.nunique() > 1:
                assert ends[0] <= value <= ends[1]
            else:
                assert ends is None


def test_the_commonest_false_alarms_equal_pandas(essays):
    words, marked, table = essays
    expected = table[table.marked & ~table.evidence].word.value_counts()
    found = counting.most_frequent(words, marked.false_alarms(words), 5)
    assert [count for _, count, _ in found] == expected.head(5).tolist()
    assert found == [(word, expected[word], (table.word == word).sum()) for word, *_ in found]


def test_error_types_cover_the_evidence(essays):
    words, _, _ = essays
    assert np.array_equal(
        np.any(list(slices.by_error_type(words).values()), axis=0), words.evidence
    )


def test_words_fall_into_kinds():
    assert Words([document("The plot , sadly …", 1, [])]).kind.tolist() == [1, 2, 0, 2, 0]


def test_orders_measure_what_they_name():
    counts = {"id": "a", "words": 40, "evidence": 10, "marked": 7, "hits": 4}
    right = Outcome(**counts, label=1, probabilities=(0.1, 0.9), average_precision=0.25)
    wrong = Outcome(**counts, label=1, probabilities=(0.9, 0.1), average_precision=0.75)
    keys = {name: order.key(right, wrong) for name, order in finding.ORDERS.items() if order.key}
    assert keys == {
        "best": 0.25,
        "worst": 0.25,
        "false-alarms": 3,
        "misses": 6,
        "wrong-words": 0.25,
        "lead": -0.5,
    }
    assert finding.ORDERS["wrong-words"].key(wrong, right) is None


def test_the_place_to_read_is_where_the_words_crowd():
    assert finding.densest(np.isin(np.arange(100), [3, 50, 52, 55, 90])) == (50, 56)
    assert finding.densest(np.zeros(5, bool)) is None


def test_metadata_may_hold_integers_of_any_size():
    documents = [
        replace(document("a b", 1, [0]), id=str(n), metadata={"post": 2**70 + n}) for n in range(40)
    ]
    cut = slices.slicings(Words(documents), ("no", "yes"), None)["Metadata: post"]()
    assert [each.sum() for each in cut.values()] == [20] * 4
    assert next(iter(cut)) == f"{2**70}–{2**70 + 9}"
