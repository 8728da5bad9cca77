"""The Parquet files of a run: its scores, and its outcome on each document."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

from rationale.data.dataset import numbers
from rationale.data.document import Document
from rationale.data.prediction import Prediction, Scores
from rationale.data.task import Probabilities, two_classes
from rationale.evaluation.metrics import Outcome
from rationale.workspace.stored import FORMAT, damaged, id_of, newer

_FLOATS = pa.list_(pa.float32())
_ID = pa.field("id", pa.string())
# Two classes are stored as `probability`, that of label 1, and more as `probabilities`.
_PROBABILITY = pa.field("probability", pa.float64())
_PROBABILITIES = pa.field("probabilities", pa.list_(pa.float64()))
_SCORES = [
    _ID,
    _PROBABILITY,
    pa.field("scores", _FLOATS),
    pa.field("unread", pa.list_(pa.int8())),
    pa.field("subwords", pa.int32()),
]
_PLAIN = ("probability", "probabilities", "subwords")
# Scores by class are stored flat, one class after another.
_MORE_SCORES = ("class_scores", "query_scores", "query_class_scores")
_COUNTS = [
    *(pa.field(name, pa.int32()) for name in ("words", "evidence", "marked", "hits")),
    pa.field("average_precision", pa.float64()),
]
_MORE_COUNTS = [
    pa.field("auprc", pa.float64()),
    *(pa.field(name, pa.int32()) for name in ("evidence_spans", "marked_spans", "span_hits")),
]
_LABEL = pa.field("label", pa.int32())
_QUERY = pa.field("query", pa.struct([*_COUNTS, *_MORE_COUNTS]))
OUTCOME_FIELDS = [_ID, _LABEL, _PROBABILITY, *_COUNTS, *_MORE_COUNTS, _PROBABILITIES, _QUERY]
_REMARKS = [_ID, pa.field("remarks", pa.list_(pa.string()))]


class Predictions(Mapping[str, Prediction]):
    """A run's predictions for one split, by document or its id."""

    def __init__(self, path: Path, remarks: Path | None = None) -> None:
        self._path, self._table = path, read_table(path, _SCORES)
        self._rows = {id: row for row, id in enumerate(self._table["id"].to_pylist())}
        self._read: dict[str, Prediction] = {}
        rows = read_table(remarks, _REMARKS).to_pylist() if remarks and remarks.exists() else []
        self._remarks = {row["id"]: tuple(row["remarks"] or ()) for row in rows}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __contains__(self, id: object) -> bool:
        return id in self._rows

    def __getitem__(self, document: Document | str) -> Prediction:
        id = id_of(document)
        if id not in self._read:
            self._read[id] = self._prediction(id)
        return self._read[id]

    def having(self, array: str) -> list[str]:
        """Return the ids of the predictions that hold this further array."""
        if array not in self._table.column_names:
            return []
        valid = self._table[array].is_valid().to_pylist()
        return [id for id, row in self._rows.items() if valid[row]]

    def _prediction(self, id: str) -> Prediction:
        row = {name: self._table[name][self._rows[id]] for name in self._table.column_names}
        arrays = {
            name: numbers(cell, np.float32)
            for name, cell in row.items()
            if cell.is_valid and cell.type == _FLOATS
        }
        scores, query_scores = arrays.pop("scores", None), arrays.pop("query_scores", None)
        plain = {name: cell.as_py() for name, cell in row.items() if name in _PLAIN}
        return Prediction(
            id=id,
            probabilities=_probabilities(plain),
            scores=scores,
            class_scores=self._by_class(arrays.pop("class_scores", None), scores),
            query_scores=query_scores,
            query_class_scores=self._by_class(arrays.pop("query_class_scores", None), query_scores),
            unread=numbers(row["unread"], np.bool_) if row["unread"].is_valid else None,
            subwords=plain["subwords"],
            arrays=arrays,
            remarks=self._remarks.get(id, ()),
        )

    def _by_class(self, flat: Scores | None, one_row: Scores | None) -> Scores | None:
        if flat is None:
            return None
        if one_row is None or not len(one_row) or len(flat) % len(one_row):
            raise damaged(self._path, "its scores by class do not match the words in number")
        return flat.reshape(-1, len(one_row))


def _probabilities(row: Mapping[str, Any]) -> Probabilities | None:
    return tuple(row.get("probabilities") or ()) or two_classes(row["probability"])


def _probability_cells(probabilities: Probabilities | None) -> dict[str, object]:
    if probabilities is not None and len(probabilities) == 2:
        return {"probability": probabilities[1], "probabilities": None}
    return {"probability": None, "probabilities": probabilities}


def write_predictions(
    path: Path, predictions: Sequence[Prediction], *, tight: bool = False
) -> None:
    """Write a split's scores. `tight` saves a further 7%, and takes ten times as long."""
    rows, array_names = [], set[str]()
    for each in predictions:
        more = {name: getattr(each, name) for name in _MORE_SCORES}
        arrays = {**each.arrays, **{n: v.ravel() for n, v in more.items() if v is not None}}
        array_names.update(arrays)
        rows.append(
            {
                **arrays,
                **_probability_cells(each.probabilities),
                "id": each.id,
                "scores": each.scores,
                "subwords": each.subwords,
                "unread": None if each.unread is None else each.unread.astype(np.int8),
            }
        )
    fields = [*_SCORES, _PROBABILITIES, *(pa.field(name, _FLOATS) for name in sorted(array_names))]
    write_table(
        path,
        rows,
        fields,
        compression_level=19 if tight else None,
        use_dictionary=False,
        use_byte_stream_split=[f"{f.name}.list.element" for f in fields if f.type == _FLOATS],
    )


def write_remarks(path: Path, predictions: Sequence[Prediction]) -> None:
    """Write the remarks, if there are any. They may quote the text, unlike a run's other files."""
    if rows := [{"id": each.id, "remarks": each.remarks} for each in predictions if each.remarks]:
        write_table(path, rows, _REMARKS)


def write_outcomes(path: Path, outcomes: Sequence[Outcome]) -> None:
    write_table(path, list(map(outcome_row, outcomes)), OUTCOME_FIELDS)


def outcome_row(outcome: Outcome) -> dict[str, Any]:
    query = outcome.query and vars(outcome.query)
    return {**vars(outcome), **_probability_cells(outcome.probabilities), "query": query}


def read_outcomes(path: Path) -> list[Outcome]:
    return list(map(outcome_of, read_table(path, [_ID, _PROBABILITY, *_COUNTS]).to_pylist()))


def outcome_of(row: Mapping[str, Any]) -> Outcome:
    """Return a document's outcome. Its query's counts lie in a row of their own inside it."""
    counts: dict[str, Any] = {field.name: row.get(field.name) for field in _QUERY.type}
    return Outcome(
        id=row["id"],
        label=row.get("label"),
        probabilities=_probabilities(row),
        query=outcome_of({**row, **row["query"], "query": None}) if row.get("query") else None,
        **counts,
    )


def write_table(path: Path, rows: list[Any], fields: list[pa.Field], **how: Any) -> None:
    table = pa.Table.from_pylist(rows, pa.schema(fields, {"format": str(FORMAT)}))
    parquet.write_table(table, path, compression="zstd", write_page_checksum=True, **how)


def read_table(path: Path, required: Sequence[pa.Field]) -> pa.Table:
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            table = file.read(use_threads=False)
            if table.num_rows != file.metadata.num_rows:
                raise damaged(path, "some of its rows are missing")
    except FileNotFoundError as error:
        raise damaged(path, "it is missing") from error
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error
    version = (table.schema.metadata or {}).get(b"format", b"1").decode(errors="replace")
    if not version.isdecimal() or int(version) > FORMAT:
        raise newer(path, version, FORMAT)
    for field in required:
        if field.name not in table.column_names or table[field.name].type != field.type:
            raise damaged(path, f"it has no column {field.name} of {field.type}")
    return table
