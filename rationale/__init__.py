"""See whether a document classifier looks at the words that people marked as evidence.

The names in `__all__` are the public interface. They load when first used, so that importing a
part of the package costs only that part.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rationale.data.prediction import Prediction
    from rationale.errors import RationaleError
    from rationale.evaluation.rules import Rule
    from rationale.library.datasets import import_dataset
    from rationale.library.recording import RecordingCallback, record_model
    from rationale.library.running import explain, train
    from rationale.library.scores import add_scores
    from rationale.library.showing import show
    from rationale.models.heads.head import Head, Output
    from rationale.models.options import option
    from rationale.workspace.workspace import Workspace

__all__ = [
    "Head",
    "Output",
    "Prediction",
    "RationaleError",
    "RecordingCallback",
    "Rule",
    "Workspace",
    "add_scores",
    "explain",
    "import_dataset",
    "option",
    "record_model",
    "show",
    "train",
]

_HOMES = {
    "Head": "models.heads.head",
    "Output": "models.heads.head",
    "Prediction": "data.prediction",
    "RationaleError": "errors",
    "RecordingCallback": "library.recording",
    "Rule": "evaluation.rules",
    "Workspace": "workspace.workspace",
    "add_scores": "library.scores",
    "explain": "library.running",
    "import_dataset": "library.datasets",
    "option": "models.options",
    "record_model": "library.recording",
    "show": "library.showing",
    "train": "library.running",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rationale' has no attribute {name!r}")
    return getattr(import_module(f"rationale.{_HOMES[name]}"), name)
