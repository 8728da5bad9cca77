"""Each wrong word counts once, in the first kind that fits."""

import unicodedata
from collections import Counter
from itertools import groupby

import numpy as np
import pytest

from rationale.analysis.kinds import KINDS
from rationale.evaluation.rules import AS_MANY
from tests import tiny
from tests.analysis import noisy


def kind_of_each_word(document, marks, is_wrong):
    """Name the errors word by word, without the arrays that the product uses."""
    evidence, found = document.evidence.tolist(), []
    sentences = [evidence[each] for each in document.sentences for _ in evidence[each]]
    spans = [list(same) for _, same in groupby(range(len(evidence)), evidence.__getitem__)]
    is_found = {n: any(marks[each] for each in span) for span in spans for n in span}
    for n, word in enumerate(document.words):
        if marks[n] == evidence[n]:
            found.append(None)
        elif evidence[n]:
            of_span = "rest-of-span" if is_found[n] else "whole-span"
            found.append("misclassified" if is_wrong else of_span)
        elif not any(evidence):
            found.append("no-evidence")
        elif any(evidence[max(n - 1, 0) : n + 2]):
            found.append("next-to-evidence")
        elif all(unicodedata.category(sign)[0] in "PS" for sign in word):
            found.append("punctuation")
        else:
            found.append("same-sentence" if any(sentences[n]) else "elsewhere")
    return found


def counted(workspace, run):
    words, spans = Counter(), Counter()
    for document, prediction in zip(
        *run.aligned(workspace.dataset(run.record.dataset), "test"), strict=True
    ):
        is_wrong = prediction.label != document.label
        kinds = kind_of_each_word(document, run.record.rule.mark(prediction), is_wrong)
        words.update(kinds)
        spans.update(kind for kind, _ in groupby(kinds))
    return [(words[kind.name], spans[kind.name]) for kind in KINDS]


def test_one_error_of_each_kind(workspace):
    documents = [
        tiny.document("a b c d ; e|f g h", 1, [0, 1, 7], "right"),
        tiny.document("i j", 0, [], "empty"),
        tiny.document("k l", 1, [0], "wrong"),
    ]
    tiny.add_planted(workspace, "noisy", {"test": documents})
    scores = [[1, 0, 1, 1, 1, 0, 0, 0, 0], [0, 1], [0, 0]]
    run = noisy.add(workspace, scores, "A", probabilities=[0.9, 0.1, 0.1])
    found = noisy.analysed(workspace, run)
    errors = found.runs[run.id].errors
    assert ["".join(each.text for each in kind.examples) for kind in errors] == [
        *("j", "c", ";", "d", ""),
        *("k", "b", "g"),
    ]
    assert (found.runs[run.id].marked_share, found.runs[run.id].span_length) == (5 / 13, 5 / 3)
    assert (found.people.marked_share, found.people.span_length) == (4 / 13, 4 / 3)


def test_the_counts_equal_those_of_a_plain_loop(workspace):
    draw = np.random.default_rng(0)
    documents = []
    for number in range(80):  # short, so that many spans end where a document does
        sentences = [draw.choice(["a", "b", "!"], draw.integers(1, 4)) for _ in range(2)]
        evidence = np.flatnonzero(draw.random(sum(map(len, sentences))) < 0.3)
        documents.append(
            tiny.document("|".join(map(" ".join, sentences)), 1, evidence, str(number))
        )
    tiny.add_planted(workspace, "noisy", {"test": documents})
    scores = [draw.random(len(each)) for each in documents]
    run = noisy.add(workspace, scores, "A", probabilities=draw.uniform(0.3, 1, 80).tolist())
    errors = noisy.analysed(workspace, run).runs[run.id].errors
    assert [(each.words, each.spans) for each in errors] == counted(workspace, run)
    assert all(each.words for each in errors)
    frame = run.words("test")
    assert frame["error"].value_counts(sort=False).tolist() == [each.words for each in errors]

    equal = noisy.analysed(workspace, run, rule=AS_MANY).scored
    marks = np.split(equal.marked(run).marks, equal.words.starts[1:])
    for document, own, marked in zip(documents, scores, marks, strict=True):
        assert set(np.flatnonzero(marked)) == set(np.argsort(-own)[: document.evidence.sum()])


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("id", "words"),
    [
        ("fce-compositional-s1", [0, 1895, 219, 2960, 469, 432, 506, 1520]),
        ("fce-evidence-rate-s1", [0, 1026, 73, 667, 151, 225, 694, 1572]),
        ("imdb-pos-compositional-s1", [14482, 1858, 6149, 5302, 17519, 305, 1683, 587]),
        ("imdb-pos-evidence-rate-s1", [262, 1050, 475, 2757, 4795, 482, 1024, 1847]),
    ],
)
def test_the_kinds_of_the_shipped_runs(corpora, id, words):
    run = corpora.runs.open(id)
    errors = noisy.analysed(corpora, run).runs[id].errors
    assert [each.words for each in errors] == words
    assert [(each.words, each.spans) for each in errors] == counted(corpora, run)
