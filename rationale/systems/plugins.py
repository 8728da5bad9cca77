"""Find a researcher's own variants, in Python files and in installed packages.

Only what the user names is imported: the files in RATIONALE_PLUGINS, and entry points. A run
records its plug-in's name, and never a path to import.
"""

import importlib.util
import os
import sys
import traceback
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from threading import RLock
from typing import Any

from rationale import locations
from rationale.errors import RationaleError
from rationale.models.recipe import Recipe, option_groups
from rationale.models.variants import SOFT_ATTENTION, VARIANTS, add_head, add_loss, add_variant
from rationale.models.variants.soft_attention import LOSSES
from rationale.models.variants.variant import Variant
from rationale.systems import wording
from rationale.workspace.run import Run
from rationale.workspace.spec import FromPlugin, Plugin, Trained
from rationale.workspace.stored import is_name

VARIABLE, GROUP = "RATIONALE_PLUGINS", "rationale.plugins"
_LONGEST_NAME = 40  # it becomes part of a run's id

OWNERS: dict[str, str] = {}  # the plug-in that each added variant came from
_loaded: dict[str, object] = {}  # each plug-in as it was imported, so that an edit is noticed
_lock = RLock()


def files() -> list[str]:
    named = os.environ.get(VARIABLE, "").split(os.pathsep)
    return [str(locations.typed(each).absolute()) for each in named if each]


def use(paths: Iterable[str | Path]) -> None:
    """Make these the plug-in files of this process, and of those that it starts."""
    named = (str(locations.typed(each).absolute()) for each in paths)
    os.environ[VARIABLE] = os.pathsep.join(dict.fromkeys(named))


@cache
def _installed() -> list[EntryPoint]:
    return list(entry_points(group=GROUP))


def _sources() -> dict[str, Path | EntryPoint]:
    found: dict[str, Path | EntryPoint] = {each.name: each for each in _installed()}
    for path in map(Path, files()):
        if found.setdefault(path.stem, path) != path:
            raise RationaleError(f"Two plug-ins are named {path.stem}. Rename the file {path}.")
    return found


def load() -> dict[str, Variant]:
    """Import the plug-ins that are new or were edited, and return all variants, ours and theirs."""
    with _lock:
        sources = _sources()
        for name in _loaded.keys() - sources.keys():
            _forget(name)
        for name, source in sources.items():
            if isinstance(source, Path) and not (source.is_file() and source.suffix == ".py"):
                raise RationaleError(
                    f"The plug-in {source} is not a Python file. Correct --plugin or {VARIABLE}."
                )
            version = (source, source.read_bytes()) if isinstance(source, Path) else source.value
            if _loaded.get(name) != version:
                _forget(name)
                _add(name, _import(name, source))
                _loaded[name] = version
    return VARIANTS


def _forget(plugin: str) -> None:
    _loaded.pop(plugin, None)
    for name in [name for name, owner in OWNERS.items() if owner == plugin]:
        variant = VARIANTS.pop(name)
        if LOSSES.pop(name, None) is not None:
            SOFT_ATTENTION.remove(variant)
        del OWNERS[name]


def _import(name: str, source: Path | EntryPoint) -> Any:
    try:
        if isinstance(source, EntryPoint):
            return source.load()
        spec = importlib.util.spec_from_file_location(f"rationale_plugin_{name}", source)
        assert spec is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        # From the text, since cached bytecode misses an edit made within the same second.
        exec(compile(source.read_bytes(), source, "exec"), vars(module))
    except Exception as error:  # the user's own code, whose faults they can put right
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {each.lineno}" for each in frames if each.filename == str(source)]
        place = f"{source}{''.join(lines[-1:])}" if isinstance(source, Path) else source.value
        raise RationaleError(
            f"The plug-in {name} could not be imported ({place}): {type(error).__name__}: {error}"
        ) from error
    return module


def _add_system(name: str, system: Any, *, title: str) -> None:
    if not hasattr(system, "predict") and not (hasattr(system, "fit") and hasattr(system, "load")):
        raise RationaleError(f"The system {name} needs a method predict, or both fit and load.")
    summary = (system.__doc__ or "").strip().partition("\n")[0]
    supervised = bool(getattr(system, "uses_word_labels", False))
    add_variant(
        Variant(
            name=name,
            title=title,
            description=summary,
            head=None,
            system=system,
            encoders={},
            uses_word_labels=supervised,
        )
    )


def _add(plugin: str, module: Any) -> None:
    adders: dict[str, Any] = {"LOSSES": add_loss, "HEADS": add_head, "SYSTEMS": _add_system}
    declared = {kind: getattr(module, kind, {}) for kind in adders}
    try:
        if not any(declared.values()) or not all(isinstance(d, Mapping) for d in declared.values()):
            raise RationaleError("Define LOSSES, HEADS or SYSTEMS in it: a dictionary by name.")
        for kind, parts in declared.items():
            for name, part in parts.items():
                if not is_name(str(name)) or len(name) > _LONGEST_NAME:
                    raise RationaleError(
                        f'Rename "{name}": use at most {_LONGEST_NAME} letters, digits and hyphens.'
                    )
                title = getattr(part, "title", name.replace("-", " ").capitalize())
                adders[kind](name, part, title=title)
                OWNERS[name] = plugin
    except RationaleError as error:
        _forget(plugin)
        raise RationaleError(f"The plug-in {plugin} cannot be used. {error}") from error


def why_absent(run: str, plugin: Plugin | None) -> str:
    """Return why a run's plug-in cannot be had, or "" if it can. This imports nothing."""
    here = {each.name for each in _installed()} | {Path(each).stem for each in files()}
    if plugin is None or plugin.name in here:
        return ""
    return (
        f"The run {run} needs the plug-in {plugin.name} to score new text. Install it, or "
        f"name its file: rationale --plugin {plugin.name}.py …"
    )


def require(run: Run) -> None:
    """Import the user's plug-ins if the run needs one, and refuse if that one is absent."""
    spec = run.record.spec
    if isinstance(spec, Trained | FromPlugin) and spec.plugin:
        if why := why_absent(run.id, spec.plugin):
            raise RationaleError(why)
        load()


def behind(recipe: Recipe) -> Plugin | None:
    """Return the plug-in that a recipe's variant or loss comes from, if any."""
    variant, loss = recipe.definition, recipe.options.get("loss")
    name = OWNERS.get(recipe.variant) or OWNERS.get(str(loss))
    if name is None:
        return None
    groups = option_groups(variant, recipe.mode, loss).values()
    changed = [phrase for group in groups for phrase in wording.changed(recipe.options, group)]
    return Plugin(name=name, title=variant.title, summary=variant.description, changed=changed)
