"""Give a model new text in the form of its training text.

To an encoder "film." and "film ." are different inputs, and a head that has seen only one of
them can give any verdict on the other. The words stay the same in number, so scores still fit.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rationale.data.document import Document

_DOCUMENTS_TO_MEASURE = 2000
_CLITIC = r"(?:n['’]t|['’](?:s|m|d|ll|re|ve))"
# For each field of `Spacing`: how it looks with spaces, and how without.
_LOOKS = {
    "punctuation": (r'[\w)"”] [.,;:!?](?!\S)', r'[\w)"”][.,;:!?](?!\S)'),
    "contractions": (rf"\w {_CLITIC}\b", rf"\w{_CLITIC}\b"),
    "hyphens": (r"\w - \w", r"\w-\w"),
}
_MARK = re.compile(r"""[.,;:!?()\[\]{}"“”„«»…—]+|--+""")
_CLOSING = re.compile(r"[.,;:!?)\]}”…%]+")
_OPENING = frozenset("([{„$£¿¡")
_CONTRACTION = re.compile(_CLITIC, re.IGNORECASE)
# Chinese and Japanese characters, with their punctuation. Korean is written with spaces.
_UNSPACED = re.compile(
    "[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003134f]"
)


@dataclass(frozen=True, kw_only=True)
class Spacing:
    """What a text sets apart with spaces. The default is text as people write it."""

    punctuation: bool = False  # "a fine film ."
    contractions: bool = False  # "did n't"
    hyphens: bool = False  # "well - made"
    lower_case: bool = False  # it has no capital letters

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Spacing":
        """Return the spacing that most of the documents' text has."""
        some = documents[:: max(1, len(documents) // _DOCUMENTS_TO_MEASURE)]
        text = "\n".join(part.text for each in some for part in each.segments)

        def is_spaced(kind: str) -> bool:
            spaced, joined = (len(re.findall(look, text)) for look in _LOOKS[kind])
            return spaced > 3 * joined

        split = is_spaced("punctuation")
        return cls(
            punctuation=split,
            contractions=split and is_spaced("contractions"),
            hyphens=split and is_spaced("hyphens"),
            lower_case=text.islower(),
        )


def respace(
    documents: Sequence[Document], spacing: Spacing, source: Spacing | None = None
) -> list[Document]:
    """Return the documents with the given spacing. `source` is their own, if it is known.

    Spaces are removed only if the documents as a whole were split, since in natural text a space
    before a comma is the writer's own, and may be the very error that was marked.
    """
    source = source or Spacing.of(documents)
    if not (spacing.punctuation or source.punctuation or spacing.lower_case):
        return list(documents)
    return [each.changed(lambda text: _respaced(text, spacing, source)) for each in documents]


def _respaced(document: Document, spacing: Spacing, source: Spacing) -> Document:
    before = (document.word_starts[1:] > document.word_ends[:-1]).tolist()
    if spacing == source and all(before) and document.text.islower():
        return document  # the usual case in a corpus that came split, and the quick one
    words = document.read_words()
    gaps = _gaps(words, before, spacing, source)
    lowered = [word.lower() for word in words] if spacing.lower_case else words
    if gaps == before and lowered == words:
        return document
    lengths = np.array([len(word) for word in lowered], np.int32)
    starts = np.cumsum([0, *(lengths[:-1] + gaps)], dtype=np.int32)
    text = "".join(word + " " * gap for word, gap in zip(lowered, [*gaps, False], strict=True))
    return replace(document, text=text, word_starts=starts, word_ends=starts + lengths, spans=())


def _gaps(words: list[str], before: list[bool], spacing: Spacing, source: Spacing) -> list[bool]:
    """Return whether a space stands between each word and the next."""
    joins_marks = source.punctuation and not spacing.punctuation
    joins_contractions = source.contractions and not spacing.contractions
    gaps, quoting = [], False
    for left, right, gap in zip(words, words[1:], before, strict=False):
        quoting ^= left == '"'
        if not gap:
            gap = spacing.punctuation and _stand_apart(left, right, spacing)
        elif joins_contractions and left[-1].isalpha() and _CONTRACTION.fullmatch(right):
            gap = False
        elif joins_marks:
            inside_quotes = quoting and '"' in (left, right)
            gap = not (inside_quotes or left in _OPENING or _CLOSING.fullmatch(right))
        gaps.append(gap)
    return gaps


def _stand_apart(left: str, right: str, spacing: Spacing) -> bool:
    if _CONTRACTION.fullmatch(right):
        return spacing.contractions
    is_mark = _MARK.fullmatch(left) or _MARK.fullmatch(right)
    return bool(is_mark) or (spacing.hyphens and "-" in (left, right))


def encoder_words(document: Document) -> list[str]:
    """Return each word with the space, if any, that an encoder reads after it.

    Chinese and Japanese get none, even where a file gave their words apart.
    """
    pieces = document.spaced_words
    if _UNSPACED.search(document.text):
        for index, (word, following) in enumerate(zip(document.words, pieces[1:], strict=False)):
            if _UNSPACED.match(word[-1:]) and _UNSPACED.match(following):
                pieces[index] = word
    return pieces
