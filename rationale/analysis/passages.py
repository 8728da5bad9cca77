"""Stretches of words with their context, which serve as examples."""

from dataclasses import dataclass

import numpy as np

from rationale.data.document import Document, Marks
from rationale.evaluation.words import Words

EXAMPLES = 3
CONTEXT = 6  # words on each side
_LONGEST = 25  # words of an example, which may be a whole document


@dataclass(frozen=True, kw_only=True)
class Passage:
    document: str  # its id
    start: int  # in words
    end: int  # the word after the last
    text: str
    before: str  # it ends, and `after` begins, with the text's own space, if there is any
    after: str

    def __str__(self) -> str:
        return " ".join(f"{self.document}: {self.before}[{self.text}]{self.after}".split())


def within(document: Document, start: int, end: int) -> Passage:
    first, last = document.word_starts[start], document.word_ends[end - 1]
    opening = document.word_starts[max(start - CONTEXT, 0)]
    closing = document.word_ends[min(end + CONTEXT, len(document)) - 1]
    return Passage(
        document=document.id,
        start=start,
        end=end,
        text=document.text[first:last],
        before=document.text[opening:first],
        after=document.text[last:closing],
    )


def at(words: Words, start: int, end: int) -> Passage:
    """Return the passage between two positions in the long row of words."""
    first = int(words.position[start])
    return within(words.documents[words.document[start]], first, first + int(end - start))


def examples(words: Words, mask: Marks, count: int = EXAMPLES) -> list[Passage]:
    """Return stretches under the mask, evenly spaced through the split, and so typical of it."""
    middles = (
        part[len(part) // 2] for part in np.array_split(words.spans(mask), count) if len(part)
    )
    return [at(words, start, min(end, start + _LONGEST)) for start, end in middles]
