"""Find the words that another system's tokens or character spans stand for."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from rationale.data.document import Document, Span
from rationale.data.importers.record import BadRecordError
from rationale.data.prediction import Scores

_SPECIAL = re.compile(r"\[(CLS|SEP|PAD|MASK)\]|</?s>|<pad>|<mask>|<\|\w+\|>")
_UNKNOWN = ("[UNK]", "<unk>")
_PIECE_SIGNS = re.compile(r"^##(?=.)|(?<=.)(@@|</w>)$|▁")
_LOOK_AHEAD = 80  # bytes of text that may lie between two tokens

# Byte-level tokenizers, such as RoBERTa's, write each byte as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + index): byte for index, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}
_NOWHERE = slice(0, 0)


def by_characters(document: Document, spans: Sequence[tuple[int, int]]) -> list[slice]:
    for start, end in spans:
        if not 0 <= start <= end <= len(document.text):
            raise BadRecordError(
                f"the span {start}-{end} lies outside the text of {len(document.text)} characters."
            )
    return [
        document.words_of(Span(start=a, end=b, annotator=""))
        if document.text[a:b].strip()
        else _NOWHERE
        for a, b in spans
    ]


@lru_cache(maxsize=1 << 16)
def _folded(text: str) -> bytes:
    """Without letter case, accents and white space, which tokenizers drop."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in parts if not (c.isspace() or unicodedata.combining(c))).encode(
        "utf-8", "replace"
    )


def by_tokens(document: Document, tokens: Sequence[str]) -> tuple[list[slice], list[str]]:
    """Each token's words, and the tokens that are not in the text."""
    ways = [
        (
            [_folded(_PIECE_SIGNS.sub("", each)) for each in tokens],
            list(map(_folded, document.words)),
        )
    ]
    with suppress(KeyError):
        raw = [b"".join(bytes(_BYTES[c] for c in each).split()).lower() for each in tokens]
        ways.append((raw, [b"".join(word.encode().split()).lower() for word in document.words]))
    return min((_walk(tokens, *way) for way in ways), key=lambda found: len(found[1]))


def _walk(
    tokens: Sequence[str], pieces: list[bytes], words: list[bytes]
) -> tuple[list[slice], list[str]]:
    text, ends = b"".join(words), np.cumsum([len(word) for word in words])
    places, lost, at = [], [], 0
    for index, (token, piece) in enumerate(zip(tokens, pieces, strict=True)):
        start = at if text.startswith(piece, at) else -1
        if start < 0 and token not in _UNKNOWN and not _SPECIAL.fullmatch(token):
            # A short piece occurs anywhere, so skip text only if the next one agrees.
            following = (
                each
                for each, name in zip(
                    pieces[index + 1 : index + 2], tokens[index + 1 : index + 2], strict=True
                )
                if name not in _UNKNOWN and not _SPECIAL.fullmatch(name)
            )
            both = piece + next(following, b"")
            start = text.find(both, at, at + _LOOK_AHEAD + len(both))
            if start < 0 and (len(piece) > 2 or tokens[index - 1] in _UNKNOWN):
                start = text.find(piece, at, at + _LOOK_AHEAD + len(piece))
        if start < 0 or not piece:
            lost += [token] * bool(piece and not _SPECIAL.fullmatch(token))
            places.append(_NOWHERE)
            continue
        at = start + len(piece)
        first, last = np.searchsorted(ends, [start, at - 1], side="right").tolist()
        places.append(slice(first, last + 1))
    return places, lost


def spread(scores: Scores, places: Sequence[slice], words: int) -> Scores:
    """A word takes the score of its own that lies farthest from 0. NaN if it has none."""
    by_word = np.full(words, np.nan, np.float32)
    for index in np.argsort(np.abs(scores), kind="stable"):
        if not np.isnan(scores[index]):
            by_word[places[index]] = scores[index]
    return by_word
