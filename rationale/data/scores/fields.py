"""Prove which of a file's fields is which, or ask.

A field is taken for its usual name if its content agrees. Under another name it is taken only if
it is the one field that checks out against the dataset's texts.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any

from rationale.data.scores import answers, eraser
from rationale.data.scores.findings import Findings
from rationale.data.scores.identifying import Identifier
from rationale.data.scores.names import (
    OUR_MARKS,
    PEOPLES,
    QUOTED_TEXT,
    SPAN_SCORES,
    first_of,
    name_of,
    role_of,
)
from rationale.data.scores.records import SAMPLE, Paths, Records
from rationale.data.tables.cells import Row, number
from rationale.data.tables.questions import NO_FIELD
from rationale.errors import RationaleError

_MOST_LOST = 0.5  # of the quotes or tokens of a field without a usual name
_EVIDENCE = ("scores", "spans", "quotes", "answer")
_SYSTEMS = re.compile("model|pred|llm|system", re.IGNORECASE)  # in a name; it only orders an offer
_MARKED_UP = re.compile(r"<(\w+)>.+</\1>|\*\*.+\*\*")
_OUR_NAMES = ("scores", "answer")  # as the manual has them, so they have no rivals
_NO_SCORES = re.compile(r"(.*_)?(ids|ranks?)|attention_mask")  # though they are a number a word
_IN_WORDS = {"quotes", "answer"}
_OF_THE_CLASS = ("prediction", "probability", "probabilities")
_OF_THE_DOCUMENT = (
    *("classes", "explained", "confidence", "base_values", "unread"),
    *("class_scores", "query_scores", "query_class_scores", *OUR_MARKS),
)
# What may go with each kind of evidence, as lists of the same length.
_COMPANIONS = {
    "scores": ("offsets", "spans", "start", "end", "position", "explained"),
    "start": ("end",),
    "quotes": ("start",),
}


@dataclass(frozen=True)
class _Candidate:
    """A field whose content has the shape of a system's scores, spans, quotes or answers."""

    path: str
    kind: str
    reading: Paths  # the field, and then those that go with it
    is_named: bool  # the user named it, or it has a usual name for its kind
    is_bare: bool  # it has only spans or whole numbers, which may be masks or ids

    @property
    def is_sure(self) -> bool:
        return self.is_named or not self.is_bare

    @property
    def has_scores(self) -> bool:
        return "scores" in self.reading

    @property
    def unlikeliness(self) -> tuple[bool, ...]:
        is_a_systems = _SYSTEMS.search(self.path) is not None
        return not self.is_sure, not self.has_scores, not is_a_systems, not self.is_named


class FieldProof:
    """Settles the fields of one split's records. `read` reads rows, and counts what it lost."""

    def __init__(
        self,
        records: Records,
        identifier: Identifier,
        read: Callable[[Sequence[Row], Findings], object],
    ) -> None:
        self._records, self._identifier, self._read = records, identifier, read
        self._choices = records.choices
        self._misfits: dict[str, str] = {}  # why each field of numbers could not be read
        self._shared = identifier.fields()  # the fields of every reading

    def rows(self, findings: Findings) -> list[Row]:
        """Return each document's values by role, and note the fields that are left out."""
        readings = self._evidence()
        self._shared |= self._class_fields(readings[0])
        order = readings[0].get("position")
        if order and not role_of(order) and not self._choices.position_field:
            self._records.doubt(f"Does {order} give the order of the words?", position_field=order)
        self._records.ask()
        readings = [reading | self._shared for reading in readings]
        findings.left_out = self._left_out({path for each in readings for path in each.values()})
        if not self._choices.id_field and not readings[0].keys() & {"id", "text", "tokens"}:
            self._identifier.refuse_foreign_ids(findings.left_out)
        return self._records.selected(readings)

    def _candidates(self) -> Iterator[_Candidate]:
        records, chosen = self._records, self._choices.field
        paths = records.within(chosen) if chosen else records.paths
        if not chosen and records.named_for("class_scores"):
            paths = records.named_for("scores")
        for path in paths:
            if kind := self._kind(path):
                is_named = path == chosen or _is_named(path, kind)
                is_bare = kind == "spans" or all(map(_are_whole, records.values(path)))
                if is_named or not records.is_stray(path):
                    yield _Candidate(path, kind, self._reading(path, kind), is_named, is_bare)

    def _evidence(self) -> list[Paths]:
        """Return the fields with the system's words: one reading, or one for each kind of row."""
        records, candidates = self._records, list(self._candidates())
        is_plain = len(candidates) == 1 and candidates[0].is_named
        rivals = candidates if is_plain else self._rivals(candidates)
        if not rivals:  # a classifier's rows, empty rationales, or scores by class alone
            self._doubt_what_is_unread(candidates)
            usual = (*_EVIDENCE, "tokens", "offsets")
            return [{role: path for role in usual for path in records.named_for(role)[:1]}]
        if self._take_turns(rivals):
            return [each.reading for each in rivals]
        best, paths = rivals[0], [each.path for each in rivals]
        whole = best.path.partition("[*]")[0] if best.kind == "start" else best.path
        if len(rivals) > 1:
            records.doubt(f"Which of {', '.join(paths)} is the system's?", field=whole)
        elif not self._choices.field and (
            best.is_bare or self._loss(best.reading, len(records.rows))
        ):
            records.doubt(f"Does {whole} hold the system's scores or quotes?", field=whole)
        return [best.reading]

    def _take_turns(self, rivals: Sequence[_Candidate]) -> bool:
        """Tell whether the fields are named, all numbers or all words, and never in one row."""
        rows = (row for _, row in self._records.rows)
        most_in_a_row = max(sum(row.get(x.path) is not None for x in rivals) for row in rows)
        are_alike = len({each.kind in _IN_WORDS for each in rivals}) == 1
        return most_in_a_row == 1 and are_alike and all(each.is_named for each in rivals)

    def _doubt_what_is_unread(self, candidates: Sequence[_Candidate]) -> None:
        """Ask before a file is read without evidence, if it may have some or has no class."""
        records = self._records
        has_named = any(map(records.named_for, (*_EVIDENCE, "class_scores")))
        if has_named or self._choices.field == NO_FIELD:
            return
        unread = [f"Read as scores, {path} gives: {cause}" for path, cause in self._misfits.items()]
        for each in candidates:
            if any(map(_MARKED_UP.search, records.texts(each.path))):
                unread.append(f"{each.path} has tags, which are not read.")
        doubt = " ".join(["No field has scores or quotes that fit.", *unread[:1]])
        if not self._choices.prediction_field and not any(map(records.named_for, _OF_THE_CLASS)):
            records.doubt(doubt)
        elif unread:
            records.doubt(f"{doubt} Should only the classes be read?", field=NO_FIELD)

    def _rivals(self, candidates: Sequence[_Candidate]) -> list[_Candidate]:
        """Return the fields that may be the system's evidence, the likeliest first."""
        named = [each for each in candidates if each.is_named]
        fitting = [each for each in candidates if self._fits(each)]
        if ours := [each for each in named if each in fitting and each.path in _OUR_NAMES]:
            return ours
        # Numbers with a usual name that do not fit are not passed over. Prose may be.
        misfits = [each for each in named if each not in fitting and each.kind not in _IN_WORDS]
        has_named = any(each.is_named for each in fitting)
        if misfits and not has_named:
            return misfits[:1]
        sure = [each for each in fitting if each.is_sure]
        companions = {path for each in sure for path in each.reading.values() if path != each.path}
        fitting = [each for each in fitting if each.path not in companions]
        if any(each.is_named and each.has_scores for each in fitting):
            fitting = [each for each in fitting if each.is_named]
        elif sure:
            fitting = [x for x in fitting if x.is_sure or (not has_named and self._may_be_mask(x))]
        return sorted(fitting, key=attrgetter("unlikeliness")) + misfits or named[:1]

    def _fits(self, candidate: _Candidate) -> bool:
        """Tell whether the texts bear out a named field at all, or most of any other."""
        return self._loss(candidate.reading) < (1 if candidate.is_named else _MOST_LOST)

    def _may_be_mask(self, candidate: _Candidate) -> bool:
        """Tell whether numbers repeat within a document, as a 0 or 1 for each word does."""
        values = self._records.values(candidate.path)
        return any(len(set(map(str, each))) < len(each) for each in values)

    def _kind(self, path: str) -> str | None:
        """Return the kind of evidence that a field's content has the shape of, if any."""
        records, role, values = self._records, role_of(path), self._records.values(path)
        is_of_items = records.is_of_items(path)
        roles = (None, "text", *_EVIDENCE, *((*SPAN_SCORES, "start") if is_of_items else ()))
        is_taken = path in (*self._shared.values(), *records.chosen) or PEOPLES.search(path)
        is_other = role not in roles or (role is None and _NO_SCORES.fullmatch(name_of(path)))
        if path != self._choices.field and (is_other or is_taken):
            return None
        item = first_of([first_of(each) for each in values])
        if item is None or self._identifier.holds_texts(path):
            return None
        if isinstance(item, dict) and role == "quotes":
            is_quoted = answers.from_value(values[0]).quotes is not None
            return "eraser" if item.keys() & eraser.KEYS else "quotes" if is_quoted else "spans"
        if role == "start":
            return role if records.named_for("end") else None
        if role == "answer" or (role == "scores" and path in records.gathered):
            return role
        if isinstance(values[0], list) and answers.is_a_reply(first_of(item)):
            return "answer"
        if isinstance(item, str):
            return "quotes"
        are_named_spans = role == "spans" and isinstance(item, list | dict)
        if are_named_spans or (role != "scores" and _is_span(item)):
            return "spans"
        return "scores" if isinstance(values[0], list | dict) else None

    def _reading(self, path: str, kind: str) -> Paths:
        """Return a field of evidence, and then those that go with it: places, order and tokens."""
        records, choices, reading = self._records, self._choices, {kind: path}
        lists = records.as_long_as(path)
        for role in _COMPANIONS.get(kind, ()):
            if own := [each for each in records.named_for(role, near=path) if each in lists]:
                reading["class_of_each" if role == "explained" else role] = own[0]
        if kind not in ("scores", "start"):
            return reading
        if "class" in records.gathered:
            reading.setdefault("class_of_each", "class")
        orders = [] if "start" in reading else list(filter(self._is_another_order, lists))
        order = choices.position_field or reading.get("position") or next(iter(orders), NO_FIELD)
        reading["position"] = order
        if order == NO_FIELD:
            del reading["position"]
        if choices.tokens_field:
            return reading | {"tokens": choices.tokens_field}
        return self._with_tokens(reading, path, lists)

    def _with_tokens(self, reading: Paths, path: str, lists: Sequence[str]) -> Paths:
        """Add the list of words that fits the texts best, if it has a usual name or fits well."""
        records = self._records
        words = [x for x in lists if isinstance(first_of(records.values(x)[0]), str)]
        if "start" in reading:  # the words that the spans quote
            usual = [path for path in words if role_of(path) in QUOTED_TEXT]
        else:
            usual = records.named_for("tokens", near=path)
        tried = [reading | {"tokens": each} for each in dict.fromkeys(usual + words)] or [reading]
        best = min(tried, key=self._loss) if len(tried) > 1 else tried[0]
        return best if usual or not words or self._loss(best) < _MOST_LOST else reading

    def _is_another_order(self, path: str) -> bool:
        """Tell whether a column counts each document's rows, but not in the order they have."""
        own = self._records.values(path)
        if not self._records.is_of_items(path) or role_of(path) or "rank" in name_of(path):
            return False
        if not all(_are_whole(each) and None not in each for each in own):
            return False
        in_order = [sorted(each) for each in own]
        steps = {later - earlier for each in in_order for earlier, later in pairwise(each)}
        return steps == {1} and in_order != own

    def _loss(self, reading: Paths, count: int = SAMPLE) -> float:
        """Return the share of a reading's tokens or quotes that are not in their texts."""
        rows, path, findings = self._records.rows, next(iter(reading.values())), Findings()
        first = next(n for n, (_, row) in enumerate(rows) if row.get(path))
        try:
            self._read(self._records.selected([reading | self._shared], first + count), findings)
        except RationaleError as error:  # a question about the classes says nothing of the words
            if error.option not in ("labels", "shown_class"):
                if "scores" in reading:
                    self._misfits[path] = str(error)
                return math.inf
        return findings.share_lost

    def _class_fields(self, reading: Paths) -> Paths:
        """Return the fields that say something of the whole document, such as its class."""
        records, chosen, found = self._records, self._choices.prediction_field, {}
        roles = [*_OF_THE_DOCUMENT, *(() if chosen else _OF_THE_CLASS)]
        for role in [*roles, "label"] if "quotes" in reading else roles:
            paths = records.named_for(role, near=next(iter(reading.values()), ""))
            if paths := [x for x in paths if records.values(x) and not records.is_of_items(x)]:
                found[role] = paths[0]
        if "confidence" in found and number(records.values(found["confidence"])[0]) is None:
            del found["confidence"]  # such as "high"
        if "class" in records.paths and records.gathered and "class" not in records.gathered:
            found.setdefault("explained" if "scores" in reading else "label", "class")
        if chosen:
            values = records.values(chosen)
            are_labels = isinstance(values[0], str) or _are_whole(values)
            found["prediction" if are_labels else "probability"] = chosen
        return found

    def _left_out(self, used: set[str]) -> list[str]:
        records, found = self._records, []
        in_paths = {key for path in records.chosen for key in re.findall(r"\w+", path)}
        for path in records.paths:
            item = first_of(first_of(records.values(path)))
            if path not in used and item is not None and role_of(path) != "split":
                found.append(path)
            elif isinstance(item, dict) and role_of(path) == "quotes":
                unused = [key for key in item if key not in eraser.KEYS and not answers.reads(key)]
                found += [f"{path}[*].{key}" for key in unused]
        return [path for path in found if path not in in_paths]


def _is_named(path: str, kind: str) -> bool:
    """Tell whether a field has a usual name for the kind of evidence that it has the shape of."""
    role, (outer, is_inner, _) = role_of(path), path.partition("[*]")
    if kind == "start":
        return not is_inner or role_of(outer) == "spans"
    return kind in (role, "eraser") or (kind == "scores" and role in SPAN_SCORES)


def _are_whole(items: Any) -> bool:
    if not isinstance(items, list):
        return False
    return all(each is None or (isinstance(each, int | float) and each % 1 == 0) for each in items)


def _is_span(item: Any) -> bool:
    is_short = isinstance(item, list) and len(item) in (2, 3) and None not in item[:2]
    return is_short and _are_whole(item[:2]) and item[0] < item[1]
