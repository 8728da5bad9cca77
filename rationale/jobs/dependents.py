"""Say what depends on a dataset or on runs, before they are deleted or replaced."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from rationale.errors import RationaleError
from rationale.jobs.queue import Job, Queue
from rationale.reports import groups
from rationale.wording import plural
from rationale.workspace.notes import Note
from rationale.workspace.run import RECORD, Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.trash import Item
from rationale.workspace.workspace import Workspace

_TITLES_SHOWN = 4
_NAMING_A_RUN = ("run_id", "model")  # fields of the actions


def of_runs(workspace: Workspace, ids: Collection[str]) -> list[str]:
    """Return a sentence for each kind of thing that needs any of these runs."""
    others = [run for run in workspace.runs.scan().runs if run.id not in ids]
    applied = [run for run in others if run.record.weights_from in ids]
    explaining = [run for run in others if run.record.explains and run.record.explains.run in ids]
    notes = [n for n in _notes(workspace) if set(n.link.get("runs", "").split(",")) & set(ids)]
    sentences = [
        f"Without {what}, {plural(len(runs), 'other run')} can still be browsed, "
        f"but cannot score new text: {_listed(groups.titles(runs).values())}."
        for runs, what in ((applied, "the weights"), (explaining, "the model"))
        if runs
    ]
    jobs = [job for job in _active_jobs(workspace) if _named(job, _NAMING_A_RUN) & set(ids)]
    return sentences + _of_jobs(jobs) + _of_notes(notes)


def of_dataset(workspace: Workspace, dataset: str) -> list[str]:
    """Return a sentence for each kind of thing that needs the dataset."""
    entry = workspace.datasets.entry(dataset)
    names = {entry.id, entry.name, *entry.former_names}
    sentences = []
    if runs := workspace.runs.of(entry.id):
        sentences.append(
            f"Without the text, {plural(len(runs), 'run')} can show metrics but no documents: "
            f"{_listed(groups.titles(runs).values())}."
        )
    if marks := workspace.own_marks(entry.id):
        sentences.append(f"Your {marks} go with it.")
    jobs = [
        job
        for job in _active_jobs(workspace)
        if _named(job, ["dataset"]) & names or _named(job, ["run_id"]) & {run.id for run in runs}
    ]
    notes = [note for note in _notes(workspace) if note.link.get("dataset") in names]
    return sentences + _of_jobs(jobs) + _of_notes(notes)


def of_trash(workspace: Workspace, items: Sequence[Item]) -> list[str]:
    """Return sentences on what is lost if these items are deleted for good."""
    kinds = Counter(item.label.kind for item in items)
    counts = ", ".join(plural(count, kind) for kind, count in sorted(kinds.items()))
    sentences = [f"This cannot be undone. The trash holds {counts}."]
    if kinds["dataset"]:
        sentences.append("Your own datasets take their corrections and annotations with them.")
    runs = {item.label.name for item in items if item.label.kind == "run"}
    return sentences + of_runs(workspace, runs - set(workspace.runs.ids()))


def files_of_jobs(workspace: Workspace) -> list[Path]:
    """Return the files that imports still have to read, since they wait or can be resumed."""
    tasks = (job.order.task for job in Queue(workspace).jobs() if job.status().state != "done")
    return [Path(task.get("source")) for task in tasks if task.kind == "data import"]


def run_title(folder: Path) -> str:
    """Return the title and dataset of the run in a folder, which may be damaged or in the trash."""
    try:
        record = RunRecord.read(folder / RECORD)
        return f"{groups.title(Run(folder, record))}, seed {record.seed}, on {record.dataset}"
    except RationaleError:
        return f"{folder.name}, damaged"


def _active_jobs(workspace: Workspace) -> list[Job]:
    return [job for job in Queue(workspace).jobs() if job.status().active]


def _named(job: Job, fields: Collection[str]) -> set[str]:
    """Return what these fields of a job's action hold."""
    return {job.order.task.get(name) for name in fields}


def _of_jobs(jobs: Sequence[Job]) -> list[str]:
    titles = _listed(job.title for job in jobs)
    return [f"{plural(len(jobs), 'unfinished job')} would lose it: {titles}."] if jobs else []


def _notes(workspace: Workspace) -> list[Note]:
    try:
        return workspace.notes.all()
    except RationaleError:  # damaged notes must not stop a deletion
        return []


def _of_notes(notes: Sequence[Note]) -> list[str]:
    said = f"In {plural(len(notes), 'note')}, the snapshot stays but the link to Compare breaks."
    return [said] if notes else []


def _listed(titles: Iterable[str]) -> str:
    quoted = [f"“{title}”" for title in titles]
    more = len(quoted) - _TITLES_SHOWN
    return ", ".join(quoted[:_TITLES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
