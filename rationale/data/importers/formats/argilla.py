"""Argilla's records, nested or flat. Only submitted responses count, and no model's suggestions.

They are turned into a table like Label Studio's JSON-MIN: a row for each annotator, with the
answers between the id and the annotator.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rationale.data.importers.evidence import cells

_OF_ARGILLA = re.compile(r"(.+)[.-](responses|suggestion)([.-].+)?|_server_id|status|vectors?\b.*")

Fields = Mapping[str, Any]


def recognises(row: Fields) -> bool:
    is_nested = isinstance(row.get("fields"), dict) and ("responses" in row or "suggestions" in row)
    return is_nested or any(
        str(name).endswith((".responses", ".suggestion", "-suggestion")) for name in row
    )


def rows(record: Fields) -> Iterator[dict[str, Any]]:
    """Yield a row for each annotator, or one without an annotator if nobody has answered."""
    answers: dict[str, dict[str, Any]] = {}
    for question, response in _responses(record):
        if response.get("status") in (None, "submitted"):
            who = str(response.get("user_id") or "annotator")
            answers.setdefault(who, {})[question] = response.get("value")
    if isinstance(record.get("fields"), dict):
        shared = {"id": record.get("id"), **record["fields"], "meta": record.get("metadata")}
    else:
        asked = {question for question, _ in _responses(record)}
        shared = {
            k: v for k, v in record.items() if k not in asked and not _OF_ARGILLA.fullmatch(k)
        }
    shared["id"] = shared.pop("id", None) or record.get("external_id")
    for who, given in answers.items():
        yield {**shared, **given, "annotator": who}
    if not answers:
        yield {**shared, "annotator": None}


def _responses(record: Fields) -> Iterator[tuple[str, Fields]]:
    if isinstance(record.get("fields"), dict):
        for question, responses in (record.get("responses") or {}).items():
            yield from ((question, each) for each in responses or () if each)
        return
    for name, cell in record.items():
        if f"{name}-suggestion" in record:  # as Argilla 1 wrote them
            yield from ((name, each) for each in cells.parsed(cell) or () if each)
        elif name.endswith(".responses"):
            users, states = (cells.parsed(record.get(f"{name}.{k}")) for k in ("users", "status"))
            for number, value in enumerate(cells.parsed(cell) or ()):
                user = users[number] if users else f"annotator {number + 1}"
                status = states[number] if states else None
                response = {"value": value, "user_id": user, "status": status}
                yield name.removesuffix(".responses"), response
