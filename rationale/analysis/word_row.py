"""Documents as one row of numbered words, in which a word is grown to its whole phrase."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from rationale.data.document import Document, Marks
from rationale.data.rewriting import PLACEHOLDERS
from rationale.evaluation.words import Integers

EDGE = 0  # the code before and after each segment
_NEARLY_ALWAYS = 0.75  # a neighbour in this share of a phrase's documents is part of the phrase
_PRECISE = 0.2  # a standard error at which one more word in each document shows clearly
_RECURS = 3  # a number, link or handle that stands less often counts only as one of its kind
_KIND = re.compile("|".join(f"({each})" for each in PLACEHOLDERS.values()))


class WordRow:
    """Each array has an entry for each word of each text and query, and one for each edge."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.segments = [segment for each in documents for segment in each.segments]
        sizes = np.array([len(each) + 1 for each in self.segments], np.intp)
        self._starts = np.cumsum(sizes) - sizes + 1
        owners = [n for n, each in enumerate(documents) for _ in each.segments]
        self.document = np.append(0, np.repeat(owners, sizes)).astype(np.intp)
        written: dict[str, int] = defaultdict(count().__next__)
        folded: dict[str, int] = defaultdict(count().__next__)
        edged = (chain(each.read_words(), [""]) for each in self.segments)
        words = chain([""], chain.from_iterable(edged))
        codes = np.fromiter(map(written.__getitem__, words), np.intp)
        codes = np.array([folded[word.lower()] for word in written])[codes]
        self.vocabulary: list[str] = [*folded, *PLACEHOLDERS]
        kinds = np.arange(len(folded))
        for word, code in folded.items():
            if match := _KIND.fullmatch(word):
                kinds[code] = len(folded) + match.groups().index(word)
        self._kinds: Integers = kinds[codes]  # a word's placeholder, or else the word
        self.codes: Integers = np.where(np.bincount(codes)[codes] < _RECURS, self._kinds, codes)

    def joined(self, marks: Sequence[Marks | None]) -> Marks:
        """Return the row of the marks of each segment that has any."""
        row = np.zeros(len(self.codes), bool)
        for start, each in zip(self._starts, marks, strict=True):
            if each is not None:
                row[start : start + len(each)] = each
        return row

    def holders(self, positions: Integers) -> Integers:
        return np.unique(self.document[positions])

    def grown(self, starts: Integers, length: int, barred: Marks | None = None) -> Integers:
        """Return (places, words): every place of the whole phrase round words at these starts.

        It does not grow over words that are mostly barred.
        """
        starts = starts[np.unique(self.document[starts], return_index=True)[1]]  # one a document
        for step in (-1, 1):
            while True:
                beside = starts + (length if step == 1 else -1)
                usual = np.bincount(self.codes[beside]).argmax()
                if self._are(usual, beside).mean() < _NEARLY_ALWAYS:
                    usual = np.bincount(self._kinds[beside]).argmax()
                agree = self._are(usual, beside)
                rare = agree.mean() < _NEARLY_ALWAYS
                if usual == EDGE or rare or (barred is not None and barred[beside].mean() > 0.5):
                    break
                starts, length = starts[agree] + min(step, 0), length + 1
        places = starts[:, None] + np.arange(length)
        if length > 1 and self.vocabulary[self.codes[starts[0]]] in (".", "。"):
            places = places[:, 1:]  # it ends the sentence before
        if places.shape[1] > 1 and self._ends_in_last_stop(places):
            places = places[:, :-1]
        while places.shape[1] > 1 and self._is_there_anyway(places, 0):
            places = places[:, 1:]
        while places.shape[1] > 1 and self._is_there_anyway(places, -1):
            places = places[:, :-1]
        return self._places_of(self.phrase(places))

    def phrase(self, places: Integers) -> Integers:
        """Return the code of each word, or of its placeholder where the places differ."""
        codes = self.codes[places]
        same = (codes == codes[0]).all(axis=0)
        return np.asarray(np.where(same, codes[0], self._kinds[places[0]]))

    def _are(self, code: np.intp, positions: Integers | slice = slice(None)) -> Marks:
        return np.asarray((self.codes[positions] == code) | (self._kinds[positions] == code))

    def _places_of(self, phrase: Integers) -> Integers:
        starts = np.flatnonzero(self._are(phrase[0]))
        for offset, code in enumerate(phrase):
            starts = starts[self._are(code, starts + offset)]
        return starts[:, None] + np.arange(len(phrase))

    def _ends_in_last_stop(self, places: Integers) -> bool:
        """Tell whether the phrase stands inside the last sentence, whose stop most texts have."""
        stop = self.codes[places[0, -1]]
        ends = np.setdiff1d(np.flatnonzero(self.codes == EDGE)[1:] - 1, places[:, -1])
        inside = (self.codes[places[:, 0] - 1] != stop) & (self.codes[places[:, -1] + 1] == EDGE)
        return bool(inside.mean() > 0.5 and np.sum(self.codes[ends] == stop) > len(ends) / 2)

    def _is_there_anyway(self, places: Integers, column: int) -> bool:
        """Tell whether documents without the phrase have this word as often, besides."""
        phrase, holders = self.phrase(places), self.holders(places[:, 0])
        found = self.document[self._are(phrase[column])]
        counts = np.bincount(found, minlength=len(self.documents))
        own, others = counts[holders], np.delete(counts, holders)
        if not len(others) or own.var() / len(own) + others.var() / len(others) > _PRECISE**2:
            return False
        return bool(own.mean() - others.mean() < np.sum(phrase == phrase[column]) - 0.5)

    def text(self, places: Integers) -> str:
        """Return the phrase as it is most often written."""
        written: Counter[str] = Counter()
        names = [self.vocabulary[each] for each in self.phrase(places)]
        for place in places[:20]:
            index = np.searchsorted(self._starts, place[0], side="right") - 1
            segment, own = self.segments[index], place - self._starts[index]
            text, last = "", segment.word_starts[own[0]]
            for name, start, end in zip(
                names, segment.word_starts[own], segment.word_ends[own], strict=True
            ):
                word = name if name in PLACEHOLDERS else segment.text[start:end]
                text, last = text + segment.text[last:start] + word, end
            written[" ".join(text.split())] += 1
        return written.most_common(1)[0][0]
