"""The tables of results that `explain` and `reproduce` print. Their imports are slow."""

from collections.abc import Sequence
from typing import Any

from rationale.actions import results
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_METRICS = ("map", "token_f1", "document_f1")


def of_methods(workspace: Workspace, runs: Sequence[Run]) -> str:
    """Return the runs' plausibility and any faithfulness, as a table for each split."""
    from rationale.reports import faithfulness, groups

    parts = []
    for split in runs[0].record.fingerprints:
        found = faithfulness.measure(workspace, groups.in_workspace(workspace, runs), split)
        parts.append(_text(f"The {split} split", faithfulness.table(found)))
    return "".join(parts)


def beside_published(workspace: Workspace, runs: Sequence[Run]) -> str:
    """Return the runs' metrics beside the published values, as a table for each dataset."""
    from rationale.reports import groups, tables
    from rationale.reports.results import measure

    parts = []
    for dataset in dict.fromkeys(run.record.dataset_id for run in runs):
        own = [run for run in runs if run.record.dataset_id == dataset]
        split = "test" if "test" in own[0].record.fingerprints else "dev"
        table = tables.of_metrics(measure(groups.in_workspace(workspace, own), split, _METRICS))
        parts.append(_text(f"{workspace.about(dataset).title}, {split} split", table))
    return "".join(parts)


def _text(heading: str, table: Any) -> str:
    return "\n".join([f"\n\n{heading}, in percent", results.table(table.texts()), *table.notes])
