"""Turn what an action gave into JSON, or into a table for a reader."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

from rationale.analysis.summary import Analysis
from rationale.data.dataset import Dataset
from rationale.data.statistics import Statistics
from rationale.errors import RationaleError
from rationale.jobs.queue import Job
from rationale.workspace.run import Run

_COUNTS = ("documents", "positive", "words", "evidence_words")


class IncompleteError(RationaleError):
    """A part of the work failed. `result` holds the rest, which is still shown."""

    def __init__(self, message: str, result: object) -> None:
        super().__init__(message)
        self.result = result


def plain(result: Any) -> Any:
    """Return a result as lists, dictionaries, numbers and text."""
    if isinstance(result, list):
        return list(map(plain, result))
    if isinstance(result, Run):
        return result.record.summary()
    if isinstance(result, Analysis):
        return result.plain()
    if isinstance(result, Dataset):
        return counts(result)
    if isinstance(result, Job):
        status = result.status().model_dump(include={"state", "run", "message"})
        return {"id": result.id, "task": result.title, **status}
    return asdict(result) if is_dataclass(result) and not isinstance(result, type) else result


def counts(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """Return each split's counts, with its documents by class if there are more than two."""
    found = {}
    for split, documents in dataset.splits.items():
        statistics = Statistics.of(documents)
        found[split] = {key: getattr(statistics, key) for key in _COUNTS}
        if not dataset.task.has_two_classes:
            sizes, classes = statistics.documents_by_label, enumerate(dataset.classes)
            found[split]["classes"] = {name: sizes.get(label, 0) for label, name in classes}
    return found


def text(result: Any) -> str:
    """Return a result as a table, with a row for each run, job, split or other item."""
    if isinstance(result, Dataset):
        return counts_text(counts(result))
    rows = plain(result) or []
    return table(rows if isinstance(rows, list) else [rows])


def counts_text(by_split: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [{"split": split, **each} for split, each in by_split.items()]
    for row in rows:
        if classes := row.pop("classes", None):
            del row["positive"]
            row |= {f"labelled {name}": count for name, count in classes.items()}
    return table(rows)


def table(rows: Iterable[Mapping[str, object]]) -> str:
    """Return the rows in aligned columns, under their keys."""
    listed = list(rows)
    names = list(dict.fromkeys(name for row in listed for name in row))
    lines = [names, *([cell(row.get(name)) for name in names] for row in listed)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
