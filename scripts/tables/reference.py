"""The reference's tables of commands, options and Python names, from their declarations."""

import inspect
from collections import defaultdict
from collections.abc import Sequence

import rationale
from rationale import api
from rationale.actions.action import Action
from rationale.actions.catalogue import ACTIONS
from rationale.cli.commands import flag_of, value_of
from rationale.cli.serve import Serve
from rationale.options import Option, declared_by
from scripts.tables.markdown import table

_FOR_PLUGINS = ("Head", "Output", "Prediction", "option")


def tables() -> dict[str, str]:
    actions = [Serve, *ACTIONS.values()]
    commands = ({"Command": f"`{_usage(each)}`", "Does": _text(each.__doc__)} for each in actions)
    return {"commands": f"{table(commands, 2)}\n\n{_options(actions)}", "python": _python()}


def _text(docstring: str | None) -> str:
    return " ".join((docstring or "").split())


def _written(option: Option) -> str:
    """Return an option as a command line has it."""
    if option.positional:
        return value_of(option)
    return flag_of(option) if option.kind is bool else f"{flag_of(option)} {value_of(option)}"


def _usage(action: type[Action]) -> str:
    """Return a command with what it must be given. The table of options has the rest."""
    parts = [
        _written(each) if each.required else f"[{_written(each)}]"
        for each in action.declared()
        if each.required or each.positional
    ]
    has_more = len(parts) < len(action.declared())
    return " ".join(["rationale", action.command, *parts, *(["…"] if has_more else [])])


def _options(actions: Sequence[type[Action]]) -> str:
    """Return a row for each option, with all the commands that have it."""
    commands = defaultdict(list)
    for action in actions:
        written = [(_written(each), each) for each in action.declared() if each.help]
        if action.settings:
            written += [(f"--set {each.name}=…", each) for each in declared_by(action.settings)]
        for flag, option in written:
            keyword = "**options" if option.name == "options" else option.name
            commands[flag, keyword, _default(option), _meaning(option)].append(action.command)
    rows = (
        {
            "Of": ", ".join(f"`{each}`" for each in having),
            "Option": f"`{flag}`",
            "In Python": "" if having == [Serve.command] else f"`{keyword}`",
            "Default": default,
            "Meaning": meaning,
        }
        for (flag, keyword, default, meaning), having in commands.items()
    )
    return table(rows, 5)


def _default(option: Option) -> str:
    if option.required:
        return "required"
    if option.kind is bool:
        return "on" if option.default else ""
    return "" if option.default in (None, "", (), {}) else f"`{option.default}`"


def _meaning(option: Option) -> str:
    repeats = option.shape != "one" and not option.positional
    return f"{option.help} May be repeated." if repeats else option.help


def _python() -> str:
    commands = {api.name_of(each): command for command, each in ACTIONS.items()}
    rows = []
    for name in sorted(set(dir(rationale)) - set(_FOR_PLUGINS)):
        found = getattr(rationale, name)
        summary = _text((inspect.getdoc(found) or "").partition("\n\n")[0])
        does = f"What `rationale {commands[name]}` does." if name in commands else summary
        rows.append({"Name": f"`{name}({_parameters(found)})`", "Does": does})
    names = ", ".join(f"`{name}`" for name in _FOR_PLUGINS)
    return table([*rows, {"Name": names, "Does": "For plug-ins."}], 2)


def _parameters(function: object) -> str:
    """Return a function's parameters by their names alone."""
    assert callable(function)
    bare = [
        each.replace(annotation=each.empty, default=each.empty)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(bare))[1:-1]
