"""Read texts that are in no dataset: a table, a text a line, or a Python object."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rationale.data.importers import names
from rationale.data.tables import cells, paths
from rationale.data.tables.files import File
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError
from rationale.data.tables.reading import Table, of_object
from rationale.errors import RationaleError
from rationale.options import option

_OR_ELSE = {"text": ", or give a .txt file of lines", "query": "", "id": f", or {NO_FIELD}"}

Texts = dict[str, list[str]]  # by id: the text, and then any query


@dataclass(frozen=True, kw_only=True)
class TextColumns:
    text_column: str | None = option(None, "The column of the texts.")
    query_column: str | None = option(None, "The column of the queries, if the run reads one.")
    id_column: str | None = option(None, f"The column of the ids, or {NO_FIELD} to number them.")
    encoding: str | None = option(None, "Such as utf-8 or cp1252, if the text is read wrongly.")

    def read(self, source: Any, *, has_query: bool) -> Texts:
        """Return a `File`'s texts, or those of a list, data frame, or mapping from ids to texts."""
        found = self._records(source)
        if not (rows := [(at, r if isinstance(r, dict) else {"text": r}) for at, r in found]):
            name = source.name if isinstance(source, File) else "The input"
            raise RationaleError(f"{name} holds no texts. Give a table, or a text a line.")
        text_column = _column(rows, "text", self.text_column)
        query_column = has_query and _column(rows, "query", self.query_column)
        id_column = self.id_column != NO_FIELD and _column(rows, "id", self.id_column)
        texts: Texts = {}
        for number, (place, row) in enumerate(rows, start=1):
            id = _cell(place, row, id_column).strip() if id_column else str(number)
            if not id or id in texts:
                cause = f"the id {cells.shorten(id)} stands twice" if id else "the id is empty"
                message = f"{place}: {cause}. Name another column of ids, or {NO_FIELD}."
                raise RationaleError(message, "id_column", [NO_FIELD, *row])
            given = [_cell(place, row, column) for column in (text_column, query_column) if column]
            if given[0].strip() and not given[-1].strip():
                raise RationaleError(f"{place}: the query is empty, and the run needs one.")
            texts[id] = given
        return texts

    def _records(self, source: Any) -> list[tuple[str, Any]]:
        if not isinstance(source, File):
            if isinstance(source, Mapping):
                source = [{"id": id, "text": text} for id, text in source.items()]
            elif isinstance(source, Iterable) and not hasattr(source, "shape"):
                source = [source] if isinstance(source, str) else list(source)
            elif getattr(source, "ndim", None) == 1:  # an array, or a data frame's column
                source = source.to_frame("text") if hasattr(source, "index") else list(source)
            return list(of_object(source, "The texts")())
        table = Table(source, self.encoding, self._is_heading)
        if table.head and not table.is_json and source.suffix not in (".csv", ".tsv"):
            header = table.head[0].split("\t")  # Excel saves a table with tabs as .txt
            if len(header) == 1 or not any(map(self._is_heading, header)):
                lines = enumerate(table.text(), start=1)
                return [
                    (f"{source.name}, line {n}", {"id": n, "text": line.rstrip("\r\n")})
                    for n, line in lines
                    if line.strip()
                ]
        return list(table.records())

    def _is_heading(self, cell: str) -> bool:
        is_usual = " " not in cell.strip() and names.rank(cell, "text") is not None
        return is_usual or cell.strip() == self.text_column


def _column(rows: Sequence[cells.Row], role: str, given: str | None) -> str | None:
    """Return the column that was named, or the only one whose name proves its role, or ask."""
    columns = list(dict.fromkeys(name for _, row in rows for name in row))
    if given and any(paths.search(given, row) is not None for _, row in rows):
        return given
    usual = [each for each in columns if names.rank(each, role) is not None]
    if role == "id":
        usual = usual or [each for each in columns if names.parts(each)[-1:] == ("id",)]
        if not usual and not given:
            return None
    else:
        usual = [each for each in usual if any(_is_prose(row.get(each)) for _, row in rows)]
    usual = [each for each in usual if names.plain(each) == role] or usual
    if len(usual) == 1 and not given:
        return usual[0]
    place, first = rows[0]
    cause = f"there is no column {given}" if given else f"nothing shows which column is the {role}"
    offered = dict.fromkeys([*usual, *columns, *([NO_FIELD] if role == "id" else [])])
    message = f"{place}: {cause}. Name the column{_OR_ELSE[role]}."
    question = ChoiceNeededError(message, f"{role}_column", offered)
    question.examples = {name: cells.shorten(value) for name, value in first.items()}
    raise question


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def _cell(place: str, row: dict[str, Any], column: str) -> str:
    """Return a cell's text exactly as it was given, since offsets count its characters."""
    value = paths.search(column, row)
    if isinstance(value, list | dict):
        raise RationaleError(f"{place}: {column} holds {cells.shorten(value)}. Give plain text.")
    text = value if isinstance(value, str) else cells.scalar(value) or ""
    if cells.SURROGATE.search(text):
        raise RationaleError(f"{place}: {cells.HALF_A_CHARACTER}")
    return text
