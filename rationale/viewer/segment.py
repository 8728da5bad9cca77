"""One segment of a scene, the text or the query: its words, their evidence and their scores."""

from collections import defaultdict
from functools import lru_cache
from typing import Literal

import numpy as np

from rationale.data import error_types
from rationale.data.document import Document, Span
from rationale.evaluation.rules import Rule, best_first
from rationale.viewer.column import Column, Copyable, positions

State = Literal["plain", "evidence", "marked", "hit", "false", "miss", "unread", "target"]


class Segment(Copyable):
    name: str  # a query's, such as "Claim"; empty for the text
    words: list[str]
    gaps: list[str]
    sentence_starts: list[int]
    evidence: list[int] | None  # positions; None if it is not annotated
    target: list[int] | None = None  # a supervision target, shown where there is no evidence
    details: dict[int, str] = {}  # by position: an error's type and correction
    columns: list[Column]
    excerpt_of: int | None = None  # the whole text's length, which top-k goes by

    @classmethod
    def of(cls, part: Document, name: str, columns: list[Column]) -> "Segment":
        return cls(
            name=name,
            words=part.words,
            gaps=part.gaps,
            sentence_starts=part.sentence_starts.tolist(),
            evidence=positions(part.evidence),
            details=word_details(part),
            columns=columns,
        )

    def quote(self, words: range) -> str:
        return "".join(self.words[each] + self.gaps[each] for each in words).strip()

    def cut(self, words: range) -> "Segment":
        """Return these words alone, with the ranks and shades that they have in the whole."""
        if len(words) == len(self.words):
            return self
        part = slice(words.start, words.stop)

        def within(places: list[int] | None) -> list[int] | None:
            return places and [each - words.start for each in places if each in words]

        def cut(column: Column) -> Column:
            ranks = column.scores and best_first(column.prediction().ranking()).argsort().tolist()
            return column.having(
                scores=column.scores and column.scores[part],
                ranks=ranks and ranks[part],
                unread=within(column.unread),
                given=within(column.given),
                scale=column.shading,
                remarks=(),  # they may quote other words
            )

        return self.having(
            words=self.words[part],
            gaps=self.gaps[part],
            sentence_starts=within(self.sentence_starts),
            evidence=within(self.evidence),
            target=within(self.target),
            details={n - words.start: text for n, text in self.details.items() if n in words},
            columns=list(map(cut, self.columns)),
            excerpt_of=len(self.words),
        )

    def evidence_states(self) -> list[State]:
        marked = set(self.evidence or self.target or ())
        state: State = "target" if self.evidence is None else "evidence"
        return [state if each in marked else "plain" for each in range(len(self.words))]

    def states(self, column: Column, rule: Rule | None) -> list[State]:
        """Return how each word is drawn. `stateOf` in evidence/model.js does the same."""
        states = np.full(len(self.words), "plain", object)
        if column.scores is not None:
            evidence = np.isin(range(len(states)), self.evidence or [])
            marks = (rule or column.rule).mark(column.prediction())
            states[evidence] = "miss"
            states[marks] = "marked" if self.evidence is None else "false"
            states[marks & evidence] = "hit"
        states[column.unread] = "unread"
        return list(states)


@lru_cache(maxsize=512)
def word_details(document: Document) -> dict[int, str]:
    """Return, by position, the type and correction of each annotation that has any."""
    lines = defaultdict(list)
    for span in filter(_detail, document.spans):
        for position in range(len(document))[document.words_of(span)]:
            lines[position].append(_detail(span))
    return {position: "; ".join(each) for position, each in lines.items()}


def _detail(span: Span) -> str:
    if span.correction is None:
        change = "no correction given" if span.type else ""
    elif span.start == span.end:
        change = f"insert “{span.correction.strip()}” before"
    else:
        change = f"→ {span.correction}" if span.correction else "delete"
    return ": ".join(filter(None, [span.type and error_types.describe(span.type), change]))
