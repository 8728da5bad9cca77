import subprocess
import sys

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from rationale.data import words
from rationale.data.document import Span

PLAIN_SPACY = spacy.blank("en").tokenizer


def sentences(text):
    document = words.from_text("a", text)
    return [" ".join(document.words[each]) for each in document.sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("面条很好吃，服务好。太吵了！", ["面 条 很 好 吃 ， 服 务 好 。", "太 吵 了 ！"]),
        ("新しいiPhone 15を買った。\n高い", ["新 し い iPhone 15 を 買 っ た 。", "高 い"]),
        ("か\u3099っこう", ["か\u3099 っ こ う"]),
        ("这家 店 的 面条 很 好吃", ["这家 店 的 面条 很 好吃"]),
        ("We visited 北京 in the spring", ["We visited 北京 in the spring"]),
    ],
)
def test_chinese_and_japanese_are_split_unless_someone_has_done_it(text, expected):
    assert sentences(text) == expected


@given(st.text("好吃の。 a1\n", min_size=1).filter(str.strip))
def test_the_words_cover_the_text_whatever_its_script(text):
    assert "".join(words.from_text("a", text).words) == "".join(text.split())


@given(st.lists(st.sampled_from(["a", "5km", "!", ".", "." * 30, "'s", ")", " "]), max_size=40))
def test_searching_only_a_words_end_gives_spacys_own_words(parts):
    text = "a" + "".join(parts)
    expected = [token.text for token in PLAIN_SPACY(text) if not token.is_space]
    assert words.from_text("a", text).words == expected


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)).map(sorted), max_size=4))
def test_annotating_marks_the_words_of_each_span(bounds):
    document = words.from_text("a", " one two  six ")
    spans = [Span(start=start, end=end, annotator="me") for start, end in bounds]
    expected = np.zeros(3, bool)
    for span in spans:
        expected[document.words_of(span)] = True
    assert words.annotate(document, "me", spans).evidence.tolist() == expected.tolist()


def test_an_importing_process_splits_words_without_torch_and_can_still_load_it():
    program = """
import importlib.util, sys
from rationale.data import words
words.load_without_torch()
print(words.from_text("a", "It isn't.").words[1], "torch" in sys.modules)
print(importlib.util.find_spec("torch").name)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["is", "False", "torch"]
