"""A text with its words, sentences, label and human evidence."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rationale.errors import RationaleError

Marks = NDArray[np.bool_]
Offsets = NDArray[np.int32]

SPLITS = ("train", "dev", "test")
UNION, MAJORITY = "(union)", "(majority)"
EMPTY_SPAN = "(no words)"  # the type of a span that a file gives, but that marks nothing


@dataclass(frozen=True, kw_only=True)
class Span:
    """One annotation, in characters of the text. An insertion has no width."""

    start: int
    end: int
    annotator: str
    type: str | None = None
    correction: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Document:
    id: str
    text: str
    word_starts: Offsets
    word_ends: Offsets
    sentence_starts: Offsets  # the index of each sentence's first word
    label: int | None = None
    # One mark a word for each annotator. Nobody here means "not annotated", not "no evidence".
    annotations: Mapping[str, Marks] = field(default_factory=dict)
    spans: Sequence[Span] = ()
    metadata: Mapping[str, str | int | float] = field(default_factory=dict)
    reference: str = UNION  # whose marks are the evidence: UNION, MAJORITY or one annotator
    corrected: Marks | None = None  # the user's own marks, which stand in for everyone else's
    # A premise, claim or question that is read with the text, with words and marks of its own.
    query_part: "Document | None" = None

    def __post_init__(self) -> None:
        if len(self) == 0:
            raise RationaleError(f"Document {self.id} has no words. Give it text, or leave it out.")
        for marks in self.annotations.values():
            if len(marks) != len(self):
                raise RationaleError(
                    f"Document {self.id}: {len(self)} words but {len(marks)} labels. "
                    "Give one label for each word."
                )

    def __len__(self) -> int:
        return len(self.word_starts)

    @cached_property
    def words(self) -> list[str]:
        return self.read_words()

    @property
    def segments(self) -> "tuple[Document, ...]":
        """The text, and then the query if there is one. Values for words come in this order."""
        return (self,) if self.query_part is None else (self, self.query_part)

    def with_segments(self, segments: "Iterable[Document]") -> "Document":
        """Return a document of these segments, under this one's id, label and metadata."""
        text, *query = (replace(each, id=self.id, label=self.label) for each in segments)
        query_part = replace(query[0], query_part=None) if query else None
        return replace(text, metadata=self.metadata, query_part=query_part)

    def changed(self, change: "Callable[[Document], Document]") -> "Document":
        """Return the document with each segment changed, or itself if none of them is."""
        segments = tuple(map(change, self.segments))
        return self if segments == self.segments else self.with_segments(segments)

    @property
    def query(self) -> str | None:
        return None if self.query_part is None else self.query_part.text

    @property
    def query_words(self) -> list[str] | None:
        return None if self.query_part is None else self.query_part.words

    @property
    def query_evidence(self) -> Marks | None:
        return None if self.query_part is None else self.query_part.evidence

    def read_words(self) -> list[str]:
        """Return the words without keeping them, for a single pass over a large corpus."""
        bounds = zip(self.word_starts.tolist(), self.word_ends.tolist(), strict=True)
        return [self.text[start:end] for start, end in bounds]

    @property
    def gaps(self) -> list[str]:
        """The white space after each word."""
        following = [*self.word_starts[1:].tolist(), len(self.text)]
        return [self.text[a:b] for a, b in zip(self.word_ends.tolist(), following, strict=True)]

    @property
    def spaced_words(self) -> list[str]:
        """Each word, with one space if any white space follows it: the text that encoders read."""
        return [word + " " * bool(gap) for word, gap in zip(self.words, self.gaps, strict=True)]

    @property
    def sentences(self) -> list[slice]:
        """The words of each sentence."""
        return [slice(*pair) for pair in pairwise([*self.sentence_starts.tolist(), len(self)])]

    @cached_property
    def evidence(self) -> Marks | None:
        """The reference's marks, or None if the reference did not annotate the document."""
        if self.corrected is not None:
            return self.corrected
        if self.reference not in (UNION, MAJORITY) or not self.annotations:
            return self.annotations.get(self.reference)
        if len(self.annotations) == 1:
            return next(iter(self.annotations.values()))
        votes = np.sum(list(self.annotations.values()), axis=0)
        return np.asarray(votes > (0 if self.reference == UNION else len(self.annotations) / 2))

    @property
    def has_evidence(self) -> bool:
        """Whether the reference marked any word, in the text or the query."""
        return any(each.evidence is not None and each.evidence.any() for each in self.segments)

    @property
    def reference_spans(self) -> list[Span]:
        """The spans, without those of other annotators where one alone is the reference."""
        merged = self.reference in (UNION, MAJORITY)
        return [span for span in self.spans if merged or span.annotator == self.reference]

    def first(self, count: int) -> "Document":
        """Return the document cut after so many words. A count of 0 keeps them all."""
        if not 0 < count < len(self):
            return self
        return replace(
            self,
            text=self.text[: self.word_ends[count - 1]],
            word_starts=self.word_starts[:count],
            word_ends=self.word_ends[:count],
            sentence_starts=self.sentence_starts[self.sentence_starts < count],
            annotations={name: marks[:count] for name, marks in self.annotations.items()},
            spans=(),
            corrected=None if self.corrected is None else self.corrected[:count],
        )

    def words_of(self, span: Span) -> slice:
        """Return the words that a span overlaps, or the next word if it overlaps none."""
        first = int(np.searchsorted(self.word_ends, span.start, side="right"))
        stop = int(np.searchsorted(self.word_starts, span.end, side="left"))
        first = min(first, len(self) - 1)
        return slice(first, max(stop, first + 1))
