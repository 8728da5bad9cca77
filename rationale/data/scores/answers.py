"""Read a language model's answers, and turn their labels and quotes into a prediction."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import takewhile
from typing import Any

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.scores.quotes import Finder, Place

QUOTE_FIELDS = ("quotes", "rationales", "rationale", "evidence", "phrases", "quote", "highlights")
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
_QUOTES_LINE = re.compile(rf"^[ *#-]{{0,9}}({'|'.join(QUOTE_FIELDS)})\**:\**", re.I | re.M)
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])[ \t]+")
_QUOTED = re.compile(r'["“]([^"“”\n]+)["”]')
_WITH_A_REASON = re.compile(rf"^{_QUOTED.pattern} *[-–—:(].*")
_AROUND_A_LABEL = " \t\r*_`\"',."
_OPENING = re.compile(r"""\{\s*["']|\[\s*["'{\]]""")
_STRING_OR_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\[\]{}]""", re.DOTALL)
_FIELD = re.compile(rf"""["'](?:{"|".join((*_LABEL_FIELDS, *QUOTE_FIELDS))})["']\s*:""", re.I)
_MOST_BROKEN_VALUES = 20
_LONGEST_LITERAL = 20_000  # characters that Python's own parser is given
_SHOWN = 300  # characters of a quote or an answer in a remark
_MOST_REMARKS = 20


@dataclass(frozen=True, kw_only=True)
class Answer:
    label: object = None  # as the model wrote it
    quotes: Sequence[str] | None = None  # None if the answer could not be read
    may_be_prose: bool = False  # they are quotes only if one of them is in the text
    text: str = ""  # the answer as it came
    failure: str = ""  # why no answer came
    cut_off: bool = False  # the server stopped it at the limit of tokens


class _Shape(IntEnum):
    """How surely a piece of a reply is its answer. Among equals the last one is, not a draft."""

    LIST = 0
    QUOTES = 1
    LABEL_AND_QUOTES = 2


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
    return replace(final, label=label if final.label is None else final.label, text=text)


def _under_headings(body: str) -> Iterator[tuple[int, Answer]]:
    """Yield the place of each heading such as `Quotes:`, and the list under it."""
    for heading in _QUOTES_LINE.finditer(body):
        rest = body[heading.end() :].strip()
        lines = [line for line in rest.splitlines() if line.strip()]
        bullets = [_BULLET.sub("", line) for line in takewhile(_BULLET.match, lines)]
        quoted = _QUOTED.findall("\n".join(takewhile(_holds_only_quotes, lines)))
        may_be_prose = heading[1].lower() in _MAY_HOLD_PROSE and not quoted
        if not may_be_prose and not _OPENING.match(rest):
            quoted = quoted or _QUOTED.findall(rest.partition("\n\n")[0])
        quotes = [_WITH_A_REASON.sub(r"\1", each) for each in bullets] or quoted
        if quotes or not lines or lines[0].lower().rstrip(". ") == "none":
            yield heading.start(), Answer(quotes=quotes, may_be_prose=may_be_prose)


def _holds_only_quotes(line: str) -> bool:
    return not re.search(r"\w", _QUOTED.sub("", line))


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
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(source[:_LONGEST_LITERAL])
    return None


def from_value(value: Any) -> Answer:
    """Read a list of quotes, or an object with a label and quotes."""
    if not isinstance(value, Mapping):
        if isinstance(value, list) and len(value) == 1 and isinstance(value[0], Mapping):
            whole = from_value(value[0])
            if whole.label is not None and whole.quotes is not None:
                return whole
        return Answer(quotes=_quotes(value))
    fields = {str(name).strip().lower(): each for name, each in value.items()}
    label = next((fields[name] for name in _LABEL_FIELDS if name in fields), None)
    answer = Answer(label=None if isinstance(label, list | dict) else label)
    found = [
        replace(
            answer,
            quotes=quotes,
            may_be_prose=name in _MAY_HOLD_PROSE and isinstance(fields[name], str),
        )
        for name in QUOTE_FIELDS
        if (quotes := _quotes(fields.get(name))) is not None
    ]
    return min(found, key=lambda each: each.may_be_prose, default=answer)


def _quotes(value: Any) -> list[str] | None:
    quotes: list[Any] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Mapping):
            names = [name for name in (*QUOTE_FIELDS, "text", "phrase", "word") if name in item]
            inner = item[names[0]] if names else None
            quotes += inner if isinstance(inner, list) else [inner]
        else:
            quotes.append(item)
    if not all(isinstance(quote, str) for quote in quotes):
        return None
    return [quote for quote in quotes if quote.strip()]


def predict(
    document: Document, answers: Sequence[Answer], classes: Classes, findings: Findings
) -> Prediction:
    """Score each word by the share of readable answers that quote it, and each class by its votes.

    Without a readable answer there are no scores, and without a vote there is no class.
    """
    parts = [document] if document.query_part is None else [document, document.query_part]
    votes = [np.zeros(len(part), np.float32) for part in parts]
    finder, remarks, readable = Finder(document), [], 0
    for answer in answers:
        findings.add("answers", document.id)
        quotes = answer.quotes
        if quotes is None or (answer.may_be_prose and quotes and not any(map(finder.find, quotes))):
            kind, remark = _why_unread(answer)
            findings.add(kind, document.id)
            remarks.append(remark)
            continue
        readable += 1
        marks = [np.zeros(len(part), bool) for part in parts]
        for place in _places(quotes, parts, finder, findings, remarks):
            marks[place.part][place.start : place.stop] = True
        votes = [each + marked for each, marked in zip(votes, marks, strict=True)]
    labels = [label for each in answers if (label := classes.find(each.label)) is not None]
    shares = tuple(labels.count(label) / max(len(labels), 1) for label in range(len(classes)))
    remarks = list(dict.fromkeys(remarks))
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = [f"{len(remarks) - _MOST_REMARKS:,} more remarks are left out."]
    scores = [np.asarray(each / readable, np.float32) if readable else None for each in votes]
    return Prediction(
        id=document.id,
        probabilities=shares if labels else None,
        scores=scores[0],
        query_scores=scores[1] if len(parts) > 1 else None,
        remarks=tuple(remarks),
    )


def _places(
    quotes: Sequence[str],
    parts: Sequence[Document],
    finder: Finder,
    findings: Findings,
    remarks: list[str],
) -> set[Place]:
    """Return the words that one answer quotes. A repeated quote takes its next occurrence."""
    id, taken = parts[0].id, set[Place]()
    for quote in quotes:
        matches = finder.find(quote)
        findings.add("quotes", id)
        findings.add("quotes_not_found", id, not matches, quote)
        findings.add("quotes_approximate", id, any(each.approximate for each in matches), quote)
        findings.add("quotes_ambiguous", id, any(len(each.places) > 1 for each in matches))
        if not matches:
            remarks.append(f"Quoted, but not in the text: {_shown(quote)}")
        for match in matches:
            place = next((each for each in match.places if each not in taken), match.places[0])
            taken.add(place)
            if match.approximate:
                part = parts[place.part]
                own = part.text[part.word_starts[place.start] : part.word_ends[place.stop - 1]]
                remarks.append(f"Misquoted: {_shown(quote)} was taken for {_shown(own)}")
    return taken


def _why_unread(answer: Answer) -> tuple[str, str]:
    """Return the kind of finding, and the remark for its document."""
    if answer.failure:
        return "answers_failed", f"No answer came ({answer.failure})."
    if answer.cut_off:
        return "answers_cut_off", f"The answer was cut off: {_shown(answer.text)}"
    if not answer.text.strip():
        return "answers_unreadable", "The answer is missing."
    return "answers_unreadable", f"No quotes could be read: {_shown(answer.text)}"


def _shown(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return f"“{text[:_SHOWN]}{'…' * (len(text) > _SHOWN)}”"
