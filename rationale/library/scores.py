"""Add another system's scores from a script or a notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rationale.errors import RationaleError
from rationale.library.notices import AS_WARNINGS
from rationale.operations import score_import
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def add_scores(
    workspace: Workspace,
    *,
    dataset: str,
    split: str,
    scores: Mapping[str, ArrayLike] | Sequence[ArrayLike],
    probabilities: Mapping[str, float] | Sequence[float] | None = None,
    name: str = "My scores",
    uses_word_labels: bool = False,
) -> Run:
    """Store one score a word as a run: by document id, or for all documents in their order."""
    ids = workspace.dataset(dataset).split(split).ids

    def by_id(values: Any, what: str) -> Mapping[str, Any]:
        if not isinstance(values, Mapping) and len(values) != len(ids):
            raise RationaleError(
                f"The {split} split of {dataset} has {len(ids)} documents, but there are {what} "
                f"for {len(values)}. Give them for all, or as a dictionary by id."
            )
        return values if isinstance(values, Mapping) else dict(zip(ids, values, strict=True))

    chances = {} if probabilities is None else by_id(probabilities, "probabilities")
    rows = (
        (f"Document {id}", {"id": id, "scores": _listed(each), "probability": chances.get(id)})
        for id, each in by_id(scores, "scores").items()
    )
    return score_import.import_predictions(
        workspace, rows, dataset, split, AS_WARNINGS, name=name, uses_word_labels=uses_word_labels
    )


def _listed(values: Any) -> Any:
    """Arrays, tensors and series all have `tolist`."""
    return (
        values.tolist()
        if hasattr(values, "tolist")
        else list(np.atleast_1d(np.array(values, object)))
    )
