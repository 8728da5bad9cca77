"""The commands that delete, restore, and look after the disk and the installation."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson
from rationale.errors import RationaleError
from rationale.operations import disk_use
from rationale.operations import doctor as checks
from rationale.workspace.workspace import Workspace

trash = typer.Typer(help="List, restore or empty what has been deleted.")

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


class Kind(StrEnum):
    RUN = "run"
    DATASET = "dataset"


def delete(kind: Kind, name: str, yes: Yes = False) -> None:
    """Move a run or a dataset to the trash."""
    workspace = Workspace()
    if not yes:
        typer.confirm(f"Move the {kind} {name} to the trash?", abort=True, err=True)
    item = (workspace.runs if kind == Kind.RUN else workspace.datasets).delete(name)
    console.say(f"To undo this: rationale trash restore {item.id}")


@trash.callback(invoke_without_command=True)
def list_trash(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        items = Workspace().trash.items()
        rows = [
            {"id": each.id} | each.label.model_dump(mode="json", exclude={"format"})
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
    bin = Workspace().trash
    items = bin.items()
    if items and not yes:
        typer.confirm(f"Delete {len(items)} items for good?", abort=True, err=True)
    for item in items:
        bin.forget(item)


def disk(
    clear: Annotated[bool, typer.Option("--clear", help="First remove all the caches.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the workspace's disk use."""
    workspace = Workspace()
    if clear:
        disk_use.clear_caches(workspace)
    uses = disk_use.disk_use(workspace)
    rows = [
        {"part": each.title, "size": disk_use.size(each.bytes), "cache": each.is_cache}
        for each in uses
    ]
    console.show(list(map(asdict, uses)), rows, as_json)


def doctor(as_json: AsJson = False) -> None:
    """Check the device, versions, workspace, corpora and encoders, and say what to do."""
    findings = checks.examine(Workspace())
    rows = [
        {"": each.state, "what": each.subject, "found": f"{each.found} {each.advice}"}
        for each in findings
    ]
    console.show(list(map(asdict, findings)), rows, as_json)
    if problems := sum(each.state == "problem" for each in findings):
        raise RationaleError(f"{problems} of these need mending; see above.")


def add_commands(app: typer.Typer) -> None:
    app.command()(delete)
    app.add_typer(trash, name="trash")
    app.command()(disk)
    app.command()(doctor)
