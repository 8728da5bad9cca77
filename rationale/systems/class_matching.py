"""Match a model's labels to a dataset's classes: by name, or as the user says."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rationale.data.task import Task
from rationale.errors import RationaleError

_SHORTEST_ABBREVIATION = 3  # "pos" stands for "positive"


@dataclass(frozen=True, kw_only=True)
class Matching:
    """How the user said that a model fits a dataset, and how to tell them what was assumed."""

    positive: str | None = None  # the model's label for class 1 of two
    labels: Mapping[str, str] = field(default_factory=dict)  # by the name of the dataset's class
    text_first: bool = False  # a hub classifier is to read the text before the query
    notice: Callable[[str], None] = lambda message: None
    assumed: list[str] = field(default_factory=list)  # the notices so far, for the run's record

    def assume(self, message: str) -> None:
        self.assumed.append(message)
        self.notice(message)

    def find(
        self, task: Task, labels: Sequence[str], model: str, *, in_order: bool = False
    ) -> list[str]:
        """Return the model's label for each class; of two classes, only that for class 1.

        Two labels that no name matches are taken in order, with a notice, if `in_order` allows it
        or if one side has mere numbers for names. Anything else that is unclear is refused.
        """
        given = self._given(task, labels, model)
        found = dict(given)
        for name in task.classes:
            alike = _alike(name, [each for each in labels if each not in found.values()])
            if name not in found and alike is not None:
                found[name] = alike
        numbered = any(all(_plain(n).isdecimal() for n in side) for side in (labels, task.classes))
        if numbered and len(found) < len(task.classes):
            found = given  # the 1 of classes 1 and 2 is not the 1 of labels 0 and 1
        if task.has_two_classes and len(labels) == 2 and task.classes[0] in found:
            (other,) = (label for label in labels if label != found[task.classes[0]])
            found[task.classes[1]] = other
        wanted = task.classes[1:] if task.has_two_classes else task.classes
        if all(name in found for name in wanted):
            return [found[name] for name in wanted]
        if task.has_two_classes and len(labels) <= 2 and not found and (in_order or numbered):
            self.assume(
                f"No label of {model} is named like a class of the dataset, so its label "
                f'"{labels[-1]}" was taken to mean "{wanted[0]}". If it does not, start again '
                "with --positive LABEL."
            )
            return [labels[-1]]
        unclear = next(name for name in wanted if name not in found)
        flag = "--positive LABEL" if task.has_two_classes else f'--label "{unclear}=LABEL"'
        raise RationaleError(
            f"Say which label of {model} means {unclear}, with {flag}. It has {', '.join(labels)}."
        )

    def _given(self, task: Task, labels: Sequence[str], model: str) -> dict[str, str]:
        if self.positive is not None and not task.has_two_classes:
            raise RationaleError(
                f"--positive is for two classes, and the dataset has {len(task.classes)}. Leave it "
                "out to match them by name, or give --label CLASS=LABEL for each."
            )
        given = {**self.labels, **({task.classes[1]: self.positive} if self.positive else {})}
        found: dict[str, str] = {}
        for name, label in given.items():
            own, theirs = _alike(name, task.classes), _alike(label, labels)
            if own is None:
                known = ", ".join(task.classes)
                raise RationaleError(f"The dataset has no class {name}. Choose one of {known}.")
            if theirs is None or theirs in found.values():
                raise RationaleError(
                    f"Say which label of {model} means {own}: {label} is "
                    f"{'given twice' if theirs else 'not one'}. It has {', '.join(labels)}."
                )
            found[own] = theirs
        return found


def _plain(name: str) -> str:
    """Drop case, spaces and joining signs, and the LABEL_ of a label that nobody named."""
    return re.sub(r"^label_(?=\d+$)|(?<=\w)[\s_-]+", "", name.strip().casefold())


def _alike(name: str, candidates: Sequence[str]) -> str | None:
    """Return the one candidate with this name, or else the one that abbreviates or extends it."""
    plain = _plain(name)

    def abbreviates(other: str) -> bool:
        short, long = sorted((plain, _plain(other)), key=len)
        # "hatefree" and "toxicless" extend a name too, and mean its opposite.
        opposite = long.endswith(("free", "less"))
        return len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short) and not opposite

    same = [each for each in candidates if each == name]
    same = same or [each for each in candidates if _plain(each) == plain]
    same = same or list(filter(abbreviates, candidates))
    return same[0] if len(same) == 1 else None
