"""The runs that come with Rationale, in a folder for each dataset.

`index.json` lists them all. A run with scores or weights has a folder, like a user's run. Those
that hold only metrics share one file for their dataset, with a row each.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from rationale import atomic
from rationale.data.document import SPLITS
from rationale.evaluation.metrics import Outcome
from rationale.workspace import tables
from rationale.workspace.run import METRICS, OUTCOMES, RECORD, SCORES, WEIGHTS, Run, Section
from rationale.workspace.run_record import RunMetrics, RunRecord
from rationale.workspace.stored import Stored, damaged

INDEX, METRICS_ONLY = "index.json", "metrics-only.parquet"
_TEXTS = [pa.field(name, pa.string()) for name in ("id", RECORD, METRICS)]
_OUTCOMES = [pa.field(split, pa.list_(pa.struct(tables.OUTCOME_FIELDS))) for split in SPLITS]


class Index(Stored):
    runs: dict[str, tuple[str, Section]] = {}  # by id: the folder that holds it, and its section

    @classmethod
    def of(cls, root: Path) -> "Index":
        return cls.read(root / INDEX) if (root / INDEX).exists() else cls()


class MetricsOnlyRun(Run):
    """A run whose files are a row of its dataset's file. Its folder does not exist."""

    def read_metrics(self) -> RunMetrics:
        return RunMetrics.parse(_cell(self.folder, METRICS), self.folder.with_name(METRICS_ONLY))

    def read_outcomes(self, split: str) -> list[Outcome]:
        return list(map(tables.outcome_of, _cell(self.folder, split)))

    def has_outcomes(self, split: str) -> bool:
        return split in self.record.fingerprints

    @contextmanager
    def files(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            self.read_metrics().write(Path(folder, METRICS))
            for split in self.record.fingerprints:
                tables.write_outcomes(Path(folder, OUTCOMES.format(split)), self.outcomes(split))
            yield Path(folder)


@cache
def index(root: Path) -> Index:
    return Index.of(root)


@cache
def open_run(root: Path, id: str) -> Run:
    parent, section = index(root).runs[id]
    folder = root / parent / id
    if folder.is_dir():
        return Run(folder, RunRecord.read(folder / RECORD), section)
    record = RunRecord.parse(_cell(folder, RECORD), folder.with_name(METRICS_ONLY))
    return MetricsOnlyRun(folder, record, section)


def add(root: Path, draft: Path, section: Section) -> None:
    """Move the run in `draft` among the shipped ones, in place of any that has its id."""
    run = Run(draft, RunRecord.read(draft / RECORD))
    folder = root / run.record.dataset / run.id
    path = folder.with_name(METRICS_ONLY)
    before = tables.read_table(path, _TEXTS).to_pylist() if path.exists() else []
    rows = [row for row in before if row["id"] != run.id]
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    if any(draft.glob(SCORES.format("*"))) or (draft / WEIGHTS).exists():
        atomic.publish(draft, folder)
    else:
        texts = {name: (draft / name).read_bytes() for name in (RECORD, METRICS)}
        splits = run.record.fingerprints
        outcomes = {s: list(map(tables.outcome_row, run.read_outcomes(s))) for s in splits}
        rows.append({"id": run.id, **texts, **outcomes})
    if rows != before:
        with atomic.writing(path) as file:
            tables.write_table(file, rows, _TEXTS + _OUTCOMES, compression_level=19)
    runs = Index.of(root).runs | {run.id: (run.record.dataset, section)}
    Index(runs=dict(sorted(runs.items()))).write(root / INDEX)


def _cell(folder: Path, column: str) -> Any:
    table = _table(path := folder.with_name(METRICS_ONLY))
    if folder.name not in (ids := table["id"].to_pylist()):
        raise damaged(path, f"it lacks the run {folder.name}")
    return table[column][ids.index(folder.name)].as_py()


@cache
def _table(path: Path) -> pa.Table:
    return tables.read_table(path, _TEXTS)
