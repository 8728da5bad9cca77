"""Find the words that another system's tokens or character spans stand for."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from rationale.data.document import Document, Span
from rationale.data.phrases import PhraseFinder
from rationale.data.prediction import Scores
from rationale.data.tables.cells import check_span

_SPECIAL = re.compile(r"\[(CLS|SEP|PAD|MASK)\]|</?s>|<(pad|mask|bos|eos|cls|sep)>|<\|\w+\|>")
_UNKNOWN = ("[UNK]", "<unk>")
_PIECE_SIGNS = re.compile(r"^##(?=.)|(?<=.)(@@|</w>)$|▁")
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")  # SentencePiece spells a rare character in these
_LOOK_AHEAD = 80  # bytes of text that may lie between two tokens

# Byte-level tokenizers, such as RoBERTa's, write each byte as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + index): byte for index, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}
_NOWHERE = slice(0, 0)
_BROKEN = "\N{REPLACEMENT CHARACTER}".encode()


def by_characters(document: Document, spans: Sequence[tuple[int, int]]) -> list[slice]:
    """Return the words that each span of characters overlaps."""
    for start, end in spans:
        check_span(start, end, len(document.text))
    return [
        document.words_of(Span(start=a, end=b, annotator=""))
        if document.text[a:b].strip()
        else _NOWHERE
        for a, b in spans
    ]


@lru_cache(maxsize=1 << 16)
def _folded(text: str) -> bytes:
    """Return the text without letter case, accents and white space, which tokenizers drop."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in parts if not (c.isspace() or unicodedata.combining(c))).encode(
        "utf-8", "replace"
    )


@dataclass(frozen=True)
class Alignment:
    places: list[slice]  # each token's words, counting those of the text and then the query's
    lost: list[str]  # the tokens that are not in the document
    is_whole: bool = False  # the tokens spell the whole text, perhaps within a prompt


def spellings(tokens: Sequence[str]) -> list[bytes]:
    """Return what the tokens may spell, to be compared with `spelling` of a text."""
    ordinary = [token for token in tokens if _is_ordinary(token)]
    ways = (b"".join(pieces).decode(errors="replace") for pieces, _ in _readings(ordinary))
    return [spelling(way) for way in ways]


def _is_ordinary(token: str) -> bool:
    return token not in _UNKNOWN and not _SPECIAL.fullmatch(token)


def covers(token: str, text: str) -> bool:
    """Tell whether a token may stand for the text at its offsets, or for a part of one letter."""
    ways = spellings([token])
    return spelling(text) in ways or not all(ways) or any(_BROKEN in way for way in ways)


def spelling(text: str) -> bytes:
    return b"".join(map(_folded, text.split()))


def _raw(word: str) -> bytes:
    return b"".join(word.encode(errors="replace").split()).lower()


def _from_sentencepiece(token: str) -> bytes:
    byte = _BYTE_TOKEN.fullmatch(token)
    return bytes.fromhex(byte[1]).strip().lower() if byte else _raw(token.replace("▁", ""))


def _readings(tokens: Sequence[str]) -> Iterator[tuple[list[bytes], Callable[[str], bytes]]]:
    """Yield the tokens' bytes under each kind of tokenizer, with how to spell a word likewise."""
    yield [_folded(_PIECE_SIGNS.sub("", each)) for each in tokens], _folded
    if any(map(_BYTE_TOKEN.fullmatch, tokens)):
        yield [_from_sentencepiece(each) for each in tokens], _raw
    with suppress(KeyError):
        yield [b"".join(bytes(_BYTES[c] for c in each).split()).lower() for each in tokens], _raw


def by_tokens(document: Document, tokens: Sequence[str]) -> Alignment:
    """Align tokens that are in the text's order. A query may stand before the text or after it."""
    with_query, alone = [], []  # the pieces, and each segment's first word's number and words
    for pieces, spell in _readings(tokens):
        words = (list(map(spell, segment.words)) for segment in document.segments)
        parts = list(zip((0, len(document)), words, strict=False))
        with_query += [(pieces, parts[::-1]), (pieces, parts)] if len(parts) > 1 else []
        alone.append((pieces, parts[:1]))
    whole = []
    for pieces, parts in with_query + alone:
        if exact := _within(tokens, pieces, parts):
            if not exact.lost:
                return exact
            whole.append(exact)
    found = list(whole)
    for pieces, parts in with_query + alone:
        places, lost = _walk(tokens, pieces, [word for _, words in parts for word in words])
        numbers = list(chain(*(range(first, first + len(words)) for first, words in parts)))
        places = [slice(numbers[p.start], numbers[p.stop - 1] + 1) if p.stop else p for p in places]
        # Picking words out of a prompt one by one is no better than finding the text whole in it.
        if not whole or (len(parts) > 1 and len(lost) < len(whole[0].lost) / 2):
            found.append(Alignment(places, lost))
    return min(found, key=lambda alignment: len(alignment.lost))


def _within(
    tokens: Sequence[str], pieces: list[bytes], parts: Sequence[tuple[int, list[bytes]]]
) -> Alignment | None:
    """Align tokens that spell each part in full, or return None if they do not."""
    pieces = [b"" if _SPECIAL.fullmatch(t) else p for t, p in zip(tokens, pieces, strict=True)]
    spelled, at = b"".join(pieces), 0
    word_at = np.full(len(spelled), -1)
    for first, words in parts:
        text = b"".join(words)
        if (at := spelled.find(text, at)) < 0:
            return None
        numbers = np.arange(first, first + len(words))
        word_at[at : at + len(text)] = np.repeat(numbers, [len(word) for word in words])
        at += len(text)
    places, lost, listed = [], [], word_at.tolist()
    for token, piece, end in zip(tokens, pieces, accumulate(map(len, pieces)), strict=True):
        own = [word for word in listed[end - len(piece) : end] if word >= 0]
        places.append(slice(own[0], own[-1] + 1) if own else _NOWHERE)
        if piece and not own:
            lost.append(token)
    return Alignment(places, lost, is_whole=True)


def by_vocabulary(document: Document, words: Sequence[str]) -> list[list[slice]]:
    """Return every occurrence of each word or phrase."""
    found: list[list[slice]] = [[] for _ in words]
    first = 0
    for segment in document.segments:
        finder = PhraseFinder(segment.text)
        for word, own in zip(words, found, strict=True):
            places = by_characters(segment, finder.places(word))
            own += [slice(first + place.start, first + place.stop) for place in places]
        first += len(segment)
    return found


def _walk(
    tokens: Sequence[str], pieces: list[bytes], words: list[bytes]
) -> tuple[list[slice], list[str]]:
    """Follow the tokens through the text, past unknown tokens and short gaps."""
    text, ends = b"".join(words), np.cumsum([len(word) for word in words])
    places, lost, at = [], [], 0
    for index, (token, piece) in enumerate(zip(tokens, pieces, strict=True)):
        start = at if text.startswith(piece, at) else -1
        if start < 0 and _is_ordinary(token):
            # A short piece occurs anywhere, so skip text only if the next one agrees.
            is_followed = index + 1 < len(tokens) and _is_ordinary(tokens[index + 1])
            both = piece + pieces[index + 1] if is_followed else piece
            start = text.find(both, at, at + _LOOK_AHEAD + len(both))
            if start < 0 and (len(piece) > 2 or tokens[index - 1] in _UNKNOWN):
                start = text.find(piece, at, at + _LOOK_AHEAD + len(piece))
        if start < 0 or not piece:
            if piece and not _SPECIAL.fullmatch(token):
                lost.append(token)
            places.append(_NOWHERE)
            continue
        at = start + len(piece)
        first, last = np.searchsorted(ends, [start, at - 1], side="right").tolist()
        places.append(slice(first, last + 1))
    return places, lost


def spread(scores: Scores, places: Sequence[slice], words: int) -> Scores:
    """Give each word the score of its own that lies farthest from 0, or NaN if it has none."""
    by_word = np.full(words, np.nan, np.float32)
    for index in np.argsort(np.abs(scores), kind="stable"):
        if not np.isnan(scores[index]):
            by_word[places[index]] = scores[index]
    return by_word
