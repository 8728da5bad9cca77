"""The `rationale` command. Each of its commands comes from an action's fields."""

import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from rationale.actions.action import Action
from rationale.actions.catalogue import ACTIONS
from rationale.cli.commands import function_for
from rationale.cli.serve import Serve
from rationale.data import words
from rationale.ending import skip_last_collection
from rationale.errors import RationaleError
from rationale.systems import plugins

_GROUPS = {
    "data": "Get, import, describe and export datasets.",
    "predictions": "Import or export word scores.",
    "jobs": "List, cancel and resume queued jobs.",
    "trash": "List, restore or empty what has been deleted.",
}


def _use_plugins(
    files: Annotated[
        list[Path] | None,
        typer.Option("--plugin", help="A Python file with your own losses, heads or systems."),
    ] = None,
) -> None:
    """Does a document classifier look at the words that people marked as evidence?"""
    if files:
        plugins.use([*plugins.files(), *files])
        plugins.load()


def build(actions: Iterable[type[Action]]) -> typer.Typer:
    """Return the program with a command for each action."""
    program = typer.Typer(
        callback=_use_plugins,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    groups = {name: typer.Typer(help=help) for name, help in _GROUPS.items()}
    for action in actions:
        first, _, second = action.command.partition(" ")
        if second:
            groups[first].command(second)(function_for(action))
        elif first in groups:
            groups[first].callback(invoke_without_command=True)(function_for(action))
        else:
            program.command(first)(function_for(action))
    for name, group in groups.items():
        program.add_typer(group, name=name, no_args_is_help=group.registered_callback is None)
    return program


app = build([Serve, *ACTIONS.values()])


def main() -> None:
    skip_last_collection()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # into a file, Windows' own encoding has no μ
    if sys.argv[1:3] == ["data", "import"]:
        words.load_without_torch()
    try:
        app(prog_name="rationale")
    except RationaleError as error:
        sys.exit(f"Error: {error}")
