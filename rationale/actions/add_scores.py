"""Add another system's scores, explanations or quotes from a script or a notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

from rationale.actions import console
from rationale.data.dataset import Dataset, Split
from rationale.data.importers.json_rows import Row
from rationale.data.scores import files, predictions
from rationale.data.scores.explainers import listed
from rationale.errors import RationaleError
from rationale.operations import score_import
from rationale.options import filled
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def add_scores(
    workspace: Workspace,
    *,
    dataset: str | Dataset,
    split: str | Sequence[str],
    scores: Any,
    probabilities: Any = None,
    name: str = "My scores",
    **options: object,
) -> Run:
    """Store what a system gave for each document as a run. What did not fit comes as warnings.

    `scores` is a dictionary by document id, a list in the split's order, a data frame, a file, or
    SHAP's or Inseq's output for many documents. For one document it holds a score for each word,
    (token, score) pairs, an object of LIME, SHAP, Captum or Inseq, a list of quotes, or a language
    model's answer. With several splits, `scores` and `probabilities` are dictionaries by split.

    The other options are those of `import_scores`.
    """
    chosen = workspace.dataset(dataset if isinstance(dataset, str) else dataset.id)
    splits = {name: chosen.split(name) for name in ([split] if isinstance(split, str) else split)}
    if isinstance(split, str):
        scores, probabilities = {split: scores}, {split: probabilities}
    if isinstance(scores, Mapping) and scores.keys() == splits.keys():
        given = {name: files.from_python(scores[name]) for name in splits}
    else:
        given = predictions.by_split(files.from_python(scores), splits)
    if probabilities is not None:
        if not isinstance(probabilities, Mapping) or probabilities.keys() != splits.keys():
            raise RationaleError(
                "With several splits, give probabilities as a dictionary by split."
            )
        given = {name: _joined(given[name], probabilities[name], splits[name]) for name in splits}
    origin = filled(score_import.Origin, {"name": name, **options})
    with console.in_python() as observer:
        return score_import.import_predictions(workspace, chosen, given, origin, observer)


def _joined(rows: list[Row], probabilities: Any, split: Split) -> list[Row]:
    """Return the rows with each one's probability, probabilities by class, or predicted label."""
    if probabilities is None:
        return rows
    by_id, ids = files.keyed(probabilities), [row.get("id") for _, row in rows]
    if by_id is not None:
        if None in ids and len(rows) != len(split):
            raise RationaleError("The probabilities go by id, so give the scores by id too.")
        by_id = {str(id): each for id, each in by_id.items()}
        values = [by_id.get(split.ids[n] if id is None else str(id)) for n, id in enumerate(ids)]
    elif None not in ids and len(probabilities) == len(split):
        in_order = dict(zip(split.ids, probabilities, strict=True))
        values = [in_order.get(str(id)) for id in ids]
    elif len(probabilities) == len(rows):
        values = list(probabilities)
    else:
        raise RationaleError(
            f"There are scores for {len(rows)} documents, but probabilities for "
            f"{len(probabilities)}. Give them for all, or as a dictionary by id."
        )
    joined = []
    for (place, row), value in zip(rows, map(listed, values), strict=True):
        said = {"prediction" if isinstance(value, str) else "probability": value}
        joined.append((place, row if value is None else row | {"probabilities": None} | said))
    return joined
