"""Find the places of quoted phrases in a text, in time that grows with their length alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rationale.data.importers.record import BadRecordError, Mark, shorten

_SEARCHES_BEFORE_INDEXING = 32
_SHORT = 200  # characters; a longer phrase is not sought again inside a near miss
_WORD = re.compile(r"\w+")

Place = tuple[int, int]


def _folded(text: str) -> str:
    """Return the text in lower case, with every character still in its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


class Finder:
    """Looks for phrases in one text. Any run of white space matches any other."""

    def __init__(self, text: str) -> None:
        self.text, self._searches = text, 0

    def __contains__(self, phrase: str) -> bool:
        return bool(self.places(phrase))

    def places(self, phrase: str, inside_words: bool = False) -> list[Place]:
        """Return where the phrase stands as whole words, in the same letter case if it can."""
        phrase = " ".join(phrase.split())
        if not phrase or len(phrase) > len(self.text):
            return []
        text, length = self._tidy, len(phrase)
        whole = list(self._as_whole_words(_folded(phrase)))
        starts = [start for start in whole if text.startswith(phrase, start)] or whole
        if not starts and (inside_words or not phrase.isascii()):  # some scripts have no spaces
            start = text.find(phrase)
            while start >= 0:
                starts.append(start)
                start = text.find(phrase, start + length)
        if len(text) == len(self.text):
            return [(start, start + length) for start in starts]
        return [(int(self._origins[s]), int(self._origins[s + length - 1]) + 1) for s in starts]

    @cached_property
    def _tidy(self) -> str:
        return " ".join(self.text.split())

    @cached_property
    def _lower(self) -> str:
        return _folded(self._tidy)

    @cached_property
    def _origins(self) -> NDArray[np.intp]:
        """Each character's place in the text as it was given."""
        shown = ~np.fromiter(map(str.isspace, self.text), bool, len(self.text))
        return np.flatnonzero(shown | np.append(False, shown[:-1]))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for word in _WORD.finditer(self._lower):
            index[word[0]].append(word.start())
        return index

    def _as_whole_words(self, phrase: str) -> Iterator[int]:
        text, free = self._lower, 0
        for start in self._matches(phrase):
            end = start + len(phrase)
            joined = _in_word(text[start - 1 : start]) or _in_word(text[end : end + 1])
            if start >= free and not joined:
                free = end
                yield start

    def _matches(self, phrase: str) -> Iterator[int]:
        """Yield where the phrase may stand. After many searches, its rarest word leads there."""
        text, self._searches = self._lower, self._searches + 1
        if self._searches > _SEARCHES_BEFORE_INDEXING and (words := list(_WORD.finditer(phrase))):
            rarest = min(words, key=lambda word: len(self._index.get(word[0], ())))
            if len(found := self._index.get(rarest[0], ())) * len(phrase) < 10 * len(text):
                starts = (place - rarest.start() for place in found)
                yield from (s for s in starts if s >= 0 and text.startswith(phrase, s))
                return
        start = text.find(phrase)
        while start >= 0:
            yield start
            start = text.find(phrase, start + (1 if len(phrase) < _SHORT else len(phrase)))


def split(cell: str, finder: Finder) -> list[str]:
    """Return the phrases of a cell. A sign parts them only if the text does not have it there."""
    if cell in finder:
        return [cell]
    for signs in (r"[|\n]", r"[;\n]", r"[,;|\n]"):
        phrases = [each.strip() for each in re.split(signs, cell) if each.strip()]
        for unquoted in (phrases, [each.strip("\"'“”‘’") for each in phrases]):
            if all(each in finder for each in unquoted):
                return unquoted
    return re.split(r"[|\n]" if "|" in cell else r"[;\n]", cell)


def marks(
    phrases: Sequence[str], finder: Finder, repeated: str, inside_words: bool = False
) -> list[Mark]:
    """Return a mark for each place. A phrase that is listed twice may stand in two places."""
    found: list[Mark] = []
    for phrase, count in Counter(filter(None, map(str.strip, phrases))).items():
        places = finder.places(phrase, inside_words)
        if not places:
            raise BadRecordError(
                f"the phrase {shorten(phrase)} is not in the text. Correct it, or choose another "
                "column of evidence, or none (--evidence-column).",
                "evidence_column",
            )
        if len(places) > count and repeated == "refuse":
            raise BadRecordError(
                f"the phrase {shorten(phrase)} occurs {len(places)} times. Lengthen it, or choose "
                "whether repeated phrases mark the first place or all (--repeated).",
                "repeated",
            )
        found += [Mark(*place) for place in places[: count if repeated == "first" else None]]
    return found
