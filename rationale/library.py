"""The calls that a script or a notebook makes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rationale.data.dataset import Dataset
from rationale.data.formats.choices import Choices
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.figures.exports import html
from rationale.figures.scene import Scene
from rationale.jobs import explaining, importing, training
from rationale.models.recipe import Recipe
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_WARNING = Observer(notice=lambda message: warnings.warn(message, stacklevel=4))


def train(
    workspace: Workspace,
    *,
    dataset: str,
    variant: str,
    encoder: str | None = None,
    mode: str = "frozen",
    seed: int = 1,
    **options: bool | int | float | str,
) -> Run:
    """Train in this process and store the run. For the options: `rationale variants VARIANT`."""
    recipe = Recipe.make(
        dataset=dataset, variant=variant, encoder=encoder, mode=mode, seed=seed, options=options
    )
    return training.train(workspace, recipe, Observer())


def import_dataset(
    workspace: Workspace, source: str | Path, *, name: str, replace: bool = False, **choices: Any
) -> Dataset:
    """The choices are those of `rationale data import`. What it reports comes as warnings."""
    if unknown := sorted(choices.keys() - vars(Choices()).keys()):
        raise RationaleError(
            f"There is no choice {unknown[0]}. Give any of {', '.join(vars(Choices()))}."
        )
    if isinstance(choices.get("evidence_labels"), str):
        choices["evidence_labels"] = (choices["evidence_labels"],)
    if choices.get("positive") is not None:
        choices["positive"] = str(choices["positive"])
    return importing.import_dataset(
        workspace, source, name, Choices(**choices), _WARNING, replacing=replace
    )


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
    return importing.import_predictions(
        workspace, rows, dataset, split, _WARNING, name=name, uses_word_labels=uses_word_labels
    )


def _listed(values: Any) -> Any:
    """Arrays, tensors and series all have `tolist`."""
    return (
        values.tolist()
        if hasattr(values, "tolist")
        else list(np.atleast_1d(np.array(values, object)))
    )


def explain(
    workspace: Workspace,
    model: str,
    *,
    dataset: str,
    method: str = "integrated-gradients",
    split: str | None = None,
    positive: str | None = None,
    **options: int | str,
) -> Run:
    """Attribute the predictions of a run, by its id, or of a Hugging Face classifier."""
    return explaining.explain(
        workspace, model, dataset, method, split=split, positive=positive, options=options
    )


@dataclass(frozen=True, repr=False)
class Comparison:
    """A notebook shows it inline. `html` is a whole page that needs no network."""

    html: str

    def _repr_html_(self) -> str:
        # A frame of its own keeps the view's styles and keys apart from the notebook's.
        return (
            '<iframe title="Evidence beside word scores" sandbox="allow-scripts" '
            f'style="width: 100%; height: 620px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def show(
    dataset: Dataset, *runs: Run, split: str, document: str | None = None, rule: Rule | None = None
) -> Comparison:
    """A document's evidence beside the runs' words. By default the split's first document."""
    scene = Scene.of(dataset, split, document or dataset.split(split).ids[0], runs)
    return Comparison(html.figure(scene.having(rule=rule)))
