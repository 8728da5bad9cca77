"""Read a language model's answers, and turn their labels and quotes into a prediction."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.scores.quotes import Finder, Place

QUOTE_FIELDS = ("quotes", "rationales", "rationale", "evidence", "phrases", "quote", "highlights")
_LABEL_FIELDS = ("label", "class", "classification", "prediction", "sentiment", "answer")
_THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
_LABEL_LINE = re.compile(rf"^\W{{0,9}}(?:{'|'.join(_LABEL_FIELDS)})\W{{0,3}}:(.*)", re.I | re.M)
_QUOTES_LINE = re.compile(rf"^[ *#-]{{0,9}}(?:{'|'.join(QUOTE_FIELDS)})\**:\**", re.I | re.M)
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])[ \t]+(.+)", re.MULTILINE)
_QUOTED = re.compile(r'["“]([^"“”\n]+)["”]')
_MOST_BRACKETS_TRIED = 20
_LONGEST_LITERAL = 20_000  # characters that Python's own parser is given
_SHOWN = 300  # characters of a quote or an answer in a remark
_MOST_REMARKS = 20


@dataclass(frozen=True, kw_only=True)
class Answer:
    label: object = None  # as the model wrote it
    quotes: Sequence[str] | None = None  # None if the answer could not be read
    text: str = ""  # the answer as it came
    failure: str = ""  # why no answer came
    cut_off: bool = False  # the server stopped it at the limit of tokens


def parse(text: str) -> Answer:
    """Read JSON anywhere in an answer, or else lines such as `Label:` and `Quotes:`.

    Prose is not searched for quotation marks, and JSON that is cut off is not mended: either
    would guess at what the model meant.
    """
    body = _THINKING.sub("", text).strip()
    line = _LABEL_LINE.search(body)
    label = (line[1] if line else body[:100]).strip(" \t\r*_`\"',.")
    for value in _values(body):
        if (answer := from_value(value)).quotes is not None:
            return replace(answer, label=label if answer.label is None else answer.label, text=text)
        label = label if answer.label is None else str(answer.label)
    quotes = None
    if heading := _QUOTES_LINE.search(body):
        listed = body[heading.end() :].strip().partition("\n\n")[0]
        found = _BULLET.findall(listed) or _QUOTED.findall(listed)
        quotes = found if found or listed.lower().rstrip(".") in ("", "none") else None
    return Answer(label=label, quotes=quotes, text=text)


def _values(text: str) -> Iterator[object]:
    """Yield the outermost JSON values in a text. Small models also write them as Python does."""
    decoder, brackets, at = json.JSONDecoder(strict=False), re.compile(r"[\[{]"), 0
    for _ in range(_MOST_BRACKETS_TRIED):
        if not (opening := brackets.search(text, at)):
            return
        try:
            value, at = decoder.raw_decode(text, opening.start())
            yield value
        except (ValueError, RecursionError) as error:
            end = text.rfind("]" if opening[0] == "[" else "}") + 1
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                yield ast.literal_eval(text[opening.start() : end][:_LONGEST_LITERAL])
            if re.match(r"""\s*["'{\[]""", text[opening.end() :]):
                return  # what follows is part of a broken answer, and not one of its own
            at = max(getattr(error, "pos", 0), opening.end())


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
    listed = (_quotes(fields[name]) for name in QUOTE_FIELDS if name in fields)
    return Answer(
        label=None if isinstance(label, list | dict) else label,
        quotes=next((quotes for quotes in listed if quotes is not None), None),
    )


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
    """Score each word by the share of answers that quote it, and each class by its votes."""
    parts = [document] if document.query_part is None else [document, document.query_part]
    votes = [np.zeros(len(part), np.float32) for part in parts]
    finder, remarks = Finder(document), []
    for answer in answers:
        findings.add("answers", document.id)
        findings.add("answers_cut_off", document.id, answer.cut_off)
        if answer.quotes is None:
            findings.add("answers_failed" if answer.failure else "answers_unreadable", document.id)
            remarks.append(_why_empty(answer))
        marks = [np.zeros(len(part), bool) for part in parts]
        for place in _places(answer.quotes or (), parts, finder, findings, remarks):
            marks[place.part][place.start : place.stop] = True
        votes = [each + marked for each, marked in zip(votes, marks, strict=True)]
    labels = [label for each in answers if (label := classes.find(each.label)) is not None]
    shares = tuple(labels.count(label) / max(len(labels), 1) for label in range(len(classes)))
    remarks = list(dict.fromkeys(remarks))
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = [f"{len(remarks) - _MOST_REMARKS:,} more remarks are left out."]
    scores = [np.asarray(each / len(answers), np.float32) for each in votes]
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


def _why_empty(answer: Answer) -> str:
    if answer.failure:
        return f"No answer came ({answer.failure}), which counts as an empty rationale."
    if not answer.text.strip():
        return "The answer is missing, which counts as an empty rationale."
    return f"No quotes could be read, which counts as an empty rationale: {_shown(answer.text)}"


def _shown(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return f"“{text[:_SHOWN]}{'…' * (len(text) > _SHOWN)}”"
