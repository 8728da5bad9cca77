"""Find a phrase among a document's words, whatever its case and spacing, and rewrite it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rationale.data.characters import STOPS, UNSPACED
from rationale.data.document import Document, Marks

_LETTER = rf"[^\W{UNSPACED}]"
_NOT = r"n['’]t\b"  # corpora write both "didn't" and "did n't"
_BETWEEN_WORDS = re.compile(rf"(?<={_LETTER})\s+(?={_LETTER})(?!{_NOT})", re.IGNORECASE)
# In a phrase, each of these stands for any word of its kind.
PLACEHOLDERS = {
    "{number}": r"\d+(?:[.,:/]\d+)*(?!\d)",
    "{link}": r"(?:https?://|www\.)\S*[\w/=]",
    "{handle}": r"@\w+",
}
_QUOTES = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}  # straight or curly
_PLACEHOLDER = "|".join(map(re.escape, PLACEHOLDERS))
_PIECE = re.compile(rf"{_PLACEHOLDER}|{_LETTER}+?(?={_NOT})|{_LETTER}+|\S", re.IGNORECASE)


@lru_cache(maxsize=256)
def _pattern(phrase: str) -> re.Pattern[str]:
    parts = (
        [(PLACEHOLDERS | _QUOTES).get(piece) or re.escape(piece) for piece in _PIECE.findall(each)]
        for each in _BETWEEN_WORDS.split(phrase)
    )
    return re.compile(r"\s+".join(map(r"\s*".join, parts)), re.IGNORECASE)


def find(segment: Document, phrase: str) -> list[slice]:
    """Return the places of the phrase as whole words. They do not overlap."""
    places, start = [], 0
    while phrase.strip() and (match := _pattern(phrase).search(segment.text, start)):
        first = np.flatnonzero(segment.word_starts == match.start())
        last = np.flatnonzero(segment.word_ends == match.end())
        start = match.start() + 1
        if len(first) and len(last):
            places.append(slice(int(first[0]), int(last[0]) + 1))
            start = match.end()
    return places


def covered(segment: Document, phrases: Iterable[str]) -> Marks:
    """Mark the words of each place of any of the phrases."""
    marks = np.zeros(len(segment), bool)
    for phrase in phrases:
        for place in find(segment, phrase):
            marks[place] = True
    return marks


class _Word(NamedTuple):
    text: str
    gap: str  # the white space before it
    opens: bool  # it begins a sentence
    position: int  # in its document; new words are numbered on from past the end


def _words(segment: Document, start: int = 0) -> list[_Word]:
    opening = set(segment.sentence_starts.tolist())
    pairs = enumerate(zip(segment.words, [" ", *segment.gaps], strict=False))
    return [_Word(word, gap, n in opening, start + n) for n, (word, gap) in pairs]


def rewritten(segment: Document, places: list[slice], new: Document | None = None) -> Document:
    """Return the segment with the new words at each place, or with none. It keeps its evidence.

    Spaces and sentences are as if the old words had never stood there, since a model could learn
    from any trace of them. A full stop stands in if no word is left.
    """
    if not places:
        return segment
    words, added = _words(segment), _words(new, len(segment) + 1) if new else []
    for place in reversed(places):
        old, rest = words[place], words[place.stop : place.stop + 1]
        after_stop = place.start > 0 and words[place.start - 1].text in STOPS
        gap, opens = (old[0].gap, old[0].opens) if old else (" ", after_stop)
        if added:
            words[place] = [added[0]._replace(gap=gap, opens=opens), *added[1:]]
            continue
        loses_stop = not after_stop and any(each.text in STOPS for each in old)
        words[place.start : place.stop + 1] = [
            each._replace(opens=opens or (each.opens and not loses_stop)) for each in rest
        ]
    return _joined(segment, words or [_Word(".", "", True, len(segment))])


def _joined(segment: Document, words: list[_Word]) -> Document:
    pieces = [words[0].text]
    for last, word in pairwise(words):
        would_merge = word.position != last.position + 1 and (last.text + word.text).isalnum()
        pieces.append((word.gap or (" " if would_merge else "")) + word.text)
    ends = np.cumsum([len(each) for each in pieces], dtype=np.int32)
    positions = np.minimum([each.position for each in words], len(segment))

    def moved(marks: Marks) -> Marks:
        return np.append(marks, False)[positions]

    return replace(
        segment,
        text="".join(pieces),
        word_starts=ends - np.array([len(each.text) for each in words], np.int32),
        word_ends=ends,
        sentence_starts=np.flatnonzero([True, *(w.opens for w in words[1:])]).astype(np.int32),
        annotations={name: moved(marks) for name, marks in segment.annotations.items()},
        spans=(),
        corrected=None if segment.corrected is None else moved(segment.corrected),
    )
