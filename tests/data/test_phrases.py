import unicodedata

import pytest

from rationale.data.phrases import PhraseFinder


def found(text, phrase, **options):
    return [text[start:end] for start, end in PhraseFinder(text).places(phrase, **options)]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("own", "phrase"),
    [
        ("ﬂuﬀy sheets", "fluffy sheets"),
        ("fluffy", "ﬂuﬀy"),
        (decomposed("café crème"), "Café crème"),
        ("café", decomposed("café")),
        (decomposed("영화"), "영화"),
        ("STRASSE", "straße"),
        ("İyi", "iyi"),
        ("well\N{SOFT HYPHEN}come", "wellcome"),
        ("isn't \n dull", "is n’t dull"),
        ("a ``warm'' day", "a “warm” day"),
        ("ten–twelve , or so", "ten-twelve, or so"),
    ],
)
def test_typesetting_does_not_count(own, phrase):
    assert found(f"ﬁrst, {own}. Last", phrase) == [own]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("the party", "art"),
        (decomposed("un café"), "cafe"),
        ("she can't come", "she can"),
        ("just 3.5 stars", "5 stars"),
        ("it cost 1,000 euros", "cost 1"),
        ("a notable meal", "no table"),
        ("there is no table", "notable"),
        ("영화가 좋다", "영화가 작다"),
        ("かきを食べた", "かぎ"),
        ("the colour", "the color"),
        ("some text", " "),
    ],
)
def test_another_word_or_a_part_of_one_is_no_match(text, phrase):
    assert found(text, phrase) == []


def test_the_same_case_is_preferred_and_a_given_place_comes_first():
    finder = PhraseFinder("Cold soup, cold tea, cold room")
    assert finder.places("cold") == [(11, 15), (21, 25)]
    assert finder.places("cold", near=20)[0] == (21, 25)
    assert finder.places("cold", near=0)[0] == (0, 4)


def test_parts_of_words_are_found_where_asked_and_in_scripts_without_spaces():
    assert found("unkind", "kind", inside_words=True) == ["kind"]
    assert (found("这部电影很好看", "好看"), found("영화가 좋다", "영화")) == (["好看"], ["영화"])


def test_spelling_is_forgiven_only_where_asked():
    finder = PhraseFinder("I dont like the colour, or the café.")
    phrase = "don't like the color or the cafe"
    assert (finder.places(phrase), finder.respelled(phrase)) == ([], [(2, 35)])
    assert finder.respelled("do like the colour") == finder.respelled("a " * 9) == []


def test_a_cell_is_split_only_at_signs_that_the_text_lacks():
    finder = PhraseFinder("Slow, cold; but kind")
    assert finder.split("Slow, cold") == ["Slow, cold"]
    assert finder.split("kind; Slow, cold") == ["kind", "Slow, cold"]
    assert finder.split('"kind", "cold"') == ["kind", "cold"]
