"""Make a command of an action: results go to stdout, and everything else to stderr."""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

import typer

from rationale.actions import console, results
from rationale.actions.action import CONSENT, Action, LongAction
from rationale.errors import RationaleError
from rationale.jobs.queue import ASKING
from rationale.options import Option, as_flags, filled
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

_JSON = Option(name="as_json", default=False, help="Print only JSON on stdout.", flag="--json")
_VALUES = {int: "N", float: "X", Path: "FILE"}


def function_for(kind: type[Action]) -> Callable[..., None]:
    """Return a function from whose signature Typer reads the action's flags."""

    def command(context: typer.Context, as_json: bool, **given: Any) -> None:
        if context.invoked_subcommand is None:
            values = {name: each for name, each in given.items() if each != []}
            with kind.naming_options(as_flags):
                _show(filled(kind, values), as_json)

    parameters = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)]
    parameters += map(_parameter, [*kind.declared(), _JSON])
    command.__doc__ = kind.__doc__
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(command)["__signature__"] = Signature(parameters)
    return command


def flag_of(option: Option) -> str:
    """Return an option's flag. What is on by default has a second one, which turns it off."""
    is_on = option.default is True and "/" not in option.flag
    return f"{option.flag}/--no-{option.flag[2:]}" if is_on else option.flag


def value_of(option: Option) -> str:
    """Return what stands for an option's value in help."""
    word = _VALUES.get(option.kind, option.name.upper())
    value = option.metavar or "|".join(option.choices) or word
    return f"{value}..." if option.positional and option.shape != "one" else value


def _parameter(option: Option) -> Parameter:
    """Declare an option to Typer. Its values stay text, which the option itself reads."""
    default = ... if option.required else option.default if option.shape == "one" else None
    declared: Any
    if option.positional:
        declared = typer.Argument(default, help=option.help, metavar=value_of(option))
    else:
        help = option.help if option.shape == "one" else f"{option.help} Repeat it for more."
        value = None if option.kind is bool else value_of(option)
        declared = typer.Option(default, flag_of(option), help=help, metavar=value)
    kind = list[str] if option.shape != "one" else bool if option.kind is bool else str
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=declared, annotation=kind)


def _show(action: Action, as_json: bool) -> None:
    workspace = Workspace()

    def show(result: object) -> None:
        if as_json:
            print(json.dumps(results.plain(result)))
        elif isinstance(action, LongAction) and action.is_queued:
            print(results.text(result))
        elif text := action.text(workspace, result):
            print(text)

    try:
        with console.in_a_command() as observer:
            result = _perform(workspace, action, observer)
    except results.IncompleteError as error:
        show(error.result)
        raise
    show(result)


def _perform(workspace: Workspace, action: Any, observer: Observer) -> object:
    """Perform the action, and put its question to the user if it has one."""
    try:
        action.check(workspace, observer)
    except RationaleError as error:
        # Only someone at a terminal can agree that text leaves the machine.
        can_ask = error.option == CONSENT and (action.command != ASKING or sys.stdin.isatty())
        if not can_ask:
            raise
        typer.confirm(str(error), abort=True, err=True)
        action = replace(action, yes=True)
    return action.start(workspace, observer)
