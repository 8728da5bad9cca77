"""The commands that rename, delete and restore, and look after the disk and the installation."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from rationale import access
from rationale.cli import console
from rationale.cli.console import AsJson
from rationale.errors import RationaleError
from rationale.jobs import dependents
from rationale.jobs.queue import Queue
from rationale.operations import damage, disk_use
from rationale.operations import doctor as checks
from rationale.workspace.workspace import Workspace

trash = typer.Typer(help="List, restore or empty what has been deleted.")

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


class Kind(StrEnum):
    RUN = "run"
    DATASET = "dataset"


class Renamed(StrEnum):
    RUN = "run"
    DATASET = "dataset"
    ANNOTATOR = "annotator"


Name = Annotated[str, typer.Argument(help="A run's id, or a dataset's name.")]


def delete(
    kind: Kind,
    name: Name,
    yes: Yes = False,
    for_good: Annotated[
        bool, typer.Option("--for-good", help="Skip the trash, and free the space at once.")
    ] = False,
) -> None:
    """Move a run or a dataset to the trash."""
    workspace = Workspace()
    access.require_writing("Deleting")
    store = workspace.runs if kind == Kind.RUN else workspace.datasets
    folder = store.own_folder(name)  # refuses what cannot be deleted, before any question
    if kind == Kind.RUN:
        consequences = [
            f"{name}: {dependents.run_title(folder)}.",
            *dependents.of_runs(workspace, [name]),
        ]
    else:
        consequences = dependents.of_dataset(workspace, name)
    for sentence in consequences:
        console.say(sentence)
    if not yes:
        how = "for good" if for_good else "and keep it in the trash"
        typer.confirm(f"Delete the {kind} {name} {how}?", abort=True, err=True)
    if for_good:
        store.delete_for_good(name)
    else:
        console.say(f"To undo this: rationale trash restore {store.delete(name).id}")


def rename(
    kind: Annotated[Renamed, typer.Argument()],
    name: Annotated[str, typer.Argument(help="A run's id, or a dataset's or annotator's name.")],
    new_name: str,
    dataset: Annotated[str | None, typer.Option(help="An annotator's dataset.")] = None,
) -> None:
    """Rename a run, a dataset or an annotator. Ids stay, and so does all that holds one."""
    workspace = Workspace()
    if kind == Renamed.RUN:
        workspace.runs.rename(name, new_name)
    elif kind == Renamed.DATASET:
        workspace.datasets.rename(name, new_name)
    elif dataset is None:
        raise RationaleError("Say whose annotator it is, with --dataset NAME.")
    else:
        workspace.corrections.rename_annotator(dataset, name, new_name)
    console.say(f"Renamed the {kind} {name}.")


def corrections(
    dataset: Annotated[str, typer.Argument(help="A dataset's name.")],
    split: Annotated[str | None, typer.Option(help="Only this split.")] = None,
    document: Annotated[str | None, typer.Option(help="Only the document of this id.")] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Bring back their original evidence.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """List the documents whose evidence you have corrected, or reset them."""
    workspace = Workspace()
    if split is not None:
        workspace.datasets.open(dataset).split(split)
    rows = [
        {"split": in_split, "id": id}
        for in_split, id in workspace.corrections.corrected(dataset)
        if split in (None, in_split) and document in (None, id)
    ]
    console.show(rows, rows, as_json)
    if not rows:
        console.say("No such document is corrected.")
    elif reset:
        if not yes:
            typer.confirm(f"Reset these {len(rows)}?", abort=True, err=True)
        workspace.corrections.reset(dataset, split, document)
        console.say("Reset. In Compare, Undo on a document brings its correction back.")


@trash.callback(invoke_without_command=True)
def list_trash(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        items = Workspace().trash.items()
        rows = [
            {"id": each.id}
            | each.label.model_dump(mode="json", exclude={"format"})
            | {"title": dependents.run_title(each.content) if each.label.kind == "run" else None}
            for each in items
        ]
        console.show(rows, rows, as_json)


@trash.command()
def restore(id: str) -> None:
    """Undo a deletion."""
    console.say(f"Restored the {Workspace().restore(id)}.")


@trash.command()
def empty(yes: Yes = False) -> None:
    """Delete everything in the trash for good."""
    workspace = Workspace()
    items = workspace.trash.items()
    if items and not yes:
        console.say("\n".join(dependents.of_trash(workspace, items)))
        typer.confirm("Delete them for good?", abort=True, err=True)
    for item in items:
        workspace.forget(item)


def disk(
    clear: Annotated[bool, typer.Option("--clear", help="First remove the caches.")] = False,
    discard_epochs: Annotated[
        bool, typer.Option("--discard-epochs", help="First remove unfinished trainings' epochs.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the workspace's disk use."""
    workspace = Workspace()
    needed = dependents.files_of_jobs(workspace)
    if clear:
        disk_use.clear_caches(workspace, needed)
    if discard_epochs:
        disk_use.discard_saved_epochs(workspace)
    uses = disk_use.disk_use(workspace, needed)
    rows = [
        {"part": each.title, "size": disk_use.size(each.bytes), "cache": each.is_cache}
        for each in uses
    ]
    console.show(list(map(asdict, uses)), rows, as_json)


def doctor(
    repair: Annotated[
        bool, typer.Option("--repair", help="First move whatever is damaged out of the way.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the device, versions, workspace, corpora and encoders, and say what to do."""
    workspace = Workspace()
    for done in damage.repair(workspace) if repair else ():
        console.say(done)
    findings = checks.examine(workspace)
    for job in Queue(workspace).jobs():
        if job.status().state == "interrupted":
            found = f"{job.order.task} was interrupted."
            advice = f"Run: rationale jobs resume {job.id}"
            findings.append(checks.Finding("note", "jobs", found, advice))
    rows = [
        {"": each.state, "what": each.subject, "found": f"{each.found} {each.advice}"}
        for each in findings
    ]
    console.show(list(map(asdict, findings)), rows, as_json)
    if problems := sum(each.state == "problem" for each in findings):
        raise RationaleError(f"{problems} of these need mending; see above.")


def add_commands(app: typer.Typer) -> None:
    app.command()(rename)
    app.command()(corrections)
    app.command()(delete)
    app.add_typer(trash, name="trash")
    app.command()(disk)
    app.command()(doctor)
