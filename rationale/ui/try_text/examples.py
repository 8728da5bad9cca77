"""Model-written texts to click, for the tasks of the built-in datasets."""

from typing import NamedTuple

from rationale.data.corpora import CORPORA, sample


class Example(NamedTuple):
    text: str
    query: str | None = None


_FERRY = "The ferry leaves the harbour at nine, and does not sail on Sundays."
_BY_CLASSES = {
    frozenset(sample.REVIEWS.about.classes): [
        Example("The first half drags, but the finale is thrilling."),
        Example("The sets are pretty, but the dialogue is dreadful."),
        Example("It was not good."),
    ],
    frozenset(sample.ESSAYS.about.classes): [
        Example("Yesterday I have went to the shop and buyed two breads."),
        Example("Although the journey was long, we arrived in good time."),
    ],
    frozenset(sample.CLAIMS.about.classes): [
        Example(_FERRY, "The ferry leaves at nine."),
        Example(_FERRY, "The ferry sails every day."),
        Example(_FERRY, "The ferry is painted blue."),
    ],
}


def examples_for(dataset_id: str) -> list[Example]:
    """Return none for a dataset of the user's, since its classes' names prove nothing."""
    corpus = CORPORA.get(dataset_id)
    return _BY_CLASSES.get(frozenset(corpus.about.classes), []) if corpus else []
