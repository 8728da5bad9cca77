"""Read what the rows of another system's output say of the classes.

A bare number, or a place in a list of `probabilities` or `class_scores`, is the dataset's own
number for a class: `Document.label`.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rationale.data.class_matching import LabelMatcher, abstains, is_number, likeliest, meaning
from rationale.data.scores.choices import PREDICTED
from rationale.data.tables.cells import BadRecordError, scalar, shorten
from rationale.data.task import EVEN_CHANCE, Probabilities, Task, two_classes

_ROUNDING = 0.02  # how far from 1 probabilities may sum
_LEAST_LEAD = 1e-6  # over an even chance, so that a predicted class wins its own tie


class Classes:
    def __init__(
        self, task: Task, given: Mapping[str, str] | None = None, shown: str | None = None
    ) -> None:
        """`given` is the system's label by class. `shown` is a class's name, or PREDICTED."""
        self.task, self.shown = task, shown
        self._matcher = LabelMatcher(task.classes, given)
        self._shown_class = self._matcher.own(shown) if shown and shown != PREDICTED else None

    def __len__(self) -> int:
        return len(self.task.classes)

    def among(self, used: Collection[str]) -> "Classes":
        """Return the classes for a file whose rows use these labels."""
        wider = Classes(self.task, shown=self.shown)
        wider._matcher = self._matcher.among(used)
        return wider

    def find(self, label: object) -> int | None:
        """Return the class that a name or a number stands for, or None if there is none."""
        text = as_text(label) or ""
        found = self._matcher.find(text)
        return self._by_own_number(text) if found is None else found

    def _by_own_number(self, text: str) -> int | None:
        """Read a bare number as `Document.label`, unless it could also mean another class."""
        meanings, given = list(map(meaning, self.task.classes)), self._matcher.given
        is_renumbered = any(is_number(theirs) and theirs != str(n) for theirs, n in given.items())
        if is_renumbered or meanings == [1, 0] or any(map(is_number, self.task.classes)):
            return None
        numbers = {str(label): label for label in range(len(self))}
        if len(self) == 2:
            numbers |= {"False": 0, "True": 1}
        found = meaning(text) if meanings == [0, 1] else numbers.get(text)
        return None if found in given.values() else found

    def label(self, label: object) -> int:
        """Return the class that a name or a number stands for, or ask which it is."""
        if (found := self.find(label)) is None:
            raise BadRecordError(
                f"the label {shorten(label)} is none of the classes "
                f"{', '.join(self.task.classes)}. Say which it means, as CLASS=LABEL.",
                "labels",
            )
        return found

    def order(self, labels: Sequence[object] | None) -> list[int]:
        """Return the class of each of a system's labels, or of each place in an unnamed list."""
        if not labels:
            if not any(map(is_number, self._matcher.given)):
                return list(range(len(self)))
            labels = range(len(self))
        found = self._matcher.match([as_text(label) or "" for label in labels])
        if None in found:
            found = list(map(self.find, labels))
        if None in found or len(set(found)) < len(found):
            raise BadRecordError(
                f"its classes {', '.join(map(str, labels))} are not the dataset's, "
                f"{', '.join(self.task.classes)}. Say which is which, as CLASS=LABEL, or choose "
                "one of them as the field with the scores.",
                "labels",
            )
        return [each for each in found if each is not None]

    def to_show(self, chances: Sequence[float] | None, among: Sequence[int]) -> int:
        """Return the class whose scores are measured. `among` are the classes that have any."""
        if self._shown_class is not None:
            return self._shown_class
        evidence = self.task.evidence_classes
        scored = [label for label in evidence if label in among] or evidence
        if chances is None and (self.shown == PREDICTED or (len(scored) > 1 and len(among) > 1)):
            raise BadRecordError(
                "it does not say which class was predicted, and so whose scores are measured. Give "
                "its probabilities, or name a class.",
                "shown_class",
            )
        if chances and self.shown == PREDICTED:
            return likeliest(range(len(self)), chances)
        # Of two classes, one's signed scores are the other's reversed.
        return likeliest(evidence if chances and len(self) == 2 else scored, chances)

    def certain(self, label: int) -> Probabilities:
        return tuple(float(each == label) for each in range(len(self)))

    def probabilities(self, row: Mapping[str, Any]) -> Probabilities | None:
        """Return what a row says of the class: probabilities, or else a label."""
        given = row.get("probabilities")
        if (one := row.get("probability")) is not None and given is None:
            given = one if isinstance(one, Mapping | list) else [one]
        if given is not None:
            return self._listed(given, row.get("classes"))
        said = as_text(row.get("prediction"))
        if said is None or (abstains(said) and self.find(said) is None):
            return None
        label = self.label(said)
        if len(self) == 2 and (sureness := row.get("confidence")) is not None:
            # Some tools give the probability of the predicted class, and some that of label 1.
            chance = EVEN_CHANCE + max(abs(_chance(sureness) - EVEN_CHANCE), _LEAST_LEAD)
            return two_classes(chance if label else 1 - chance)
        return self.certain(label)

    def _listed(self, given: Any, names: Sequence[object] | None) -> Probabilities | None:
        if isinstance(given, Mapping):
            names, given = list(given), list(given.values())
            found = list(map(self.find, names))
            if len(self) == 2 and 1 in found and (len(found) <= 2 or self._matcher.singles_out):
                return two_classes(_chance(given[found.index(1)]))
            if len(self) == 2 and len(found) == 1:
                self.label(names[0])  # it is class 0, or else refused
                return two_classes(1 - _chance(given[0]))
        chances = [_chance(each) for each in given]
        if len(chances) == 1 and len(self) == 2:
            return two_classes(chances[0])
        if len(chances) != len(self) or abs(sum(chances) - 1) > _ROUNDING:
            raise BadRecordError(
                f"it has {len(chances)} probabilities that sum to {sum(chances):.3g}. Give one "
                f"for each of {', '.join(self.task.classes)}, with a sum of 1."
            )
        order = self.order(names if names and len(names) == len(self) else None)
        return tuple(chances[order.index(label)] for label in range(len(self)))


def _chance(value: Any) -> float:
    if not 0 <= float(value) <= 1:
        raise BadRecordError(f"the probability {value} is not between 0 and 1.")
    return float(value)


def as_text(label: object) -> str | None:
    """Return one label as text, from a list of one too. An empty cell is None."""
    return scalar(label[0] if isinstance(label, list) and len(label) == 1 else label)
