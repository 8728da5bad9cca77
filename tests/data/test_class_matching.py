import pytest
from hypothesis import given
from hypothesis import strategies as st

from rationale.data.class_matching import LabelMatcher

GRADES = ["A", "A-", "B+", "B", "B-"]
STARS = ["1", "2", "3", "4", "5"]
UNNAMED = [f"LABEL_{n}" for n in range(5)]
NAMES = [*GRADES, "1-2", "12", "-1", "1", "not hate", "hate", "hateful", "C", "C++"]


@given(st.lists(st.sampled_from(NAMES), min_size=2, unique=True), st.randoms())
def test_names_are_matched_in_any_order_and_case(classes, draw):
    order = draw.sample(range(len(classes)), len(classes))
    assert LabelMatcher(classes).match([classes[n].swapcase() for n in order]) == order


@pytest.mark.parametrize(
    ("classes", "said", "labels", "found"),
    [
        (STARS, {}, UNNAMED, [None] * 5),
        (STARS, {}, list("01234"), [None] * 5),
        (STARS, {"1": "0"}, list("01234"), [0, None, None, None, None]),
        (STARS, dict(zip(STARS, UNNAMED, strict=True)), list("43210"), [4, 3, 2, 1, 0]),
        (list("01234"), {}, UNNAMED, [0, 1, 2, 3, 4]),
        (["1", "2"], {}, ["0", "1"], [None, None]),
        (["negative", "positive"], {}, UNNAMED[:2], [None, None]),
        (["negative", "positive"], {}, ["yes", "no"], [1, 0]),
        (["negative", "positive"], {"positive": "up"}, ["up", "down"], [1, 0]),
        (["bad", "good"], {"good": "up"}, ["up", "down", "unsure"], [1, None, None]),
        (["not enough", "b", "c"], {}, ["NOT_ENOUGH", "not", "b or c"], [0, None, None]),
    ],
)
def test_what_no_name_settles_stays_open(classes, said, labels, found):
    assert LabelMatcher(classes, said).match(labels) == found
