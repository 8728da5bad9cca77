"""Say what depends on a dataset or on runs, before they are deleted or replaced."""

from collections import Counter
from collections.abc import Collection, Sequence

from rationale.errors import RationaleError
from rationale.workspace.notes import Note
from rationale.workspace.trash import Item
from rationale.workspace.workspace import Workspace

NONE = "Nothing else depends on this."
_IDS_SHOWN = 4


def of_runs(workspace: Workspace, ids: Collection[str]) -> list[str]:
    """Return a sentence for each kind of thing that needs any of these runs."""
    others = [run.record for run in workspace.runs.scan().runs if run.id not in ids]
    applied = [each.id for each in others if each.weights_from in ids]
    explaining = [each.id for each in others if each.explains and each.explains.run in ids]
    notes = [n for n in _notes(workspace) if set(n.link.get("runs", "").split(",")) & set(ids)]
    sentences = []
    for dependent, how in ((applied, "the weights"), (explaining, "the model")):
        if dependent:
            sentences.append(
                f"Without {how}, {_counted(len(dependent), 'other run')} can still be browsed, "
                f"but cannot score new text: {_listed(dependent)}."
            )
    return sentences + _of_notes(notes)


def of_dataset(workspace: Workspace, dataset: str) -> list[str]:
    """Return a sentence for each kind of thing that needs the dataset."""
    entry = workspace.datasets.entry(dataset)
    sentences = []
    if runs := [run.id for run in workspace.runs.of(entry.id)]:
        sentences.append(
            f"Without the text, {_counted(len(runs), 'run')} can show metrics but no documents: "
            f"{_listed(runs)}."
        )
    if marks := own_marks(workspace, entry.id):
        sentences.append(f"Your {marks} go with it.")
    names = (entry.id, entry.name, *entry.former_names)
    return sentences + _of_notes([n for n in _notes(workspace) if n.link.get("dataset") in names])


def of_trash(workspace: Workspace, items: Sequence[Item]) -> list[str]:
    """Return sentences on what is lost if these items are deleted for good."""
    kinds = Counter(item.label.kind for item in items)
    counts = ", ".join(_counted(count, kind) for kind, count in sorted(kinds.items()))
    sentences = [f"This cannot be undone. The trash holds {counts}."]
    if kinds["dataset"]:
        sentences.append("Your own datasets take their corrections and annotations with them.")
    runs = {item.label.name for item in items if item.label.kind == "run"}
    return sentences + of_runs(workspace, runs - set(workspace.runs.ids()))


def own_marks(workspace: Workspace, dataset: str) -> str:
    """Name the user's work on a dataset, such as "corrections to 2 documents", or return ""."""
    try:
        corrected = len(workspace.corrections.corrected(dataset))
        annotations = workspace.corrections.read(dataset).annotations
    except RationaleError:  # a damaged dataset can be deleted too
        return ""
    annotated = len({(each.split, each.id) for each in annotations if each.spans is not None})
    counts = {"corrections to": corrected, "annotations of": annotated}
    return " and ".join(f"{what} {_counted(n, 'document')}" for what, n in counts.items() if n)


def _notes(workspace: Workspace) -> list[Note]:
    try:
        return workspace.notes.all()
    except RationaleError:  # damaged notes must not stop a deletion
        return []


def _of_notes(notes: Sequence[Note]) -> list[str]:
    said = f"{_counted(len(notes), 'note')} will stay as taken, but not open whole in Compare."
    return [said] if notes else []


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(ids: Sequence[str]) -> str:
    more = len(ids) - _IDS_SHOWN
    return ", ".join(ids[:_IDS_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
