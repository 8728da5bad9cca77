"""All texts here are model-written."""

import pytest

from rationale.data import words
from rationale.models.encoders.language import encoder_advice, suggest_encoder
from rationale.models.encoders.reading import MULTILINGUAL, ROBERTA

OTHER_LANGUAGES = [
    "Ich habe gestern einen Film gesehen, der mir sehr gut gefallen hat.",
    "Ieri ho visto un film che mi è piaciuto molto, ma era troppo lungo.",
    "昨天我看了一部电影,我觉得非常好看。",
    "شاهدت فيلما أمس وأعجبني كثيرا لكنه كان طويلا.",
]


@pytest.mark.parametrize("text", OTHER_LANGUAGES)
def test_other_languages_get_a_multilingual_encoder_suggested(text):
    documents = [words.from_text("a", text)] * 10
    assert MULTILINGUAL in encoder_advice(documents, ROBERTA)
    assert encoder_advice(documents, MULTILINGUAL) is None
    assert encoder_advice(documents, "a/model-of-their-own") is None


@pytest.mark.parametrize("name", ["sample-reviews", "sample-essays"])
def test_english_gets_no_suggestion(workspace, name):
    assert suggest_encoder(workspace.dataset(name).split("train").documents) is None
