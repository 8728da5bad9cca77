"""The Parquet files of a run: its scores, and its outcome on each document."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

from rationale.data.dataset import numbers
from rationale.data.prediction import Prediction
from rationale.data.task import two_classes
from rationale.evaluation.metrics import Outcome
from rationale.workspace.stored import damaged, newer

_FORMAT = {"format": "1"}
_FLOATS = pa.list_(pa.float32())
_SCORES = pa.schema(
    [
        ("id", pa.string()),
        ("probability", pa.float64()),
        ("scores", _FLOATS),
        ("unread", pa.list_(pa.int8())),
        ("subwords", pa.int32()),
    ],
    _FORMAT,
)
_OUTCOMES = pa.schema(
    [
        ("id", pa.string()),
        ("label", pa.int8()),
        ("probability", pa.float64()),
        *((name, pa.int32()) for name in ("words", "evidence", "marked", "hits")),
        ("average_precision", pa.float64()),
    ],
    _FORMAT,
)
_OPTIONAL_OUTCOMES = [
    pa.field("auprc", pa.float64()),
    *(pa.field(name, pa.int32()) for name in ("evidence_spans", "marked_spans", "span_hits")),
]


class Predictions(Mapping[str, Prediction]):
    """A run's predictions for one split, by document id."""

    def __init__(self, path: Path) -> None:
        self._table = _read(path, _SCORES)
        self._rows = {id: row for row, id in enumerate(self._table["id"].to_pylist())}
        self._read: dict[str, Prediction] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __contains__(self, id: object) -> bool:
        return id in self._rows

    def __getitem__(self, id: str) -> Prediction:
        if id not in self._read:
            self._read[id] = self._prediction(id)
        return self._read[id]

    def having(self, array: str) -> list[str]:
        """The ids of the predictions that hold this further array."""
        if array not in self._table.column_names:
            return []
        valid = self._table[array].is_valid().to_pylist()
        return [id for id, row in self._rows.items() if valid[row]]

    def _prediction(self, id: str) -> Prediction:
        row = {name: self._table[name][self._rows[id]] for name in self._table.column_names}
        return Prediction(
            id=id,
            probabilities=two_classes(row["probability"].as_py()),
            scores=numbers(row["scores"], np.float32) if row["scores"].is_valid else None,
            unread=numbers(row["unread"], np.bool_) if row["unread"].is_valid else None,
            subwords=row["subwords"].as_py(),
            arrays={
                name: numbers(cell, np.float32)
                for name, cell in row.items()
                if name not in _SCORES.names and cell.is_valid and cell.type == _FLOATS
            },
        )


def write_predictions(
    path: Path, predictions: Sequence[Prediction], *, tight: bool = False
) -> None:
    """`tight` saves a further 7% of the space, and takes ten times as long."""
    schema = _SCORES
    for name in sorted({name for each in predictions for name in each.arrays}):
        schema = schema.append(pa.field(name, _FLOATS))
    rows = [
        {
            **each.arrays,
            "id": each.id,
            "probability": each.probability,
            "scores": each.scores,
            "subwords": each.subwords,
            "unread": None if each.unread is None else each.unread.astype(np.int8),
        }
        for each in predictions
    ]
    parquet.write_table(
        pa.Table.from_pylist(rows, schema),
        path,
        compression="zstd",
        compression_level=19 if tight else None,
        use_dictionary=False,
        use_byte_stream_split=[
            f"{each.name}.list.element" for each in schema if each.type == _FLOATS
        ],
        write_page_checksum=True,
    )


def write_outcomes(path: Path, outcomes: Sequence[Outcome]) -> None:
    schema = pa.schema([*_OUTCOMES, *_OPTIONAL_OUTCOMES], _FORMAT)
    table = pa.Table.from_pylist([vars(each) for each in outcomes], schema)
    parquet.write_table(table, path, compression="zstd", write_page_checksum=True)


def read_outcomes(path: Path) -> list[Outcome]:
    table = _read(path, _OUTCOMES)
    names = [*_OUTCOMES.names, *(each.name for each in _OPTIONAL_OUTCOMES if each in table.schema)]
    return [Outcome(**row) for row in table.select(names).to_pylist()]


def _read(path: Path, schema: pa.Schema) -> pa.Table:
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            table = file.read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise damaged(path, error) from error
    version = (table.schema.metadata or {}).get(b"format", b"1").decode(errors="replace")
    if version != _FORMAT["format"]:
        raise newer(path, version, _FORMAT["format"])
    for field in schema:
        if field.name not in table.column_names or table[field.name].type != field.type:
            raise damaged(path, f"it has no column {field.name} of {field.type}")
    return table
