"""Add another system's scores, explanations or quotes from a script or a notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

from rationale.actions import console
from rationale.actions.import_scores import ImportScores
from rationale.data.dataset import Dataset
from rationale.data.scores import files, predictions
from rationale.errors import RationaleError
from rationale.operations import score_import
from rationale.options import as_keywords, filled
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@ImportScores.naming_options(as_keywords)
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
    origin = filled(score_import.Origin, {"name": name, **options})
    if isinstance(scores, Mapping) and scores.keys() == splits.keys():
        given = {name: files.from_python(scores[name], origin) for name in splits}
    else:
        given = predictions.by_split(files.from_python(scores, origin), splits, origin)
    is_by_split = isinstance(probabilities, Mapping) and probabilities.keys() == splits.keys()
    if probabilities is not None and not is_by_split:
        raise RationaleError("With several splits, give probabilities as a dictionary by split.")
    with console.in_python() as observer:
        return score_import.import_predictions(
            workspace, chosen, given, origin, observer, probabilities
        )
