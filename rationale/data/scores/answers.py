"""Read a language model's answers, and turn their labels and quotes into a prediction."""

import json
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from itertools import repeat, takewhile
from typing import Any

import numpy as np

from rationale.data.class_matching import same_class
from rationale.data.document import Document, Span
from rationale.data.phrases import QUOTATION_MARKS, QUOTED, PhraseFinder, Place
from rationale.data.prediction import Prediction, Scores
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.scores.names import (
    NAMES,
    QUOTED_TEXT,
    SPAN_SCORES,
    by_role,
    first_role,
    role_of,
)
from rationale.data.tables.cells import number, parsed, shorten

_Place = tuple[int, int, int]  # the segment, and the start and end in its characters
_Piece = tuple[list[_Place], bool]  # its places, and whether it is spelled otherwise there

_QUOTE_FIELDS = tuple(NAMES["quotes"].split())
_LABEL_FIELDS = ("label", "class", "classification", "prediction", "sentiment", "answer")
_MAY_HOLD_PROSE = ("rationale", "rationales", "evidence")  # models also explain themselves there
_THOUGHT = "(?:think|thinking|thought|reasoning|seed:think)"
_THINKING = re.compile(
    rf"\A.*(?:[<\[◁]/{_THOUGHT}[>\]▷]|<\|channel\|>final<\|message\|>|assistantfinal)"
    rf"|\A\s*(?:[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\|>analysis).*",
    re.DOTALL | re.I,
)
_LABEL_LINE = re.compile(
    rf"^\W{{0,9}}(?:final )?(?:{'|'.join(_LABEL_FIELDS)})\W{{0,3}}:(.*\w.*)", re.I | re.M
)
_QUOTES_LINE = re.compile(rf"^[ *#-]{{0,9}}({'|'.join(_QUOTE_FIELDS)})\**:\**", re.I | re.M)
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])[ \t]+")
_WITH_A_REASON = re.compile(rf"^{QUOTED.pattern} *[-–—:(].*")
_AROUND_A_LABEL = " \t\r*_`\"',."
_OPENING = re.compile(r"""\{\s*["']|\[\s*["'{\]]""")
_STRING_OR_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\[\]{}]""", re.DOTALL)
_FIELD = re.compile(rf"""["'](?:{"|".join((*_LABEL_FIELDS, *_QUOTE_FIELDS))})["']\s*:""", re.I)
_MOST_BROKEN_VALUES = 20
_AROUND_A_QUOTE = f" \t\r\n.,;:!?…*。、{QUOTATION_MARKS}"
_REPLY = re.compile(r"""\s*(\{\s*["']|```)""")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_shown = partial(shorten, length=300)  # a quote or an answer, in a remark
_MOST_REMARKS = 20


@dataclass(frozen=True, kw_only=True)
class Answer:
    label: object = None  # as the model wrote it
    quotes: Sequence[str] | None = None  # None if the answer could not be read
    details: Sequence[tuple[Any, float]] = ()  # each quote's start, if it is given, and its score
    may_be_prose: bool = False  # they are quotes only if one of them is in the text
    text: str = ""  # the answer as it came
    failure: str = ""  # why no answer came
    cut_off: bool = False  # the server stopped it at the limit of tokens


class _Shape(IntEnum):
    """How surely a piece of a reply is its answer. Among equals the last one is, not a draft."""

    LIST = 0
    QUOTES = 1
    LABEL_AND_QUOTES = 2


def of(given: Any) -> Answer:
    """Read an answer that is a reply's text, or the value that was parsed from one."""
    if isinstance(given, Answer):
        return given
    if isinstance(given, list) and any(map(is_a_reply, given)):  # the parts of one message
        return parse("".join(filter(None, given)))
    return parse(given) if isinstance(given, str) else from_value(given)


def is_a_reply(value: Any) -> bool:
    """Tell a model's whole reply from a quote."""
    return isinstance(value, str) and bool(_REPLY.match(value))


def parse(text: str) -> Answer:
    """Read a reply's final answer: JSON, or lines such as `Label:` and `Quotes:`.

    Prose is not searched for quotation marks, and JSON that is cut off is not mended: either
    would guess at what the model meant.
    """
    body = _THINKING.sub("", text).strip()
    labels = {line.start(): line[1].strip(_AROUND_A_LABEL) for line in _LABEL_LINE.finditer(body)}
    labels = {at: label for at, label in labels.items() if not label.startswith(("{", "["))}
    candidates: list[tuple[_Shape, int, Answer]] = []  # with their places in the reply
    end_of_json = 0
    for at, source, value in _values(body):
        answer = from_value(value)
        if answer.label is not None:
            labels[at] = str(answer.label)
        if value is None and _FIELD.search(source):  # a broken answer still replaces its draft
            candidates.append((_Shape.LABEL_AND_QUOTES, at, answer))
            labels = {place: label for place, label in labels.items() if place >= at}
        elif answer.quotes is not None:
            shape = _Shape.QUOTES if "{" in source else _Shape.LIST
            shape = shape if answer.label is None else _Shape.LABEL_AND_QUOTES
            candidates.append((shape, at, answer))
            end_of_json = at + len(source)
    if lists := list(_under_headings(body)):
        at, answer = max(lists, key=lambda each: (not each[1].may_be_prose, each[0]))
        has_label = any(place >= end_of_json for place in labels)
        candidates.append((_Shape.LABEL_AND_QUOTES if has_label else _Shape.LIST, at, answer))
    final = max(candidates, key=lambda each: each[:2])[2] if candidates else Answer()
    label = labels[max(labels)] if labels else body[:100].strip(_AROUND_A_LABEL)
    if final.label is None:
        return replace(final, label=label, text=text)
    if " " in label or same_class(label, str(final.label)):  # it is no other verdict
        return replace(final, text=text)
    return Answer(label=label, text=text)  # the quotes were for a verdict that it took back


def _under_headings(body: str) -> Iterator[tuple[int, Answer]]:
    """Yield the place of each heading such as `Quotes:`, and the list under it."""
    for heading in _QUOTES_LINE.finditer(body):
        rest = body[heading.end() :].strip()
        lines = [line for line in rest.splitlines() if line.strip()]
        bullets = [_BULLET.sub("", line) for line in takewhile(_BULLET.match, lines)]
        quoted = QUOTED.findall("\n".join(takewhile(_holds_only_quotes, lines)))
        may_be_prose = heading[1].lower() in _MAY_HOLD_PROSE and not quoted
        if not may_be_prose and not _OPENING.match(rest):
            quoted = quoted or QUOTED.findall(rest.partition("\n\n")[0])
        quotes = [_WITH_A_REASON.sub(r"\1", each) for each in bullets] or quoted
        if quotes or not lines or lines[0].lower().rstrip(". ") == "none":
            yield heading.start(), Answer(quotes=quotes, may_be_prose=may_be_prose)


def _holds_only_quotes(line: str) -> bool:
    return not re.search(r"\w", QUOTED.sub("", line))


def _values(text: str) -> Iterator[tuple[int, str, object]]:
    """Yield the place, source and value of each outermost JSON value. A broken one's is None."""
    at = broken = 0
    while broken < _MOST_BROKEN_VALUES and (opening := _OPENING.search(text, at)):
        start, depth, end = opening.start(), 0, len(text)
        for token in _STRING_OR_BRACKET.finditer(text, start):
            depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
            if not depth:
                end = token.end()
                break
        value = _literal(text[start:end])
        yield start, text[start:end], value
        # A broken value has no sure end, and an answer may begin within it.
        at, broken = (start + 1, broken + 1) if value is None else (end, broken)


def _literal(source: str) -> object:
    """Return a JSON value, which small models also write as Python does, or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(source, strict=False)
    return None if isinstance(value := parsed(source), str) else value


def from_value(value: Any) -> Answer:
    """Read a list of quotes, or an object with a label and quotes, which may be wrapped."""
    inner = list(value.values()) if isinstance(value, Mapping) else value
    if isinstance(inner, list) and len(inner) == 1 and isinstance(inner[0], Mapping):
        whole = from_value(inner[0])
        if whole.label is not None and whole.quotes is not None:
            return whole
    if not isinstance(value, Mapping):
        return _listed(value)
    fields = {str(name).strip().lower(): each for name, each in value.items()}
    label = next((fields[name] for name in _LABEL_FIELDS if name in fields), None)
    found = [
        replace(answer, may_be_prose=name in _MAY_HOLD_PROSE and isinstance(fields[name], str))
        for name in _QUOTE_FIELDS
        if name in fields and (answer := _listed(fields[name])).quotes is not None
    ]
    answer = min(found, key=lambda each: each.may_be_prose, default=Answer())
    return replace(answer, label=None if isinstance(label, list | dict) else label)


def _listed(value: Any) -> Answer:
    """Read quotes that are strings, or objects with a string and perhaps its place."""
    found: list[tuple[Any, Any, float]] = []
    for item in value if isinstance(value, list) else [value]:
        fields = {}
        if isinstance(item, dict):
            interval = item.get("char_interval")  # as langextract has it
            fields = by_role(item | interval if isinstance(interval, dict) else item)
            item = first_role(fields, QUOTED_TEXT, item.get("extraction_text"))
        start, score = number(fields.get("start")), number(first_role(fields, SPAN_SCORES, None))
        quotes = item if isinstance(item, list) else [item]
        found += [(quote, start, 1 if score is None else score) for quote in quotes]
    if not all(isinstance(quote, str) for quote, _, _ in found):
        return Answer()
    found = [each for each in found if each[0].strip()]
    return Answer(quotes=[each[0] for each in found], details=[each[1:] for each in found])


def reads(key: str) -> bool:
    """Tell whether a field of an object with a quote is read."""
    return role_of(key) in (*QUOTED_TEXT, *SPAN_SCORES, "start", "end") or key in (
        *_LABEL_FIELDS,
        "extraction_text",
        "char_interval",
    )


def from_cell(text: str, document: Document) -> Answer:
    """Read a model's whole answer, or one quote, or several with bars or semicolons between."""
    answer = parse(text)
    if answer.quotes is not None or text.lstrip().startswith(("[", "{", "`")):
        return answer
    return Answer(quotes=PhraseFinder(document.text).split(text), may_be_prose=True, text=text)


def predict(
    document: Document, answers: Sequence[Answer], classes: Classes, findings: Findings
) -> Prediction:
    """Score each word by the share of readable answers that quote it, and each class by its votes.

    Without a readable answer there are no scores, and without a vote there is no class.
    """
    quoting = _Quoting(document, findings)
    marks = [each for each in map(quoting.marks, answers) if each is not None]
    scores = (np.asarray(np.mean(own, axis=0), np.float32) for own in zip(*marks, strict=True))
    labels = [label for each in answers if (label := classes.find(each.label)) is not None]
    shares = tuple(labels.count(label) / max(len(labels), 1) for label in range(len(classes)))
    remarks = list(dict.fromkeys(quoting.remarks))
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = [f"{len(remarks) - _MOST_REMARKS:,} more remarks are left out."]
    whole = Prediction(id=document.id, probabilities=shares if labels else None)
    segments = [Prediction(id=document.id, scores=each) for each in scores]
    return replace(whole.with_segments(segments or [whole]), remarks=tuple(remarks))


class _Quoting:
    """Finds answers' quotes in one document, and notes what the reader should be told."""

    def __init__(self, document: Document, findings: Findings) -> None:
        self._segments, self._note = document.segments, partial(findings.add, id=document.id)
        self._finders = [PhraseFinder(each.text, each.word_starts) for each in self._segments]
        self.remarks: list[str] = []

    def marks(self, answer: Answer) -> list[Scores] | None:
        """Return each segment's scores, by default 1 where quoted, or None if it is unreadable."""
        self._note("answers")
        quotes = list(zip(answer.quotes or (), answer.details or repeat((None, 1.0)), strict=False))
        pieces = [self._pieces(quote, start) for quote, (start, _) in quotes]
        if answer.quotes is None or (answer.may_be_prose and quotes and not any(pieces)):
            kind, remark = _why_unread(answer)
            self._note(kind)
            self.remarks.append(remark)
            return None
        taken: dict[_Place, float] = {}
        for (quote, (start, score)), own in zip(quotes, pieces, strict=True):
            taken |= dict.fromkeys(self._chosen(quote, own, taken, start is not None), score)
        marks = [np.zeros(len(each), np.float32) for each in self._segments]
        for (segment, start, end), score in sorted(taken.items(), key=lambda each: abs(each[1])):
            words = self._segments[segment].words_of(Span(start=start, end=end, annotator=""))
            marks[segment][words] = score
        return marks

    def _chosen(
        self, quote: str, pieces: list[_Piece], taken: Container[_Place], is_placed: bool
    ) -> Iterator[_Place]:
        """Yield the given place, or else the first that is free and follows the piece before."""
        is_ambiguous = not is_placed and any(len(places) > 1 for places, _ in pieces)
        self._note("quotes")
        self._note("quotes_not_found", count=not pieces, text=quote)
        self._note("quotes_approximate", count=any(each for _, each in pieces), text=quote)
        self._note("quotes_ambiguous", count=is_ambiguous)
        if not pieces:
            self.remarks.append(f"Quoted, but not in the text: {_shown(quote)}")
        before = None
        for places, is_respelled in pieces:
            later = [each for each in places if before is None or each > before] or places
            free = (each for each in later if is_placed or each not in taken)
            yield (before := next(free, later[0]))
            if is_respelled:
                own = self._segments[before[0]].text[before[1] : before[2]]
                self.remarks.append(f"Misquoted: {_shown(quote)} was taken for {_shown(own)}")

    def _pieces(self, quote: str, start: int | None) -> list[_Piece]:
        """Find the quote, or else each piece between its ellipses, or else nothing."""
        if places := self._literal(quote, start):
            return [(places, False)]
        found: list[_Piece] = []
        for piece in filter(lambda each: each.strip(_AROUND_A_QUOTE), _ELLIPSIS.split(quote)):
            places = [] if piece == quote else self._literal(piece, None if found else start)
            respelled = partial(PhraseFinder.respelled, phrase=piece, near=start)
            found.append((places or self._everywhere(respelled), not places))
        return found if all(places for places, _ in found) else []

    def _literal(self, quote: str, start: int | None) -> list[_Place]:
        for phrase in dict.fromkeys((quote, quote.strip(_AROUND_A_QUOTE))):
            if places := self._everywhere(partial(PhraseFinder.places, phrase=phrase, near=start)):
                return places
        return []

    def _everywhere(self, find: Callable[[PhraseFinder], list[Place]]) -> list[_Place]:
        return [(n, *place) for n, finder in enumerate(self._finders) for place in find(finder)]


def _why_unread(answer: Answer) -> tuple[str, str]:
    """Return the kind of finding, and the remark for its document."""
    if answer.failure:
        return "answers_failed", f"No answer came ({answer.failure})."
    if answer.cut_off:
        return "answers_cut_off", f"The answer was cut off: {_shown(answer.text)}"
    if not answer.text.strip():
        return "answers_unreadable", "The answer is missing."
    return "answers_unreadable", f"No quotes could be read: {_shown(answer.text)}"
