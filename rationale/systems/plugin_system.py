"""Run a plug-in's whole system, keep what it learns, and check what it answers."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rationale.data.class_matching import likeliest
from rationale.data.document import Document
from rationale.data.prediction import Prediction, Scores
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.models.encoders.reading import word_count
from rationale.models.recipe import Recipe
from rationale.progress import Progress, silent
from rationale.systems import plugins
from rationale.systems.system import System
from rationale.systems.trained import no_weights
from rationale.workspace.run import Run
from rationale.workspace.run_checks import check_weights
from rationale.workspace.stored import FORMAT, damaged
from rationale.workspace.workspace import Workspace

_ROUNDING = 1e-3  # by how much probabilities may miss a sum of 1


@dataclass(frozen=True)
class Checked:
    """A plug-in's system. Its answers may be lists, and are refused if they do not fit."""

    system: System
    variant: str
    task: Task

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        # Answers are matched by id, so copies of one document go in separate calls.
        calls, copies = defaultdict[int, list[int]](list), Counter[str]()
        for position, document in enumerate(documents):
            calls[copies[document.id]].append(position)
            copies[document.id] += 1
        found: dict[int, Prediction] = {}
        for positions in calls.values():
            answers = self._by_id([documents[position] for position in positions], progress)
            found |= {n: self._checked(documents[n], answers[documents[n].id]) for n in positions}
        return [found[position] for position in range(len(documents))]

    def _by_id(self, documents: Sequence[Document], progress: Progress) -> dict[str, Prediction]:
        unseen = [replace(without_evidence(each), label=None) for each in documents]
        found = self.system.predict(unseen, progress)
        found = list(found) if isinstance(found, Iterable) else []
        if len(found) != len(documents) or not all(isinstance(p, Prediction) for p in found):
            raise RationaleError(
                f"{self.variant} must return one Prediction for each document. Correct its predict."
            )
        by_id = {str(each.id): each for each in found}
        if missing := [each.id for each in documents if each.id not in by_id]:
            raise RationaleError(
                f"{self.variant} returned no Prediction with the id {missing[0]}. Give each one "
                "the id of its document."
            )
        return by_id

    def _checked(self, document: Document, prediction: Prediction) -> Prediction:
        classes, words = len(self.task.classes), len(document)
        query_words = word_count(document) - words
        shapes = {
            "probabilities": (classes,),
            "scores": (words,),
            "unread": (words,),
            "class_scores": (classes, words),
            "query_scores": (query_words,),
            "query_class_scores": (classes, query_words),
        }
        place, changes = f"{self.variant}, document {document.id}", dict[str, Any]()
        for name, shape in shapes.items():
            if (given := getattr(prediction, name)) is not None:
                changes[name] = _numbers(given, shape, f"{place}: {name}")
        if prediction.unread is not None:
            changes["unread"] = changes["unread"].astype(bool)
        if prediction.probabilities is not None:
            changes["probabilities"] = chances = tuple(map(float, prediction.probabilities))
            if min(chances) < 0 or not math.isclose(sum(chances), 1, abs_tol=_ROUNDING):
                raise RationaleError(
                    f"{place}: the probabilities must lie in 0 to 1, and sum to 1."
                )
        prediction = replace(prediction, id=document.id, **changes)
        if prediction.scores is not None or prediction.class_scores is None:
            return prediction
        if prediction.probabilities is None and len(self.task.evidence_classes) > 1:
            raise RationaleError(
                f"{place}: it has class_scores, but no probabilities to say which class's are "
                "measured. Give probabilities, or scores."
            )
        return prediction.for_class(likeliest(self.task.evidence_classes, prediction.probabilities))


def _numbers(given: Any, shape: tuple[int, ...], what: str) -> Scores:
    try:
        values = np.asarray(given, np.float32)
        if values.shape == shape and np.isfinite(values).all():
            return values
        fault = f"it has the shape {values.shape}"
    except (TypeError, ValueError) as error:
        fault = str(error)
    raise RationaleError(
        f"{what} must be finite numbers of shape {shape} ({fault}). Correct its predict."
    )


def learns(recipe: Recipe) -> bool:
    return hasattr(recipe.system, "fit")


def fit(recipe: Recipe, documents: Sequence[Document], task: Task) -> Mapping[str, Any]:
    """Return what the system learns. It sees evidence only if it says that it uses word labels."""
    if not recipe.definition.uses_word_labels:
        documents = [without_evidence(each) for each in documents]
    learned = recipe.system.fit(documents, task, recipe.seed)
    if not isinstance(learned, Mapping):
        raise RationaleError(f"The fit of {recipe.variant} must return a dictionary. Correct it.")
    return learned


def without_evidence(document: Document) -> Document:
    return document.with_segments(
        replace(each, annotations={}, spans=(), corrected=None) for each in document.segments
    )


def start(recipe: Recipe, task: Task, learned: Mapping[str, Any]) -> System:
    system = recipe.system.load(learned) if learns(recipe) else recipe.system
    return Checked(system, recipe.variant, task)


def to_bytes(learned: Mapping[str, Any]) -> bytes:
    """Return a safetensors file of the arrays, with everything else as JSON in its header."""
    arrays = {k: np.ascontiguousarray(v) for k, v in learned.items() if isinstance(v, np.ndarray)}
    try:
        rest = json.dumps({name: each for name, each in learned.items() if name not in arrays})
        return save(arrays, {"format": str(FORMAT), "learned": rest})
    except (TypeError, SafetensorError) as error:
        raise RationaleError(
            f"A plug-in's fit must return arrays of numbers and JSON values, by name ({error})."
        ) from error


def _read(path: Path) -> dict[str, Any]:
    check_weights(path)
    try:
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return {**arrays, **json.loads(file.metadata()["learned"])}
    except (SafetensorError, KeyError, ValueError) as error:
        raise damaged(path, f"not what a plug-in learned ({error})") from error


def reopen(workspace: Workspace, run: Run) -> System:
    record, weights = run.record, workspace.runs.weights(run)
    plugins.require(run)
    recipe = Recipe.make(dataset=record.dataset, variant=record.variant, options=record.options)
    if learns(recipe) and weights is None:
        raise RationaleError(no_weights(run))
    return start(recipe, record.own_task, _read(weights) if weights else {})
