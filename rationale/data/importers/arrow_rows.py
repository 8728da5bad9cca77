"""The rows of Hugging Face datasets: a hub id, a saved folder or a Parquet file."""

import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as parquet

from rationale.data.importers.files import LIMIT, split_named
from rationale.data.importers.json_rows import Row
from rationale.errors import RationaleError

_BATCH = 1000


def parquet_rows(content: bytes, name: str) -> Iterator[Row]:
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        LIMIT.check(name, sum(group.total_byte_size for group in groups))
        yield from _rows(file.schema_arrow, file.iter_batches(_BATCH), name)
    except (OSError, pa.ArrowException) as error:
        raise RationaleError(f"{name} is a damaged or cut-off Parquet file ({error}).") from error


def is_saved(folder: Path) -> bool:
    return (folder / "dataset_dict.json").is_file() or (folder / "state.json").is_file()


def dataset_rows(source: str, name: str) -> Iterator[Row]:
    """A hub id may end in :CONFIGURATION. No code of a dataset's is ever run."""
    import datasets

    datasets.disable_progress_bars()
    try:
        if Path(source).is_dir():
            loaded = datasets.load_from_disk(source)
        else:
            loaded = datasets.load_dataset(*source.split(":", 1))
    except Exception as error:  # the hub's client passes on its HTTP library's own exceptions
        cause = str(error).strip().partition("\n")[0][:200]
        raise RationaleError(
            f"{name} is neither a file on this machine nor a Hugging Face dataset that can be "
            f"opened. Check its spelling and the network. ({cause})"
        ) from error
    parts = loaded if isinstance(loaded, dict) else {"": loaded}
    parts = {key: each for key, each in parts.items() if split_named(key)} or parts
    LIMIT.check(name, sum(each.data.nbytes for each in parts.values()))
    for key, each in parts.items():
        batches = each.with_format("arrow").iter(_BATCH)
        for place, row in _rows(each.features.arrow_schema, batches, f"{name}, {key}".rstrip(", ")):
            yield place, ({"split": key} if split_named(key) else {}) | row


def _rows(schema: pa.Schema, batches: Iterable[Any], name: str) -> Iterator[Row]:
    namers = _namers(schema)
    rows = (row for batch in batches for row in batch.to_pylist())
    for number, row in enumerate(rows, start=1):
        yield f"{name}, row {number}", row | {key: each(row[key]) for key, each in namers.items()}


def _namers(schema: pa.Schema) -> dict[str, Callable[[Any], Any]]:
    """For each column of class numbers, what gives their names. −1 is no label."""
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
