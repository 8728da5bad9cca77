"""What a finding can be about: each topic is a share, and what that share should be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rationale.analysis.analysed import Analysed
from rationale.data.document import Marks
from rationale.data.error_types import describe
from rationale.evaluation.rules import AS_MANY, Rule
from rationale.evaluation.slices import by_error_type
from rationale.evaluation.words import FUNCTION_WORD, PUNCTUATION, Words
from rationale.workspace.run import Run

_ERROR_TYPES = 20  # the commonest
_EDGE = 0.1  # of a document, at its beginning or its end
_LONG = 50  # words; in shorter documents, the end is little more than the full stop
_EQUAL = "Given as many words as people marked, "


@dataclass(frozen=True)
class Share:
    """The words under `part` among those under `whole`. A first word stands for its span."""

    part: Marks
    whole: Marks

    def __gt__(self, other: "Share") -> bool:
        return bool(self.part.sum() * other.whole.sum() > other.part.sum() * self.whole.sum())


@dataclass(frozen=True, kw_only=True)
class Topic:
    family: str  # of related topics, which give one finding between them
    claim: str  # with {run} and {value}
    norm: str = ""  # with {value}; empty where the share should be 0
    unit: str  # what the whole counts
    share: Share
    expected: Share | None = None
    shown: Marks  # the words to take examples from
    rule: Rule | None = None  # if its marks are not those of the analysis
    only_excess: bool = False  # a share below the expected one is no finding
    is_length: bool = False  # the share is of first words, so its inverse is the spans' length


def of_run(scored: Analysed, run: Run) -> Iterator[tuple[Words, Topic]]:
    """Yield each topic with the words that it counts. A class needs no annotation."""
    every = replace(scored, only_annotated=False)
    yield from ((every.words, each) for each in _of_classes(every, run))
    if run in scored.scoring():
        found = list(_of_places(scored, run))
        if scored.words.evidence.any():
            found += [*_of_marks(scored, run), *_of_ranking(replace(scored, rule=AS_MANY), run)]
        yield from ((scored.words, each) for each in found)


def _of_classes(scored: Analysed, run: Run) -> Iterator[Topic]:
    words = scored.words
    given = [each.label for each in scored.predictions(run)]
    labels = np.array([each.label for each in words.documents], float)
    is_judged = ~np.isnan(labels + np.array(given, float))
    judged = (words.position == 0) & is_judged[words.document]
    wrong = scored.wrong(run)[words.document]
    yield Topic(
        family="accuracy",
        claim="{run} gives the wrong class to {value} of the documents",
        unit="documents",
        share=Share(wrong & judged, judged),
        shown=wrong,
    )
    for label, name in enumerate(scored.dataset.classes):
        own = (labels == label)[words.document]
        yield Topic(
            family="class",
            claim=f"{{run}} gives the wrong class to {{value}} of the {_quoted(name)} documents",
            norm="against {value} of the others",
            unit="documents",
            share=Share(wrong & judged & own, judged & own),
            expected=Share(wrong & judged & ~own, judged & ~own),
            shown=wrong & own,
            only_excess=True,
        )


def _of_places(scored: Analysed, run: Run) -> Iterator[Topic]:
    """Compare where the marks fall with where the evidence lies, or else with all the words."""
    words, marks = scored.words, scored.marked(run).marks
    along = (words.position + 0.5) / words.lengths[words.document]
    places = [
        ("word", "on punctuation", words.kind == PUNCTUATION),
        ("word", "on function words such as “the” and “of”", words.kind == FUNCTION_WORD),
    ]
    if np.median(words.lengths) >= _LONG:
        places.append(("position", "in the first tenth of a document", along < _EDGE))
        places.append(("position", "in the last tenth of a document", along > 1 - _EDGE))
    usual, norm = words.evidence, "where people put {value}"
    if not usual.any():
        usual, norm = np.ones_like(usual), "where chance would put {value}"
    for family, phrase, place in places:
        share, expected = Share(marks & place, marks), Share(usual & place, usual)
        yield Topic(
            family=family,
            claim=f"{{run}} puts {{value}} of its marks {phrase}",
            norm=norm,
            unit="marked words",
            share=share,
            expected=expected,
            shown=place & (marks & ~words.evidence if share > expected else usual & ~marks),
            only_excess=not words.evidence.any(),
        )


def _of_marks(scored: Analysed, run: Run) -> Iterator[Topic]:
    words, marks = scored.words, scored.marked(run).marks
    evidence, every = words.evidence, np.ones_like(marks)
    yield Topic(
        family="rate",
        claim="{run} marks {value} of the words",
        norm="where people mark {value}",
        unit="words",
        share=Share(marks, every),
        expected=Share(evidence, every),
        shown=marks & ~evidence if marks.sum() > evidence.sum() else evidence & ~marks,
    )
    yield Topic(
        family="length",
        claim="{run} marks spans of {value} words on average",
        norm="where people mark {value}",
        unit="spans",
        share=Share(words.firsts(marks), marks),
        expected=Share(words.firsts(evidence), evidence),
        shown=words.touched(marks, evidence) if (marks & evidence).any() else marks,
        is_length=True,
    )
    stray = marks & ~np.isin(words.document, words.document[evidence])
    yield Topic(
        family="no-evidence",
        claim="{run} puts {value} of its marks in documents where people marked nothing",
        unit="marked words",
        share=Share(stray, marks),
        shown=stray,
    )
    unread = evidence & scored.marked(run).unread
    yield Topic(
        family="unread",
        claim="{run} never reads {value} of the evidence",
        unit="words of evidence",
        share=Share(unread, evidence),
        shown=unread,
    )


def _of_ranking(scored: Analysed, run: Run) -> Iterator[Topic]:
    """Count misses at equal budgets, or else whichever run marks most would miss least."""
    words = scored.words
    evidence, missed = words.evidence, scored.marked(run).misses(words)
    yield Topic(
        family="ranking",
        claim=_EQUAL + "{run} misses {value} of the evidence",
        unit="words of evidence",
        share=Share(missed, evidence),
        shown=missed,
        rule=AS_MANY,
    )
    found = evidence & ~missed
    for code, typed in list(by_error_type(words).items())[:_ERROR_TYPES]:
        name = _quoted(describe(code))
        share, rest = (Share(found & each, evidence & each) for each in (typed, ~typed))
        yield Topic(
            family="easy-type" if share > rest else "hard-type",
            claim=_EQUAL + f"{{run}} finds {{value}} of the evidence of type {name}",
            norm="against {value} of the rest",
            unit="words of evidence",
            share=share,
            expected=rest,
            shown=typed & (found if share > rest else missed),
            rule=AS_MANY,
        )


def _quoted(name: str) -> str:
    """Quote the user's own text, so that `format` leaves it as it is."""
    return "“" + name.replace("{", "{{").replace("}", "}}") + "”"
