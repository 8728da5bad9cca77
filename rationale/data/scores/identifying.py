"""Find the document that a row belongs to: by its id, its text or tokens, or its position."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import Any

from rationale.data.dataset import Split
from rationale.data.importers.record import BadRecordError, scalar, shorten
from rationale.data.scores import aligning, word_scores
from rationale.data.scores.explainers import NAMES

_OPENING = 60  # bytes that tell a text apart when a model read only its beginning
_ID_LIKE = re.compile(r"(.*_)?(id|key|uuid|guid)")


class Identifier:
    def __init__(self, split: Split, rows: Sequence[Mapping[str, Any]]) -> None:
        self._split, self._rows = split, len(rows)
        self._id_field = next((name for name in rows[0] if self._holds_ids(name, rows)), "id")

    def _holds_ids(self, name: str, rows: Sequence[Mapping[str, Any]]) -> bool:
        """Tell whether rows without an `id` each name another of the documents in this field."""
        if "id" in rows[0] or name in (*NAMES, "label", "class"):
            return False
        values = {str(row.get(name)) for row in rows}
        if not _ID_LIKE.fullmatch(name) and all(map(str.isdecimal, values)):
            return False  # numbers that merely lie in range prove nothing
        return len(values) == len(rows) and values <= self._split.positions.keys()

    def is_named(self, row: Mapping[str, Any]) -> bool:
        """Tell whether the row has an id or words, so that more than its position places it."""
        has_id = row.get(self._id_field) is not None
        return has_id or bool(row.get("text") or word_scores.tokens_of(row))

    @cached_property
    def _ids(self) -> dict[bytes, list[str]]:
        """The ids of the documents that spell each text, or begin with it."""
        ids = defaultdict(list)
        for document in self._split:
            text, query = aligning.spelling(document.text), aligning.spelling(document.query or "")
            wholes = {text, query + text, text + query}
            for key in wholes | {whole[:_OPENING] for whole in wholes}:
                ids[key].append(document.id)
        return ids

    def by_content(self, row: Mapping[str, Any]) -> list[str]:
        """Return the ids of the documents that have the row's text, or that its tokens spell."""
        text, tokens = row.get("text"), word_scores.tokens_of(row)
        keys = [aligning.spelling(text)] if isinstance(text, str) else []
        keys += aligning.spellings(tokens) if tokens else []
        keys += [key[:_OPENING] for key in keys]
        return next((self._ids[key] for key in keys if key in self._ids), [])

    def find(self, row: Mapping[str, Any], position: int, taken: Container[str]) -> str:
        """Return the id of the row's document, which must not be taken."""
        id, ids = scalar(row.get(self._id_field)), self._split.ids
        in_order = ids[position] if self._rows == len(ids) else None
        if id is not None and id not in self._split.positions:
            raise BadRecordError(f"the split has no document {shorten(id)}. Its first is {ids[0]}.")
        if not self.is_named(row) and (keys := list(filter(_ID_LIKE.fullmatch, row))):
            raise BadRecordError(
                f"its {keys[0]}, {shorten(row[keys[0]])}, is no id of the split, whose first is "
                f"{ids[0]}. Give each row the id of its document."
            )
        alike = self.by_content(row)
        if id is None:
            free = [each for each in alike if each not in taken] or alike
            id = in_order if in_order in free or not free else free[0]
            text = row.get("text")
            if not alike and isinstance(text, str) and not word_scores.tokens_of(row):
                raise BadRecordError(f"the split has no document with the text {shorten(text)}.")
        if id is None:
            raise BadRecordError(
                f"it has no id, and no text of the split. There are {self._rows} rows for "
                f"{len(ids)} documents, so their order does not tell either. Give each an id."
            )
        if alike and id not in alike and not row.get("unordered"):
            raise BadRecordError(f"its words are those of {alike[0]}, not of {id}. Check the ids.")
        if id in taken:
            raise BadRecordError(f"duplicate id {id}. Give each document once.")
        return id
