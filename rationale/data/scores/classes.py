"""Match the labels that another system uses to a dataset's classes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rationale.data.importers.labels import plain, same_class
from rationale.data.importers.record import BadRecordError, scalar, shorten
from rationale.data.task import EVEN_CHANCE, Probabilities, Task, predicted_class, two_classes
from rationale.errors import RationaleError

PREDICTED = "predicted"
_ROUNDING = 0.02  # how far from 1 probabilities may sum


@dataclass(frozen=True)
class Classes:
    task: Task
    given: Mapping[str, str] = field(default_factory=dict)  # the system's label, by class name
    shown: str | None = None  # whose scores to keep: a class's name, or PREDICTED

    def __post_init__(self) -> None:
        for name in {*self.given, self.shown or PREDICTED} - {PREDICTED}:
            if _bare(name) not in map(_bare, self.task.classes):
                known = ", ".join(self.task.classes)
                raise RationaleError(f"The dataset has no class {name}. Choose one of {known}.")

    def __len__(self) -> int:
        return len(self.task.classes)

    def find(self, label: object) -> int | None:
        """Return the class that a name or a number stands for, or None if there is none."""
        label = label.item() if isinstance(label, np.generic) else label
        text = scalar(int(label) if isinstance(label, bool) else label) or ""
        names = [_bare(name) for name in self.task.classes]
        given = {_bare(theirs): names.index(_bare(ours)) for ours, theirs in self.given.items()}
        if (bare := _bare(text)) in given:
            return given[bare]
        if bare in names:
            found = [names.index(bare)]
        elif bare.isdecimal():
            found = [label for label in range(len(self)) if str(label) == bare]
        else:
            found = [n for n, name in enumerate(self.task.classes) if same_class(name, text)]
        if len(self) == 2 and len(given) == 1 and bare:  # the user named the other label
            return 1 - next(iter(given.values()))
        return found[0] if len(found) == 1 and found[0] not in given.values() else None

    def label(self, label: object) -> int:
        """Return the class that a name or a number stands for, or refuse it."""
        found = self.find(label)
        if found is None and self.task.classes[0] == f"not {self.task.classes[-1]}":
            return 0  # the importer joined all other labels in this class
        if found is None:
            raise BadRecordError(
                f"the label {shorten(label)} is none of the classes "
                f"{', '.join(self.task.classes)}. Say which it means, with --label CLASS=LABEL."
            )
        return found

    def order(self, labels: Sequence[object]) -> list[int]:
        """Return the class of each label. No two may be the same."""
        found = [self.find(label) for label in labels]
        if len(self) == len(labels) == 2 and found.count(None) == 1:
            known = found[0] if found[1] is None else found[1]
            found = [1 - (known or 0) if each is None else each for each in found]
        if None in found or len(set(found)) < len(found):
            raise BadRecordError(
                f"its classes {', '.join(map(str, labels))} are not the dataset's, "
                f"{', '.join(self.task.classes)}. Say which is which, with --label CLASS=LABEL, "
                "or choose one field with --field."
            )
        return [each for each in found if each is not None]

    def to_show(self, chances: Sequence[float] | None, among: Sequence[int]) -> int:
        """Return the class whose scores are measured. `among` are the classes that have any."""
        if self.shown == PREDICTED:
            if chances is None:
                raise BadRecordError("it does not say which class was predicted. Name the class.")
            return predicted_class(chances)
        if self.shown is not None:
            return [_bare(name) for name in self.task.classes].index(_bare(self.shown))
        if len(self) == 2:
            return 1 if 1 in self.task.evidence_classes else 0
        wanted = [label for label in among if label in self.task.evidence_classes] or among
        return max(wanted, key=lambda label: chances[label] if chances else 0)

    def certain(self, label: int) -> Probabilities:
        return tuple(float(each == label) for each in range(len(self)))

    def probabilities(self, row: Mapping[str, Any]) -> Probabilities | None:
        """Return what a row says of the class: probabilities, or else a label."""
        given = row.get("probabilities")
        if (one := row.get("probability")) is not None and given is None:
            given = one if isinstance(one, Mapping) or np.ndim(one) else [one]
        if given is not None:
            return self._listed(given, row.get("classes"))
        if row.get("prediction") is None:
            return None
        label = self.label(row["prediction"])
        if len(self) == 2 and (sureness := row.get("confidence")) is not None:
            # Some tools give the probability of the predicted class, and some that of label 1.
            chance = EVEN_CHANCE + abs(_chance(sureness) - EVEN_CHANCE)
            return two_classes(chance if label else 1 - chance)
        return self.certain(label)

    def _listed(self, given: Any, names: Sequence[object] | None) -> Probabilities | None:
        if isinstance(given, Mapping):
            names, given = list(given), list(given.values())
            if len(self) == 2 and (1 in (found := [self.find(name) for name in names])):
                return two_classes(_chance(given[found.index(1)]))
        chances = [_chance(each) for each in given]
        if len(chances) == 1 and len(self) == 2:
            return two_classes(chances[0])
        if len(chances) != len(self) or abs(sum(chances) - 1) > _ROUNDING:
            raise BadRecordError(
                f"it has {len(chances)} probabilities that sum to {sum(chances):.3g}. Give one "
                f"for each of {', '.join(self.task.classes)}, with a sum of 1."
            )
        order = self.order(names if names and len(names) == len(self) else range(len(self)))
        return tuple(chances[order.index(label)] for label in range(len(self)))


def _chance(value: Any) -> float:
    if not 0 <= float(value) <= 1:
        raise BadRecordError(f"the probability {value} is not between 0 and 1.")
    return float(value)


def _bare(name: str) -> str:
    """Drop case, spaces, joining signs, and the LABEL_ of a label that nobody named."""
    return re.sub(r"^label_(?=\d+$)|(?<=\w)[\s_-]+", "", plain(name))
