"""What is predicted: the classes, which of them hold evidence, and whether there is a query."""

from collections.abc import Sequence
from dataclasses import dataclass

Probabilities = tuple[float, ...]  # one for each class, in the order of `Task.classes`

EVEN_CHANCE = 0.5


@dataclass(frozen=True, kw_only=True)
class Task:
    classes: tuple[str, ...] = ("negative", "positive")  # in the order of `Document.label`
    evidence_classes: tuple[int, ...] = (1,)  # the labels for which words can be evidence
    has_query: bool = False

    @property
    def has_two_classes(self) -> bool:
        return len(self.classes) == 2


def predicted_class(probabilities: Sequence[float]) -> int:
    """Return the most probable label. Of two classes, an even chance goes to label 1."""
    if len(probabilities) == 2:
        return int(probabilities[1] >= EVEN_CHANCE)
    return max(range(len(probabilities)), key=probabilities.__getitem__)


def two_classes(probability: float | None) -> Probabilities | None:
    """Return the probabilities of labels 0 and 1, given that of label 1."""
    return None if probability is None else (1 - probability, probability)
