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
    from rationale.reports.results import Footnotes

    parts = []
    for split in runs[0].record.fingerprints:
        notes = Footnotes()
        rows = faithfulness.rows(workspace, groups.in_workspace(workspace, runs), split)
        parts.append(_text(f"The {split} split", faithfulness.table(rows, notes), notes.lines()))
    return "".join(parts)


def beside_published(workspace: Workspace, runs: Sequence[Run]) -> str:
    """Return the runs' metrics beside the published values, as a table for each dataset."""
    from rationale.reports import groups, tables
    from rationale.reports.results import Footnotes, measured, rows

    parts = []
    for dataset in dict.fromkeys(run.record.dataset_id for run in runs):
        own = [run for run in runs if run.record.dataset_id == dataset]
        split = "test" if "test" in own[0].record.fingerprints else "dev"
        found, notes = rows(groups.in_workspace(workspace, own), split), Footnotes()
        table = tables.readable(found, measured(found, _METRICS), notes)
        heading = f"{workspace.about(dataset).title}, {split} split"
        parts.append(_text(heading, table, notes.lines()))
    return "".join(parts)


def _text(heading: str, table: Any, notes: Sequence[str]) -> str:
    rows = results.table(table.to_dict("records"))
    return "\n".join([f"\n\n{heading}, in percent", rows, *notes])
