"""Notice text that an English encoder cannot read well."""

from collections.abc import Sequence

from rationale.data.document import Document
from rationale.models.encoders.reading import ENCODER_TITLES, MULTILINGUAL

# These make up over a tenth of English text, and are rare as words of other languages.
_ENGLISH = frozenset(
    "the and of to is that it you for with this are not have be they he she his but at "  # noqa: SIM905
    "my we were from there what has".split()
)
_LEAST_SHARE = 0.08
_DOCUMENTS, _WORDS_EACH, _LEAST_WORDS = 100, 200, 40


def suggest_encoder(documents: Sequence[Document]) -> str | None:
    """Return a multilingual encoder's name if the documents do not seem to be in English."""
    some = documents[:: max(1, len(documents) // _DOCUMENTS)]
    words = [word.lower() for each in some for word in each.words[:_WORDS_EACH] if word.isalpha()]
    english = sum(word in _ENGLISH for word in words)
    return (
        MULTILINGUAL if len(words) >= _LEAST_WORDS and english < _LEAST_SHARE * len(words) else None
    )


def encoder_advice(documents: Sequence[Document], encoder: str | None) -> str | None:
    """Return a sentence for the user, if one of our English encoders would read other text."""
    if encoder == MULTILINGUAL or encoder not in ENCODER_TITLES or not suggest_encoder(documents):
        return None
    return (
        f"The text does not seem to be English, and {ENCODER_TITLES[encoder]} knows only English. "
        f"A multilingual encoder should do better, such as {MULTILINGUAL}."
    )
