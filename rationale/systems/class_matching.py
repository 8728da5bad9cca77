"""Fit a model to a dataset: which label is which class, and which text of a pair comes first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rationale.data.class_matching import LabelMatcher, is_number, named
from rationale.data.dataset import About
from rationale.data.task import Task
from rationale.errors import RationaleError

# An inference model reads the premise first. For each kind of query: is the text the premise?
_TEXT_IS_PREMISE = {"Premise": False, "Hypothesis": True, "Claim": True}


@dataclass(frozen=True, kw_only=True)
class Matching:
    """What the user said of how a model fits a dataset."""

    positive: str | None = None  # the model's label for class 1 of two
    labels: Mapping[str, str] = field(default_factory=dict)  # by the name of the dataset's class
    text_first: bool | None = None  # whether the model reads the text before the query
    notice: Callable[[str], None] = lambda message: None

    def find(self, task: Task, labels: Sequence[str], model: str) -> list[str]:
        """Return the model's label for each class, or ask for one that no name settles.

        Of two classes, the label of class 1 may come alone: it is set against all the others.
        """
        matcher = self._matcher(task)
        found = dict(zip(matcher.match(labels), labels, strict=True))
        wanted = range(len(task.classes))
        if task.has_two_classes:
            has_both = {0, 1} <= found.keys()
            if self.positive or len(labels) <= 2 or (matcher.singles_out and not has_both):
                wanted = range(1, 2)
        if unclear := [label for label in wanted if label not in found]:
            name = task.classes[unclear[-1] if task.has_two_classes else unclear[0]]
            raise RationaleError(
                f"Say which label of {model} means {name}. It has {', '.join(labels)}.",
                "positive" if unclear[-1] == 1 == wanted[-1] else "labels",
                labels,
            )
        return [found[label] for label in wanted]

    def _matcher(self, task: Task) -> LabelMatcher:
        if self.positive is None:
            return LabelMatcher(task.classes, self.labels)
        if not task.has_two_classes:
            raise RationaleError(
                f"One positive label is for two classes, and the dataset has {len(task.classes)}. "
                "Leave it out to match them by name, or give a label for each class.",
                "labels",
            )
        return LabelMatcher(task.classes, {**self.labels, task.classes[1]: self.positive})

    def reads_text_first(
        self, about: About, labels: Sequence[str], model: str, otherwise: bool | None = None
    ) -> bool:
        """Return whether the model is to read the text before the query, or ask."""
        if not about.has_query:
            if self.text_first:
                raise RationaleError(
                    "The dataset has no query, so no text comes first.", "text_first"
                )
            return False
        for answer in (self.text_first, settled_order(about, labels), otherwise):
            if answer is not None:
                return answer
        raise RationaleError(
            f"Each document has two texts, and {model} does not say which it reads first. Say how "
            "it was trained: an inference model reads the premise first.",
            "text_first",
        )


def settled_order(about: About, labels: Sequence[str]) -> bool | None:
    """Return whether a model with these labels reads the text first, or None if that is unknown."""
    infers = named("entailment", labels) is not None
    if infers or (about.query_name == "Premise" and labels and all(map(is_number, labels))):
        return _TEXT_IS_PREMISE.get(about.query_name)
    return None
