"""Find a researcher's own variants, in Python files and in installed packages.

Only what the user names is imported: the files in RATIONALE_PLUGINS, and entry points. A run
records its plug-in's name, and never a path to import.
"""

import importlib.util
import os
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from threading import RLock
from typing import Any

from rationale.errors import RationaleError
from rationale.models.recipe import Recipe, option_groups
from rationale.models.variants import VARIANTS
from rationale.models.variants.variant import Variant
from rationale.systems import wording
from rationale.systems.system import Description
from rationale.workspace.run_record import RunRecord
from rationale.workspace.stored import is_name

VARIABLE, GROUP = "RATIONALE_PLUGINS", "rationale.plugins"
_LONGEST_NAME = 40  # it becomes part of a run's id

OWNERS: dict[str, str] = {}  # the plug-in of each variant that came from one
_loaded: dict[str, object] = {}  # each plug-in as it was imported, so that an edit is noticed
_lock = RLock()


def files() -> list[str]:
    named = os.environ.get(VARIABLE, "").split(os.pathsep)
    return [str(Path(each).expanduser().absolute()) for each in named if each]


def use(paths: Iterable[str | Path]) -> None:
    """Add files to the plug-ins of this process, and of those that it starts."""
    added = (str(Path(each).expanduser().absolute()) for each in paths)
    os.environ[VARIABLE] = os.pathsep.join(dict.fromkeys([*files(), *added]))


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
            version = (source, source.read_bytes()) if isinstance(source, Path) else source
            if _loaded.get(name) != version:
                _forget(name)
                _add(name, _import(name, source))
                _loaded[name] = version
    return VARIANTS


def _forget(plugin: str) -> None:
    _loaded.pop(plugin, None)
    for name in [name for name, owner in OWNERS.items() if owner == plugin]:
        del VARIANTS[name], OWNERS[name]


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


def _add(plugin: str, module: Any) -> None:
    variants = getattr(module, "VARIANTS", None)
    if not isinstance(variants, list | tuple) or not all(isinstance(v, Variant) for v in variants):
        raise RationaleError(
            f"The plug-in {plugin} must define VARIANTS, a list of rationale.plugins.Variant."
        )
    for variant in variants:
        if variant.name in VARIANTS:
            fault = "is taken"
        elif not is_name(variant.name) or len(variant.name) > _LONGEST_NAME:
            fault = f"must be at most {_LONGEST_NAME} letters, digits and hyphens"
        elif (variant.head is None) == (variant.system is None):
            fault = "needs either a head or a system"
        else:
            VARIANTS[variant.name], OWNERS[variant.name] = variant, plugin
            continue
        _forget(plugin)
        raise RationaleError(f'In the plug-in {plugin}, the variant "{variant.name}" {fault}.')


def why_absent(record: RunRecord) -> str:
    """Return why the run's plug-in cannot be had, or "" if it can. This imports nothing."""
    here = {each.name for each in _installed()} | {Path(each).stem for each in files()}
    if record.plugin is None or record.plugin in here:
        return ""
    return (
        f"The run {record.id} needs the plug-in {record.plugin} to score new text. Install it, or "
        f"name its file: rationale --plugin {record.plugin}.py …"
    )


def require(record: RunRecord) -> None:
    """Import the user's plug-ins if the run needs one, and refuse if its variant is not there."""
    if record.plugin is not None and record.variant not in load():
        raise RationaleError(
            why_absent(record)
            or f"The plug-in {record.plugin} has no variant {record.variant} now. Restore it."
        )


def record_fields(recipe: Recipe) -> dict[str, Any]:
    """Return what a run must record of its plug-in, to be described where that is absent."""
    if recipe.variant not in OWNERS:
        return {}
    variant = recipe.definition
    groups = option_groups(variant, recipe.mode, recipe.options.get("loss")).values()
    changed = [phrase for group in groups for phrase in wording.changed(recipe.options, group)]
    details = {"title": variant.title, "summary": variant.description, "changed": changed}
    return {"plugin": OWNERS[recipe.variant], "details": details}


def describe(record: RunRecord) -> Description:
    """Describe a run from its record alone, as for a plug-in's variant or a later release's."""
    details: dict[str, Any] = record.details
    return Description(
        title=str(details.get("title", record.variant)),
        summary=str(details.get("summary", "A system that this release does not know.")),
        details=tuple(map(str, details.get("changed", ()))),
    )
