"""See whether a document classifier looks at the words that people marked as evidence.

`dir(rationale)` lists the public interface: these names, and a function for each command. They
load when first used, so that importing a part of the package costs only that part.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_HOMES = {
    "Head": "models.heads.head",
    "Output": "models.heads.head",
    "Prediction": "data.prediction",
    "RationaleError": "errors",
    "RecordingCallback": "operations.recording",
    "Rule": "evaluation.rules",
    "Workspace": "workspace.workspace",
    "add_scores": "actions.add_scores",
    "option": "options",
    "record_model": "operations.recording",
    "show": "api",
}


def __dir__() -> list[str]:
    return [*_HOMES, *import_module("rationale.api").functions()]


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name in _HOMES:
        return getattr(import_module(f"rationale.{_HOMES[name]}"), name)
    # `from rationale import access` asks here first, and must not load every action.
    if not name.startswith("_") and find_spec(f"rationale.{name}") is None and name in __dir__():
        return import_module("rationale.api").functions()[name]
    raise AttributeError(f"module 'rationale' has no attribute {name!r}")
