"""Parse a cell's numbers and spans, without looking at the text."""

import re
from functools import lru_cache
from typing import Any

from rationale.data.importers.names import hints_at, names_a_person, parts
from rationale.data.importers.record import UNNAMED, Fields, GivenSpan
from rationale.data.tables.cells import BadRecordError, number, scalar, shorten, whole_number

MAJORITY = 0.5  # a soft label is evidence if more than this share of the annotators marked it
_RANGE = re.compile(r"[(\[]?\s*+(\d++)\s*+[-–:,]\s*+(\d++)\s*+[)\]]?+[\s;,|]*+")
_START = re.compile(r"(start|begin|from)s?")
_END = re.compile(r"(end|stop|to)s?")
_LAST_WORDS = {  # of the keys of a span
    "start": ("start", "begin", "offset"),
    "length": ("length",),
    "quote": ("text", "quote", "phrase", "span", "snippet", "mention"),
    "label": ("labels", "label", "class", "type", "tag", "category"),
    "share": ("prob", "probability", "p", "agreement", "share", "fraction"),
}


def pairs_of_ends(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return the names that differ as a start and an end do, but not those of times or links."""

    def without(sign: re.Pattern[str]) -> dict[tuple[str, ...], str]:
        having = (key for key in keys if any(map(sign.fullmatch, parts(key))))
        return {tuple(p for p in parts(key) if not sign.fullmatch(p)): key for key in having}

    ends = without(_END)
    return [
        (key, ends[rest])
        for rest, key in without(_START).items()
        if rest in ends and {"time", "date", "year", "page", "id"}.isdisjoint(rest)
    ]


@lru_cache(maxsize=4096)
def roles_of(keys: tuple[str, ...]) -> dict[str, str]:
    """Return which of an object's keys is its start, its end and so on, or {} if it is no span."""
    pairs = pairs_of_ends(keys)
    pairs = [pair for pair in pairs if not hints_at(pair[0], "text")] or pairs  # not "token_start"
    roles = dict(zip(("start", "end"), pairs[0], strict=True)) if pairs else {}
    for role, last_words in _LAST_WORDS.items():
        named = (key for word in last_words for key in keys if parts(key)[-1:] == (word,))
        if key := next(named, None):
            roles.setdefault(role, key)
    if person := next(filter(names_a_person, keys), None):
        roles["annotator"] = person
    has_end = not roles.keys().isdisjoint(("end", "length", "quote"))
    return roles if "start" in roles and has_end and len(pairs) < 2 else {}


def by_role(item: Fields) -> dict[str, Any]:
    """Return a span's values by role, or {} if it is no span. Its ends may be one level down."""
    inner = (each for each in item.values() if isinstance(each, dict))
    if not roles_of(tuple(item)):
        item = next(({**item, **each} for each in inner if roles_of(tuple(each))), item)
    return {role: item[key] for role, key in roles_of(tuple(item)).items()}


def transposed(value: Any) -> Any:
    """Return an object that has a list for each key, as Hugging Face's do, as a list of objects."""
    if isinstance(value, dict) and value and all(isinstance(v, list) for v in value.values()):
        is_known = roles_of(tuple(value)) or "label" in value
        if is_known and len(set(map(len, value.values()))) == 1:
            rows = zip(*value.values(), strict=True)
            return [dict(zip(value, row, strict=True)) for row in rows]
    return value


def items(value: Any) -> list[Any]:
    """Return a list's items, or those of a text such as "0 1 0" or "(1, 3)"."""
    if isinstance(value, str):
        return re.split(r"[\s,;|]+", value.strip("[](){},;| \t\r\n"))
    return value if isinstance(value, list) else [value]


def spans(value: Any) -> tuple[list[GivenSpan], int]:
    """Return a cell's spans, and the number of soft ones that too few annotators marked."""
    value = transposed(value)
    listed = [each for each in items(value) if each is not None]
    if isinstance(value, str) and not _RANGE.sub("", value).strip():
        listed = list(map(list, _RANGE.findall(value)))
    elif not any(isinstance(each, list | dict) or _RANGE.fullmatch(str(each)) for each in listed):
        listed = [list(pair) for pair in zip(listed[::2], listed[1::2], strict=True)]
    given = list(map(_fields, listed))
    counted = [each for each in given if (each.get("share", 1) or 0) > MAJORITY]
    return [span for each in counted for span in _span(each)], len(given) - len(counted)


def _fields(item: Any) -> Fields:
    if isinstance(item, dict) and (fields := by_role(item)):
        return fields
    if isinstance(item, str) and (found := _RANGE.fullmatch(item)):
        item = list(found.groups())
    if not isinstance(item, list) or not 2 <= len(item) <= 4:
        raise BadRecordError(f"{shorten(item)} is not a span, as the others are.")
    third = "share" if isinstance(item[-1], float) else "label"
    order = ("label", "start", "end") if number(item[0]) is None else ("start", "end", third)
    if third == "label" and len(item) > 2 and None not in map(number, item):
        raise BadRecordError(f"{shorten(item)} holds more numbers than a start and an end.")
    return dict(zip(order, item, strict=False))


def _span(fields: Fields) -> list[GivenSpan]:
    """Return a span once for each of its labels."""
    if fields["start"] in (None, "") and fields.get("end") in (None, ""):
        return []
    start, labels = whole_number(fields["start"]), fields.get("label") or [None]
    quote = fields["quote"] if isinstance(fields.get("quote"), str) else None
    length = fields.get("length", len(quote or ""))
    end = whole_number(fields["end"]) if "end" in fields else start + whole_number(length)
    labels = labels if isinstance(labels, list) else [labels]
    return [GivenSpan(start, end, scalar(label) or UNNAMED, quote) for label in labels]
