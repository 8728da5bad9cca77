"""The rows of Hugging Face datasets: an object, a hub id, a saved folder or a Parquet file."""

import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as compute
import pyarrow.parquet as parquet

from rationale.data.tables.cells import Row
from rationale.data.tables.files import LIMIT, MAX_DOCUMENTS
from rationale.errors import RationaleError

_BATCH = 1000
_ALWAYS_UNPACKED, _MOST_PACKING = 1 << 27, 1000  # bytes; and beyond those, bytes for each byte


def parquet_rows(content: bytes, name: str) -> Iterator[Row]:
    """Yield the rows. A few bytes can stand for billions of values, so sizes are checked first."""
    limit = min(LIMIT.bytes, _ALWAYS_UNPACKED + _MOST_PACKING * len(content))

    def check(size: int, rows: int = 0) -> None:
        if size > limit or rows > MAX_DOCUMENTS:
            raise RationaleError(
                f"{name} holds more than {limit >> 20:,} MB, unpacked, or more than "
                f"{MAX_DOCUMENTS:,} rows. {LIMIT.advice}"
            )

    def checked(batches: Iterable[Any]) -> Iterator[Any]:
        size = 0
        for batch in batches:
            check(size := size + sum(map(_unpacked_size, batch.columns)))
            yield batch

    try:
        stated = parquet.read_metadata(io.BytesIO(content))
        groups = [stated.row_group(number) for number in range(stated.num_row_groups)]
        chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
        sizes = (max(each.total_uncompressed_size, 4 * each.num_values) for each in chunks)
        check(sum(sizes), stated.num_rows)
        # A dictionary keeps a repeated text as one copy until its size has been checked.
        texts = {each.path_in_schema for each in chunks if each.physical_type == "BYTE_ARRAY"}
        schema = parquet.read_schema(io.BytesIO(content))
        file = parquet.ParquetFile(io.BytesIO(content), read_dictionary=sorted(texts))
        tables = (file.read_row_group(number) for number in range(stated.num_row_groups))
        batches = (batch for table in tables for batch in table.to_batches())
        parts = (b.slice(n, _BATCH) for b in checked(batches) for n in range(0, len(b), _BATCH))
        yield from _rows(schema, parts, name)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise RationaleError(f"{name} is a damaged or cut-off Parquet file ({error}).") from error


def _unpacked_size(array: pa.Array) -> int:
    """Return about how many bytes the values take once each repeated text is a copy of its own."""
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    return _unpacked_size(array.values) if hasattr(array, "values") else int(array.nbytes)


def open_dataset(source: str, name: str) -> Any:
    """Open a dataset, without running any code of its own. A hub id may end in :CONFIGURATION."""
    import datasets

    datasets.disable_progress_bars()
    try:
        if Path(source).is_dir():
            return datasets.load_from_disk(source)
        return datasets.load_dataset(*source.split(":", 1))
    except Exception as error:  # the hub's client passes on its HTTP library's own exceptions
        cause = str(error).strip().partition("\n")[0][:200]
        raise RationaleError(
            f"{name} is neither a file on this machine nor a Hugging Face dataset that can be "
            f"opened. Check its spelling and the network. ({cause})"
        ) from error


def dataset_rows(loaded: Any, name: str) -> Callable[[], Iterator[Row]]:
    """Return what yields the rows of a dataset, or of each of its splits."""
    parts = loaded if isinstance(loaded, dict) else {"": loaded}
    if not all(hasattr(each, "data") for each in parts.values()):
        raise RationaleError(f"{name} is streamed. Load it without streaming.")
    LIMIT.check(name, sum(each.data.nbytes for each in parts.values()))

    def rows() -> Iterator[Row]:
        for key, each in parts.items():
            batches, part = each.with_format("arrow").iter(_BATCH), f"{name}, {key}".rstrip(", ")
            for place, row in _rows(each.features.arrow_schema, batches, part):
                # The only part of a dataset may have a column that divides it.
                own = {"split": key} if key else {}
                yield place, row | own if len(parts) > 1 else own | row

    return rows


def _rows(schema: pa.Schema, batches: Iterable[Any], name: str) -> Iterator[Row]:
    namers = _namers(schema)
    rows = (row for batch in batches for row in batch.to_pylist())
    for number, row in enumerate(rows, start=1):
        yield f"{name}, row {number}", row | {key: each(row[key]) for key, each in namers.items()}


def _namers(schema: pa.Schema) -> dict[str, Callable[[Any], Any]]:
    """Return, for each column of class numbers, what gives their names. −1 is no label."""
    if b"huggingface" not in (schema.metadata or {}):
        return {}
    import datasets

    def namer(names: list[str]) -> Callable[[Any], Any]:
        def name(value: Any) -> Any:
            if isinstance(value, list):
                return [name(each) for each in value]
            return names[value] if value is not None and 0 <= value < len(names) else None

        return name

    features = datasets.Features.from_arrow_schema(schema).items()
    inner = {key: getattr(each, "feature", each) for key, each in features}
    return {key: namer(each.names) for key, each in inner.items() if hasattr(each, "names")}
