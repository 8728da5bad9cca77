"""Find a quote in a text: exactly, then ignoring case, spacing and quotation marks, then typos."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Span

# In letters. A shorter word is one such change away from too many others.
_SHORTEST_RESPELLED, _SHORTEST_MISTYPED = 6, 7
_VOWELS = set("aeiouy")
_MOST_OCCURRENCES = 50
_QUOTATION_MARKS = "\"'`´‘’‚‛“”„‟«»‹›「」『』"
_AROUND = f" \t\r\n.,;:!?…*。、{_QUOTATION_MARKS}"
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces
_WITHOUT_SPACES = re.compile(f"[{_UNSPACED}]")
# A number with its sign, a word, or a symbol. Punctuation is none of these.
_TERM = re.compile(rf"-?\d+(?:[.,]\d+)*|[^\W\d{_UNSPACED}]+|[^\s.,;:!?()*。、-]")
_DOUBLED = re.compile(r"(.)\1+")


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


def _is_same_word(quoted: str, own: str) -> bool:
    """Say whether two words differ at most in spelling. A number, a prefix or an ending is more."""
    length = max(len(quoted), len(own))
    if length < _SHORTEST_RESPELLED or quoted[0] != own[0] or not (quoted + own).isalpha():
        return quoted == own
    if _plainly_spelled(quoted) == _plainly_spelled(own):
        return True
    from rapidfuzz.distance import OSA  # not at the top, which would slow the app's start

    if length < _SHORTEST_MISTYPED or quoted[-1] != own[-1] or OSA.distance(quoted, own) > 1:
        return False
    # One letter was added or dropped, two were swapped, or a vowel stands for another.
    changed = {letter for letter in quoted + own if quoted.count(letter) != own.count(letter)}
    return len(quoted) != len(own) or changed <= _VOWELS


def _plainly_spelled(word: str) -> str:
    """Drop doubled letters, and what sets British from American spelling."""
    return _DOUBLED.sub(r"\1", word).replace("our", "or").replace("z", "s")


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
        wanted = _TERM.findall(quote.strip(_AROUND).translate(_FOLDING))
        found = (place for text in self._texts if wanted for place in text.respelled(wanted))
        places = list(islice(found, _MOST_OCCURRENCES))
        return Match(places, True) if places else None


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

    @cached_property
    def _terms(self) -> list[re.Match[str]]:
        return list(_TERM.finditer(self.document.text.translate(_FOLDING)))

    def respelled(self, wanted: Sequence[str]) -> Iterator[Place]:
        """Yield the places with the quote's words, none added, dropped or changed."""
        terms = self._terms
        for at in range(len(terms) - len(wanted) + 1):
            if all(_is_same_word(each, terms[at + n][0]) for n, each in enumerate(wanted)):
                start, end = terms[at].start(), terms[at + len(wanted) - 1].end()
                if self._is_edge(start) and self._is_edge(end):
                    yield self._place(start, end)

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
