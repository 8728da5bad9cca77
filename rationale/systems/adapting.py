"""Fit a system to another dataset: give it text in its own spacing, and reorder its classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from rationale.data.class_matching import likeliest
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.spacing import Spacing, respace
from rationale.data.task import Task
from rationale.progress import Progress, silent
from rationale.systems.class_matching import Matching
from rationale.systems.system import Splits, System, score_splits
from rationale.training.result import Result
from rationale.workspace.run_record import RunRecord

_TASK, _ORDER = TypeAdapter(Task), TypeAdapter(list[int])
_SOME_CLASSES: TypeAdapter[list[int] | None] = TypeAdapter(list[int] | None)


def own_task(record: RunRecord) -> Task:
    """Return the task that the run's model was made for, whichever dataset it was applied to."""
    own = record.details.get("own_task")
    return record.task if own is None else _TASK.validate_python(own)


def order_of(record: RunRecord) -> list[int]:
    """Return the model's own label for each class of the run's dataset."""
    return _ORDER.validate_python(record.details.get("order", range(len(record.task.classes))))


def adapted(record: RunRecord, task: Task, matching: Matching) -> RunRecord:
    """Return the record as it would be for a dataset with this task."""
    names = record.task.classes
    found = matching.find(task, names, f"the run {record.id}")
    labels = [names.index(name) for name in found]
    labels = [1 - labels[0], *labels] if task.has_two_classes else labels
    own, order = own_task(record), [order_of(record)[label] for label in labels]
    details = {**record.details, "own_task": _TASK.dump_python(own, mode="json"), "order": order}
    return record.model_copy(update={"task": task, "details": details})


def speaking_for(record: RunRecord) -> list[int] | None:
    """Return the dataset's evidence classes that the model's word scores speak for.

    None says that they never speak for any other class.
    """
    own, order = own_task(record).evidence_classes, order_of(record)
    shared = [label for label in record.task.evidence_classes if order[label] in own]
    return None if len(shared) == len(own) else shared


@dataclass(frozen=True)
class Adapted:
    """A system that reads text as it was trained to, and answers in a dataset's class order."""

    system: System
    spacing: Spacing | None  # None reads each text as it is
    order: list[int]  # the system's own label for each of the dataset's classes; [] keeps them
    text_first: bool = False  # it reads the text before the query, so the two change places
    speaks_for: list[int] | None = None  # as `speaking_for` gives it

    @classmethod
    def of(cls, system: System, spacing: Spacing | None, details: Mapping[str, object]) -> Adapted:
        """Wrap the system as the spacing and details of a run's record say."""
        order = _ORDER.validate_python(details.get("order", []))
        speaks_for = _SOME_CLASSES.validate_python(details.get("speaks_for"))
        return cls(system, spacing, order, bool(details.get("text_first")), speaks_for)

    def respaced(self, documents: Sequence[Document]) -> Sequence[Document]:
        return documents if self.spacing is None else respace(documents, self.spacing)

    def as_read(self, documents: Sequence[Document]) -> Sequence[Document]:
        """Return the documents as the system is to be given them."""
        documents = self.respaced(documents)
        return list(map(_swapped, documents)) if self.text_first else documents

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        return list(map(self.reordered, self.system.predict(self.as_read(documents), progress)))

    def score_splits(self, splits: Splits, progress: Progress) -> Result:
        read = {name: self.as_read(documents) for name, documents in splits.items()}
        result = score_splits(self.system, read, progress)
        found = {name: list(map(self.reordered, each)) for name, each in result.predictions.items()}
        return replace(result, predictions=found)

    def reordered(self, prediction: Prediction) -> Prediction:
        """Return the system's prediction in the dataset's order of texts and of classes."""
        if self.text_first:
            prediction = replace(
                prediction,
                scores=prediction.query_scores,
                class_scores=prediction.query_class_scores,
                query_scores=prediction.scores,
                query_class_scores=prediction.class_scores,
            )
        if self.order != sorted(self.order):
            prediction = self._in_class_order(prediction)
        if self.speaks_for is None:
            return prediction
        if not self.speaks_for:
            return Prediction(id=prediction.id, probabilities=prediction.probabilities)
        return prediction.for_class(likeliest(self.speaks_for, prediction.probabilities))

    def _in_class_order(self, prediction: Prediction) -> Prediction:
        chances = prediction.probabilities
        rows, of_query = prediction.class_scores, prediction.query_class_scores
        return replace(
            prediction,
            probabilities=chances and tuple(chances[label] for label in self.order),
            class_scores=None if rows is None else rows[self.order],
            query_class_scores=None if of_query is None else of_query[self.order],
        )


def _swapped(document: Document) -> Document:
    assert document.query_part is not None
    text = replace(document, query_part=None)
    return replace(document.query_part, id=document.id, query_part=text)
