import json
from functools import cache

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from rationale.data import words
from rationale.data.dataset import About, Split
from rationale.data.document import Span
from rationale.data.edits import Edit
from rationale.data.export import export_documents
from rationale.errors import RationaleError
from tests.tiny import AWKWARD, document


@given(some.text(some.characters(codec="utf-8"), max_size=80).filter(str.strip))
def test_words_and_gaps_give_the_text_back(text):
    made = Split.of([words.from_text("a", text)])[0]
    assert "".join(map(str.__add__, made.words, made.gaps)) == text.lstrip()
    assert not any(word.isspace() for word in made.words)
    assert [word for sentence in made.sentences for word in made.words[sentence]] == made.words


@pytest.mark.parametrize(
    ("start", "end", "marked"),
    [(2, 4, ["go"]), (3, 6, ["go", "home"]), (4, 4, ["home"]), (5, 5, ["home"]), (9, 9, ["home"])],
)
def test_an_edit_marks_the_words_it_overlaps_and_an_insertion_the_next(start, end, marked):
    made = words.annotate(document("I go home"), "a", [Span(start=start, end=end, annotator="a")])
    assert np.array(made.words)[made.evidence].tolist() == marked


def test_a_stored_dataset_keeps_everything_and_opens_in_datasets(workspace):
    span = Span(start=0, end=3, annotator="a", type="S", correction="the")
    texts = [words.from_text(id, text) for id, text in AWKWARD.items()]
    first = words.annotate(document("teh end", 1), "a", [span])
    stored = workspace.datasets.add("odd", About(title="Odd"), {"dev": [first, *texts]}).split(
        "dev"
    )
    assert (stored[0].spans, stored[0].evidence.tolist()) == ((span,), [True, False])
    assert (stored[1].evidence, stored[1].label) == (None, None)
    assert [each.words for each in stored[1:]] == [each.words for each in texts]
    theirs = datasets.load_from_disk(workspace.home / "datasets" / "odd")
    assert list(theirs["dev"]["text"])[1:] == list(AWKWARD.values())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("planted", "already a dataset"),
        ("../up", "cannot name"),
        ("twice", "2 documents have the id"),
    ],
)
def test_a_refused_dataset_leaves_nothing(workspace, name, message):
    with pytest.raises(RationaleError, match=message):
        workspace.datasets.add(name, About(title=name), {"dev": [document("a"), document("b")]})
    assert [path.name for path in (workspace.home / "datasets").iterdir()] == ["planted"]


def test_the_export_has_the_thesis_shape(tmp_path):
    export_documents([document("a b | c", 1, [1])], tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == {
        "id": "doc",
        "document_label": 1,
        "tokens": [["a", "b"], ["c"]],
        "token_labels": [[0, 1], [0]],
    }


def test_an_edit_keeps_the_evidence_of_the_words_that_stay():
    before, after = document("she go to scool", 1, [1, 3]), document("now she goes to scool")
    edit = Edit.between(before, after)
    assert edit.replacements == [(range(0), range(1)), (range(1, 2), range(2, 3))]
    assert edit.carry_evidence().evidence.nonzero()[0].tolist() == [4]


@given(
    some.lists(some.sampled_from([*"ab.!?\"')( \n…。", "Mr.", "...", "\n\n"]), max_size=25)
    .map("".join)
    .filter(str.strip)
)
def test_words_and_sentences_are_those_of_spacys_sentenciser(text):
    sentences = (
        [word.text for word in each if not word.is_space] for each in sentenciser()(text).sents
    )
    document = words.from_text("a", text)
    assert [document.words[each] for each in document.sentences] == list(filter(None, sentences))


@cache
def sentenciser():
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline


def test_keeping_some_words_keeps_their_sentences_and_what_touched():
    kept = words.keeping(
        words.from_text("a", "It isn't bad. So go."), np.array([0, 1, 1, 0, 1, 0, 1, 1], bool)
    )
    assert (kept.text, kept.sentence_starts.tolist()) == ("isn't . go.", [0, 3])
