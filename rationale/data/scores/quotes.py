"""Find a quote in a text: exactly, then ignoring case, spacing and quotation marks, then nearly."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Span

LEAST_SIMILARITY = 85  # RapidFuzz's ratio, from 0 to 100
_SHORTEST_APPROXIMATE = 8  # characters; a shorter word is one letter away from too many others
_LONGEST_APPROXIMATE = 2000  # characters; the search takes the square of this
_MOST_OCCURRENCES = 50
_QUOTATION_MARKS = "\"'`´‘’‚‛“”„‟«»‹›「」『』"
_AROUND = f" \t\r\n.,;:!?…*。、{_QUOTATION_MARKS}"
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_WITHOUT_SPACES = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


class _Folding(dict[int, str]):
    """Map each character to one character: its plain lower case, or a space if it is ignored."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in _QUOTATION_MARKS or category[0] in "ZC" or unicodedata.combining(character):
            self[code] = " "
        elif category == "Pd":
            self[code] = "-"
        else:
            self[code] = unicodedata.normalize("NFKD", character.casefold())[0]
        return self[code]


_FOLDING = _Folding()


def _folded(text: str) -> str:
    return text.translate(_FOLDING).replace(" ", "")


@dataclass(frozen=True)
class Place:
    part: int  # 0 for the text, 1 for its query
    start: int  # the first word
    stop: int


@dataclass(frozen=True)
class Match:
    places: list[Place]  # every occurrence, in order
    approximate: bool = False


class Finder:
    """Finds quotes in a document and its query."""

    def __init__(self, document: Document) -> None:
        parts = [document] if document.query_part is None else [document, document.query_part]
        self._texts = [_Text(part, number) for number, part in enumerate(parts)]

    def find(self, quote: str) -> list[Match]:
        """Return the quote's match, or one for each piece between its ellipses, or none."""
        if match := self._literal(quote):
            return [match]
        pieces = [piece for piece in _ELLIPSIS.split(quote) if piece.strip(_AROUND)]
        matches = [self._literal(piece) or self._approximate(piece) for piece in pieces]
        return [match for match in matches if match] if all(matches) else []

    def _literal(self, quote: str) -> Match | None:
        searches = (
            (_Text.exact, quote.strip()),
            (_Text.loose, _folded(quote)),
            (_Text.loose, _folded(quote.strip(_AROUND))),
        )
        for search, wanted in searches:
            found = (place for text in self._texts if wanted for place in search(text, wanted))
            if places := list(islice(found, _MOST_OCCURRENCES)):
                return Match(places)
        return None

    def _approximate(self, quote: str) -> Match | None:
        wanted = _folded(quote.strip(_AROUND))
        if not _SHORTEST_APPROXIMATE <= len(wanted) <= _LONGEST_APPROXIMATE:
            return None
        similarity, place = max((text.nearest(wanted) for text in self._texts), key=lambda n: n[0])
        return Match([place], True) if place and similarity >= LEAST_SIMILARITY else None


@dataclass
class _Text:
    document: Document
    part: int

    @cached_property
    def _folded(self) -> tuple[str, NDArray[np.intp]]:
        """The folded text, and where each of its characters stands in the text."""
        spaced = self.document.text.translate(_FOLDING)
        codes = np.frombuffer(spaced.encode("utf-32-le"), np.uint32)
        return spaced.replace(" ", ""), np.flatnonzero(codes != ord(" "))

    def exact(self, quote: str) -> Iterator[Place]:
        for start in _occurrences(self.document.text, quote):
            if self._is_edge(start) and self._is_edge(start + len(quote)):
                yield self._place(start, start + len(quote))

    def loose(self, quote: str) -> Iterator[Place]:
        text, offsets = self._folded
        for at in _occurrences(text, quote):
            start, end = int(offsets[at]), int(offsets[at + len(quote) - 1]) + 1
            if self._is_edge(start) and self._is_edge(end):
                yield self._place(start, end)

    def nearest(self, quote: str) -> tuple[float, Place | None]:
        """Return the run of whole words that is most like the quote, after its similarity."""
        from rapidfuzz import fuzz  # not at the top, which would slow the app's start

        text, offsets = self._folded
        # The search compares stretches of the quote's own length, so it is allowed more slack.
        found = fuzz.partial_ratio_alignment(quote, text, score_cutoff=LEAST_SIMILARITY - 10)
        if found is None or found.dest_end <= found.dest_start:
            return 0, None
        rough = self._place(int(offsets[found.dest_start]), int(offsets[found.dest_end - 1]) + 1)
        starts, ends = self.document.word_starts, self.document.word_ends
        similarity, start, stop = max(
            (fuzz.ratio(quote, _folded(self.document.text[starts[a] : ends[b - 1]])), a, -b)
            for a in range(max(rough.start - 2, 0), rough.start + 2)
            for b in range(rough.stop - 1, min(rough.stop + 2, len(starts)) + 1)
            if a < b
        )
        return similarity, Place(self.part, start, -stop)

    def _is_edge(self, offset: int) -> bool:
        """Say whether a quote may begin or end here, so that "art" is not found in "party"."""
        pair = self.document.text[max(offset - 1, 0) : offset + 1]
        inside = len(pair) == 2 and pair.isalnum() and not _WITHOUT_SPACES.search(pair)
        return not inside or offset in self.document.word_starts

    def _place(self, start: int, end: int) -> Place:
        words = self.document.words_of(Span(start=start, end=end, annotator=""))
        return Place(self.part, words.start, words.stop)


def _occurrences(text: str, quote: str) -> Iterator[int]:
    at = -1
    while (at := text.find(quote, at + 1)) >= 0:
        yield at
