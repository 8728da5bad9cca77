"""Find the document that a row belongs to: by its id, its text or tokens, or its position."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import Any

from rationale.data.dataset import Split
from rationale.data.scores import aligning, word_scores
from rationale.data.scores.names import name_of, role_of
from rationale.data.scores.records import SAMPLE, Paths, Records
from rationale.data.tables.cells import BadRecordError, number, scalar, shorten
from rationale.data.tables.files import split_named
from rationale.data.tables.questions import NO_FIELD
from rationale.errors import RationaleError

_OPENING = 60  # bytes that tell a text apart when a model read only its beginning
_ID_LIKE = re.compile(r"(.*_)?(id|key|uuid|guid|index|idx)")
_MADE_UP_ID = re.compile(r"doc_[0-9a-f]{8}")  # by langextract, for a text that was given none


class Identifier:
    """Places a file's records in a split. `others` are the dataset's other splits."""

    def __init__(self, records: Records, split: Split, others: Mapping[str, Split]) -> None:
        self._records, self._split, self._others = records, split, others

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

    def holds_texts(self, path: str) -> bool:
        """Tell whether most of a field's values are texts of the split."""
        sample = self._records.values(path)[:SAMPLE]
        if role_of(path) not in (None, "id", "text") or path == self._records.choices.field:
            return False
        texts = (aligning.spelling(each) for each in sample if isinstance(each, str))
        return sum(text in self._ids for text in texts) > len(sample) / 2

    def fields(self) -> Paths:
        """Return the fields with the ids and the texts, and gather each document's rows by them."""
        records, chosen = self._records, self._records.choices.id_field
        holders = records.holding([self._split, *self._others.values()])
        proved = list(filter(self._is_meant_as_ids, holders))
        rest = [path for path in records.paths if path not in holders]
        texts = list(filter(self.holds_texts, rest))
        named = [path for path in records.named_for("id") if "." not in path and path not in texts]
        unproved = [x for x in holders if not texts and len(records.values(x)) == len(records.rows)]
        id = chosen or next(iter(proved + named + unproved), NO_FIELD)
        texts = texts or (records.named_for("text") if id == NO_FIELD else [])
        records.gather(next((path for path in (id, *named, *texts) if path != NO_FIELD), None))
        ids = records.texts(id)
        if id in unproved and id not in (chosen, *proved, *named) and ids != list(self._split.ids):
            records.doubt(f"Do the numbers in {id} name the documents?", id_field=id)
        found = {"text": texts[0]} if texts and not records.is_of_items(texts[0]) else {}
        self._refuse_other_splits(ids)
        if not (foreign := [each for each in ids if each not in self._split.positions]):
            return found | {"id": id} if ids else found
        doubt = (
            f"the split has no document {shorten(foreign[0])}. Its first is {self._split.ids[0]}."
        )
        if not found and not records.named_for("tokens"):
            place = records.rows[ids.index(foreign[0])][0]
            raise RationaleError(f"{place}: {doubt}", "id_field", records.paths)
        if not all(map(_MADE_UP_ID.fullmatch, ids)):
            records.doubt(f"{doubt} Should the rows go by their words?", id_field=NO_FIELD)
        return found

    def _is_meant_as_ids(self, path: str) -> bool:
        """Tell whether a field's name or words prove its ids. Numbers in range prove nothing."""
        is_named = role_of(path) == "id" or (name_of(path).endswith("_id") and not role_of(path))
        return is_named or any(number(each) is None for each in self._records.values(path))

    def _refuse_other_splits(self, ids: Sequence[str]) -> None:
        records = self._records
        said = {split_named(x) for path in records.named_for("split") for x in records.texts(path)}
        for name, other in self._others.items():
            count = sum(id in other.positions and id not in self._split.positions for id in ids)
            if count or (name in said and len(other) and all(id in other.positions for id in ids)):
                cause = f"{count:,} of its {len(ids):,} ids are" if count else "it says that it is"
                raise RationaleError(
                    f"{records.rows[0][0]}: {cause} in {name}. Import it for {name}, or for each "
                    "split that it has."
                )

    def refuse_foreign_ids(self, unused: Sequence[str]) -> None:
        """Refuse to take rows in order while a field gives each one a name of its own."""
        records = self._records
        for path in unused:
            own = records.texts(path)
            are_words = all(isinstance(x, str) and " " not in x for x in records.values(path))
            may_name = _ID_LIKE.fullmatch(name_of(path)) or (are_words and not role_of(path))
            are_row_numbers = own == list(map(str, range(len(own))))
            if may_name and len(set(own)) == len(records.rows) > 1 and not are_row_numbers:
                raise RationaleError(
                    f"{records.rows[0][0]}: its {path}, {shorten(own[0])}, is no id of the split, "
                    f"whose first is {self._split.ids[0]}. Give each row its document's id, or "
                    f"{NO_FIELD} as the id field if they are in the split's order.",
                    "id_field",
                )

    def find(self, row: Mapping[str, Any], position: int, taken: Container[str]) -> str:
        """Return the id of the row's document, which must not be taken."""
        id, text, tokens = scalar(row.get("id")), row.get("text"), word_scores.tokens_of(row)
        keys = [aligning.spelling(text)] if isinstance(text, str) else []
        keys += aligning.spellings(tokens) if tokens else []
        keys += [key[:_OPENING] for key in keys]
        alike = next((self._ids[key] for key in keys if key in self._ids), [])
        rows, ids = len(self._records.rows), self._split.ids
        if id is None:
            if text and not alike and not tokens:
                raise BadRecordError(f"the split has no document with the text {shorten(text)}.")
            in_order = ids[position] if rows == len(ids) and "id" not in row else None
            free = [each for each in alike if each not in taken] or alike
            id = in_order if in_order in free or not free else free[0]
        if id is None and "id" in row:
            raise BadRecordError("its id is empty, though other rows have one. Give it one.")
        if id is None:
            raise BadRecordError(
                f"it has no id, and no text of the split. There are {rows} rows for {len(ids)} "
                "documents, so their order does not tell either. Give each an id."
            )
        if alike and id not in alike and not row.get("unordered"):
            raise BadRecordError(f"its words are those of {alike[0]}, not of {id}. Check the ids.")
        if id in taken:
            raise BadRecordError(f"duplicate id {id}. Give each document once.")
        return id
