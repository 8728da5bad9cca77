import pytest

from rationale.actions.train import Train
from rationale.data import rewriting, words
from rationale.models.settings import Settings, also_ignoring
from rationale.operations.what_if import Edit
from rationale.options import filled
from tests import tiny


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("Fine. SENT  from my iPhone.", "sent from my iphone .", ["SENT from my iPhone ."]),
        ("i did n't care , really", "Didn't care, really", ["did n't care , really"]),
        ("A notable cat scattered.", "cat", ["cat"]),
        ("A notable cat.", "no table", []),
        ("now here", "nowhere", []),
        ("aha ha ha ha", "ha ha", ["ha ha"]),
        ("Rated (a+b)* here", "(a+b)*", ["( a+b ) *"]),
        ("这部电影很好看", "电影", ["电 影"]),
        ("Fine.", " ", []),
        ("It didn’t “work”.", 'didn\'t "work"', ["did n’t “work”"]),
        ("Rated 8/10. Rated R2, rated 12.", "rated {number}", ["Rated 8/10", "rated 12"]),
        ("See 12 now", "{number} {number}", []),
        ("Go (http://example.org/a?b=1), @ann!", "{link}", ["http://example.org/a?b=1"]),
        ("Thanks @ann, ann@example.org", "{handle}", ["@ann"]),
    ],
)
def test_a_phrase_matches_whole_words_in_any_case_and_spacing(text, phrase, found):
    document = words.from_text("a", text)
    places = rewriting.find(document, phrase)
    squeezed = ["".join(document.words[each]) for each in places]
    assert squeezed == [each.replace(" ", "") for each in found]


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        ("A fine film. Sent by me. Go!", Edit("sent by me."), "A fine film. Go!"),
        ("A fine Sent by me. film.", Edit("sent by me."), "A fine film."),
        ("Buy now A fine film buy now.", Edit("buy now"), "A fine film."),
        ("Good. Buy now Go!", Edit("buy now"), "Good. Go!"),
        ("Buy now", Edit("buy now"), "."),
        ("It didn't work.", Edit("n't", "not"), "It did not work."),
        ("Bad. Bad film.", Edit("bad", "Very good"), "Very good. Very good film."),
        ("A film.", Edit(new="See it!"), "A film. See it!"),
    ],
)
def test_an_edit_leaves_no_trace_in_spaces_or_sentences(text, edit, expected):
    edited, typed = edit.of(words.from_text("a", text)), words.from_text("a", expected)
    assert (edited.text, edited.words, edited.sentences) == (expected, typed.words, typed.sentences)


def test_what_is_read_keeps_its_evidence_and_counts_no_ignored_word():
    document = tiny.document("ad one x y two | three four", evidence=[1, 2, 4, 6])
    read = Settings(ignore="AD | x y|", max_words=3).cut(document)
    assert read.words == ["one", "two", "three"]
    assert read.evidence.tolist() == [True, True, False]
    assert read.sentence_starts.tolist() == [0, 2]


def test_an_ignored_phrase_may_hold_a_bar():
    ignore = also_ignoring(also_ignoring("", "a | b"), "c")
    assert Settings(ignore=ignore).ignored_phrases == ["a | b", "c"]


@pytest.mark.parametrize(
    "given", [{"ignore": ["Hi, Bo", "x=1"]}, ["ignore=Hi, Bo", "ignore=x=1"], ["ignore=Hi, Bo|x=1"]]
)
def test_ignored_phrases_add_up_however_they_are_given(given):
    train = filled(Train, {"variant": "weighted", "dataset": "planted", "options": given})
    assert Settings(**train.options).ignored_phrases == ["Hi, Bo", "x=1"]
