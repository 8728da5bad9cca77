"""A split as one long row of words, so that any group of words is a mask."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.evaluation.rules import Rule
from rationale.evaluation.spans import Spans

Integers = NDArray[np.intp]

KINDS = ("punctuation", "function words", "content words")
PUNCTUATION, FUNCTION_WORD, CONTENT_WORD = range(len(KINDS))
# The closed classes of English: determiners, pronouns, prepositions, conjunctions, auxiliaries.
FUNCTION_WORDS = """
a an the this that these those some any no each every either neither both all another such
i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it
its itself we us our ours ourselves they them their theirs themselves who whom whose which what
there about above across after against along among around as at before behind below beside between
beyond by down during except for from in inside into near of off on onto out outside over since
through to toward towards under until up upon with within without and or but nor so yet if because
although though while whereas unless whether than when where why how am is are was were be been
being have has had having do does did will would shall should can could may might must not ca wo
n't 's 'm 're 've 'd 'll it's i'm don't doesn't didn't isn't aren't wasn't weren't can't won't
he's she's that's there's they're we're you're i've
"""


class Words:
    """Every array has one entry for each word of the documents, in order."""

    def __init__(self, documents: Sequence[Document], *, only_annotated: bool = True) -> None:
        self.documents = [d for d in documents if d.evidence is not None or not only_annotated]
        self.lengths = np.array([len(each) for each in self.documents], np.intp)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.document = np.repeat(np.arange(len(self.documents)), self.lengths)
        self.position = np.arange(len(self.document)) - self.starts[self.document]
        marks = [
            np.zeros(len(each), bool) if each.evidence is None else each.evidence
            for each in self.documents
        ]
        self.evidence: Marks = np.concatenate([np.zeros(0, bool), *marks])

    @cached_property
    def vocabulary(self) -> tuple[list[str], Integers]:
        """The distinct words in lower case, and each word's number among them."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        words = map(str.lower, chain.from_iterable(each.read_words() for each in self.documents))
        codes = np.fromiter(map(numbers.__getitem__, words), np.intp)
        return list(numbers), codes

    @cached_property
    def kind(self) -> Integers:
        """An index into KINDS."""
        function_words = set(FUNCTION_WORDS.split())

        def kind_of(word: str) -> int:
            if all(unicodedata.category(character)[0] in "PS" for character in word):
                return PUNCTUATION
            return FUNCTION_WORD if word.replace("’", "'") in function_words else CONTENT_WORD

        distinct, codes = self.vocabulary
        return np.array([kind_of(word) for word in distinct], np.intp)[codes]

    @cached_property
    def annotated(self) -> Marks:
        return np.repeat([each.evidence is not None for each in self.documents], self.lengths)

    @cached_property
    def sentence(self) -> Integers:
        """The number of each word's sentence, counted through all the documents."""
        begins = self.position == 0
        for document, start in zip(self.documents, self.starts, strict=True):
            begins[start + document.sentence_starts] = True
        return np.asarray(begins.cumsum() - 1)

    def beside(self, mask: Marks) -> Marks:
        """Return the words that have a neighbour under the mask, in their own document."""
        follows = self.position > 0
        return np.asarray(np.roll(mask, 1) & follows | np.roll(mask & follows, -1))

    def firsts(self, mask: Marks) -> Marks:
        """Return the first word of each stretch under the mask."""
        return np.asarray(mask & ~(np.roll(mask, 1) & (self.position > 0)))

    def spans(self, mask: Marks) -> Spans:
        """Return the stretches under the mask. None runs on into the next document."""
        lasts = mask & ~np.roll(mask & (self.position > 0), -1)
        return np.column_stack([np.flatnonzero(self.firsts(mask)), np.flatnonzero(lasts) + 1])

    def touched(self, mask: Marks, by: Marks) -> Marks:
        """Return the whole of each stretch under the mask that holds a word of `by`."""
        numbers = self.firsts(mask).cumsum()[mask]
        found = np.zeros_like(mask)
        found[mask] = np.isin(numbers, numbers[by[mask]])
        return found

    def sum_by_document(self, values: NDArray[np.generic], mask: Marks) -> NDArray[np.float64]:
        weights = values[mask].astype(float)
        return np.bincount(self.document[mask], weights, len(self.documents)).astype(float)


@dataclass(frozen=True, kw_only=True, eq=False)
class Marked:
    """One run's scores and rationale, word by word. Unread words score 0."""

    scores: NDArray[np.float32]
    marks: Marks
    unread: Marks

    @classmethod
    def of(cls, predictions: Sequence[Prediction], rules: Sequence[Rule]) -> "Marked":
        """Join the predictions for the documents of `Words`, each marked by its own rule."""
        ranking = np.concatenate([each.ranking() for each in predictions])
        unread = ranking == -np.inf
        scores = np.where(unread, 0, ranking).astype(np.float32)
        marks = np.concatenate(list(map(Rule.mark, rules, predictions)))
        return cls(scores=scores, marks=marks, unread=unread)

    def false_alarms(self, words: Words) -> Marks:
        return self.marks & ~words.evidence

    def misses(self, words: Words) -> Marks:
        return ~self.marks & words.evidence

    def hits(self, words: Words) -> Marks:
        return self.marks & words.evidence


def sums_over(spans: Spans, values: NDArray[np.generic]) -> NDArray[np.float64]:
    """Return the sum of the words' values in each span."""
    running = np.append(0, values.cumsum(dtype=np.float64))
    return np.asarray(running[spans[:, 1]] - running[spans[:, 0]])


def most_frequent(words: Words, mask: Marks, limit: int) -> list[tuple[str, int, int]]:
    """Return the commonest words under the mask, each with its count there and in all."""
    distinct, codes = words.vocabulary
    counts, totals = np.bincount(codes[mask], minlength=len(distinct)), np.bincount(codes)
    commonest = np.argsort(-counts, kind="stable")[:limit]
    return [(distinct[n], int(counts[n]), int(totals[n])) for n in commonest if counts[n]]


def occurrences(words: Words, word: str) -> Marks:
    distinct, codes = words.vocabulary
    return np.asarray(codes == distinct.index(word))
