"""Fit a system to a dataset: give it text in its own spacing and order, and reorder its classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rationale.data.class_matching import likeliest
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.spacing import Spacing, respace
from rationale.data.task import Task
from rationale.progress import Progress, silent
from rationale.systems.explainer_methods import Attribution
from rationale.systems.system import Splits, System, score_splits
from rationale.training.result import Result
from rationale.workspace.spec import Adaptation


@dataclass(frozen=True)
class Adapted:
    """A system that reads text as it was trained to, and answers in a dataset's class order."""

    system: System
    adaptation: Adaptation
    source: Spacing | None = None  # that of the documents to come, if it is known

    def changed(self, **changes: object) -> "Adapted":
        return Adapted(self.system, self.adaptation.model_copy(update=changes))

    def explained(self, task: Task, method: str, options: Attribution) -> "Adapted":
        """Return the system with a method's scores in place of its own, for a dataset's task."""
        from rationale.systems.attribution import Attributor

        own_task, order = self.adaptation.own_task or task, self.adaptation.order
        attributor = Attributor(self.system, own_task, method, options, order[1] if order else 1)
        return Adapted(attributor, self.adaptation).changed(speaks_for=None)

    def as_read(self, documents: Sequence[Document]) -> Sequence[Document]:
        """Return the documents as the system is to be given them."""
        if self.adaptation.spacing is not None:
            documents = respace(documents, self.adaptation.spacing, self.source)
        if self.adaptation.text_first:
            documents = [each.with_segments(reversed(each.segments)) for each in documents]
        return documents

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        return list(map(self.reordered, self.system.predict(self.as_read(documents), progress)))

    def score_splits(self, splits: Splits, progress: Progress = silent) -> Result:
        read = {name: self.as_read(documents) for name, documents in splits.items()}
        result = score_splits(self.system, read, progress)
        found = {name: list(map(self.reordered, each)) for name, each in result.predictions.items()}
        return replace(result, predictions=found)

    def reordered(self, prediction: Prediction) -> Prediction:
        """Return the system's prediction in the dataset's order of texts and of classes."""
        order, speaks_for = self.adaptation.order, self.adaptation.speaks_for
        if self.adaptation.text_first:
            prediction = prediction.with_segments(reversed(prediction.segments))
        if order != sorted(order):
            prediction = _in_order(prediction, order)
        if speaks_for is None:
            return prediction
        if not speaks_for:
            return Prediction(id=prediction.id, probabilities=prediction.probabilities)
        return prediction.for_class(likeliest(speaks_for, prediction.probabilities))


def _in_order(prediction: Prediction, order: list[int]) -> Prediction:
    chances = prediction.probabilities and tuple(prediction.probabilities[each] for each in order)
    return replace(prediction, probabilities=chances).with_segments(
        each if each.class_scores is None else replace(each, class_scores=each.class_scores[order])
        for each in prediction.segments
    )
