"""Give each column of a table its role."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rationale.data.importers.choices import EACH_ROW, NO_COLUMN, listed
from rationale.data.importers.columns import evidence, labels, names, texts
from rationale.data.importers.columns.evidence import Fits
from rationale.data.importers.columns.sample import Fields, Sample, TextKind
from rationale.data.importers.evidence import cells
from rationale.data.importers.evidence.weighing import COPY
from rationale.data.importers.record import Reading

_ENDS = ({"start", "end"}, {"begin", "end"}, {"from", "to"}, {"start", "stop"})


@dataclass(frozen=True)
class Side:
    """The text, or the query, with its evidence."""

    column: str
    kind: TextKind
    evidence: Fits  # by column; the text's own column if the evidence is marked in it
    annotators: Mapping[str, str]  # by column, if there is one for each annotator


@dataclass(frozen=True, kw_only=True)
class Layout:
    text: Side
    query: Side | None
    labels: Sequence[str]
    id: str | None
    annotator: str | None
    split: str | None
    ends: tuple[str, str] | None  # the columns of a start and an end, if each row is one span
    used: Collection[str]


def span_column(ends: tuple[str, str]) -> str:
    return " to ".join(ends)


def with_span(row: Fields, ends: tuple[str, str]) -> dict[str, Any]:
    """Return the row with one more column, which holds its start and end as a span."""
    start, end = (row.get(column) for column in ends)
    spans = [] if cells.is_empty(start) or cells.is_empty(end) else [{"start": start, "end": end}]
    return {**row, span_column(ends): spans}


def _find_ends(columns: Sequence[str]) -> tuple[str, str] | None:
    starts = [c for c in columns if {"start", "begin", "from"}.intersection(names.parts(c))]
    for start in starts:
        for end in columns:
            if set(names.parts(start)) ^ set(names.parts(end)) in _ENDS:
                return start, end
    return None


def find(
    rows: Sequence[Fields], name: str, reading: Reading, answers: Collection[str] = ()
) -> Layout:
    """Return each column's role: the user's choice, or else what content and name agree on.

    `answers` are the columns known to be filled in by the annotators. What was found is put into
    `reading` at each step, so that the app can show it beside a refusal.
    """
    sample, found = Sample(rows, name, reading.choices), reading.found
    if ends := _find_ends(sample.columns):
        sample = Sample([with_span(row, ends) for row in rows], name, reading.choices)
        sample.made.add(span_column(ends))
    reading.columns = sample.columns
    plain_roles = _plain_roles(sample)
    found |= {f"{role}_column": plain_roles[role] for role in ("id", "annotator")}
    choices = ("text", "query", "label", "evidence", "query_evidence")
    taken = {c for role in choices for c in sample.chosen(f"{role}_column", several=True) or ()}
    taken |= set(filter(None, plain_roles.values()))

    def free() -> list[str]:
        return [column for column in sample.columns if column not in taken]

    chosen = sample.chosen("text_column")
    prose = texts.own_texts(sample, [*(chosen or ()), *free()])
    text = chosen[0] if chosen else texts.choose_text(sample, free(), prose)
    reading.text_is_named = bool(chosen) or names.rank(text, "text") is not None
    taken.add(text)
    if (chosen := sample.chosen("query_column")) is None:
        chosen = list(filter(None, [texts.choose_query(sample, free(), prose, text)]))
    query = chosen[0] if chosen else None
    if query == text:
        raise sample.unsure(
            f"{text} cannot be both text and query. Name another", "query_column", []
        )
    taken.update(chosen)
    found |= {"text_column": text, "query_column": query}

    of_query = evidence.divide(sample, free(), text, query) if query else []
    of_text = [column for column in free() if column not in of_query]
    sides = [_side(sample, of_text, text, "evidence_column", reading)]
    sides += [_side(sample, of_query, query, "query_evidence_column", reading)] if query else []
    taken.update(column for side in sides for column in side.evidence)
    found["evidence_form"] = next((fit.form for s in sides for fit in s.evidence.values()), None)

    passed_over = evidence.candidates(sample, free(), text)
    others = [column for column in free() if column not in passed_over]
    label_columns = labels.choose(sample, others, bool(sides[0].evidence), answers)
    found["label_column"] = ",".join(label_columns) or None
    taken.update(label_columns)
    unread = [
        column for column in prose if column in free() and _may_be_query(sample, column, text)
    ]
    if unread and query is None and reading.choices.query_column is None:
        cause = f"{listed(unread)} holds text too. Name it if models should read it as the query"
        raise sample.unsure(f'{cause}, or give "{NO_COLUMN}"', "query_column", [*unread, NO_COLUMN])
    is_one_span = ends is not None and span_column(ends) in sides[0].evidence
    return Layout(
        text=sides[0],
        query=sides[1] if query else None,
        labels=label_columns,
        ends=ends if is_one_span else None,
        used=taken.union(ends if ends and is_one_span else ()),
        **plain_roles,
    )


def _may_be_query(sample: Sample, column: str, text: str) -> bool:
    roles = ("detail", "remark", "label", "evidence", "machine", "person")
    if any(names.hints_at(column, role) for role in roles):  # such as a model's answer
        return False
    varies = len(set(map(str, sample.filled(column)))) > 1
    return varies and sample.fit(column, text).form != COPY


def _plain_roles(sample: Sample) -> dict[str, Any]:
    """Return the columns of the id, the annotator and the split, which only a name can tell."""
    named = {
        names.plain(each)
        for choice, given in vars(sample.choices).items()
        if choice.endswith("_column") and given
        for each in given.split(",")
    }
    free = [c for c in sample.columns if names.plain(c) not in named]
    free = [c for c in free if not any(isinstance(cell, list | dict) for cell in sample.filled(c))]
    roles = {role: sample.by_name(role, free) for role in ("id", "annotator", "split")}
    people = [c for c in free if names.names_an_annotator(c) and not sample.is_prose(c)]
    if roles["annotator"] is None and len(people) == 1:
        roles["annotator"] = people[0]
    for role in ("id", "annotator"):
        if getattr(sample.choices, f"{role}_column") == EACH_ROW:
            roles[role] = None
        elif (chosen := sample.chosen(f"{role}_column")) is not None:
            roles[role] = chosen[0] if chosen else None
    return roles


def _side(sample: Sample, free: Sequence[str], text: str, choice: str, reading: Reading) -> Side:
    fits = evidence.choose(sample, free, text, choice, reading)
    reading.found[choice] = ",".join(fits) or None
    annotators = {}
    if len(fits) > 1:
        own = names.differences(list(fits)) or list(fits)
        annotators = {
            column: f"annotator {name or 1}" if len(name) < 2 or name.isdecimal() else name
            for column, name in zip(fits, own, strict=True)
        }
    return Side(text, sample.text_kind(text), fits, annotators)
