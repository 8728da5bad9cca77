"""Store another system's scores, quotes or saved answers as a run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.prediction import SPANS, Prediction
from rationale.data.scores import files, predictions
from rationale.data.scores.choices import ScoreChoices
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.tables.cells import Row
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.evaluation.curves import UNIT, span_of
from rationale.evaluation.rules import DEFAULT_RULE, GIVEN, Rule
from rationale.operations import storing
from rationale.operations.storing import TOP_TENTH
from rationale.options import Value, option
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.spec import Imported
from rationale.workspace.stored import LONGEST_NAME
from rationale.workspace.workspace import Workspace

_LARGEST_SEED = 2**64 - 1


@dataclass(frozen=True, kw_only=True)
class Origin(ScoreChoices):
    """What the user says of the system. Runs that differ only in their seed form a group."""

    name: str = option("", "The system's name. By default the file's.", label="The system's name")
    seed: int = option(0, "Runs of one name and epoch are seeds of a system.")
    epoch: int | None = option(None, "When in training it was scored.", rare=True)
    uses_word_labels: bool = option(
        False,
        "The system was trained on word labels.",
        flag="--supervised",
        label="It was trained on word labels",
        rare=True,
    )

    def __post_init__(self) -> None:
        for what, number in (("seed", self.seed), ("epoch", self.epoch or 0)):
            if not 0 <= number <= _LARGEST_SEED or number != int(number):
                raise RationaleError(f"The {what} cannot be {number}. Give a whole number from 0.")

    def spec(self, **options: Value) -> Imported:
        """Return the system's spec. `options` are what else its seeds must share."""
        if not self.name.strip():
            raise RationaleError("The system has no name. Give it one.")
        return Imported(
            name=" ".join(self.name.split())[:LONGEST_NAME],
            seed=int(self.seed),
            epoch=None if self.epoch is None else int(self.epoch),
            options=options,
            uses_word_labels=self.uses_word_labels,
        )


def read_files(
    dataset: Dataset,
    splits: Sequence[str],
    sources: Sequence[tuple[Path, str]],
    choices: ScoreChoices,
) -> dict[str, list[Row]]:
    """Return each split's rows, from a file for each split or from one for all.

    A source is a path with the name that messages call it by.
    """
    if len(set(splits)) < len(splits) or len(sources) not in (1, len(splits)):
        raise RationaleError(
            f"There are {len(sources)} files for the splits {', '.join(splits)}. Give one file, "
            "or one for each split in the same order, and name each split once."
        )
    wanted = {name: dataset.split(name) for name in splits}
    read = [files.rows(path, shown_as, choices) for path, shown_as in sources]
    if len(read) == len(splits):
        return dict(zip(splits, read, strict=True))
    return predictions.by_split(read[0], wanted, choices)


def import_predictions(
    workspace: Workspace,
    dataset: Dataset,
    rows: Mapping[str, Iterable[Row]],
    origin: Origin,
    observer: Observer,
    probabilities: Mapping[str, Any] | None = None,
) -> Run:
    """Store each split's rows as one run, and give notice of all that did not fit."""
    access.require_writing("Importing")
    spec = origin.spec()
    classes = Classes(dataset.task, origin.labels, origin.shown_class)
    findings = {split: Findings() for split in rows}
    found = {
        split: predictions.read(
            rows[split],
            dataset.split(split),
            classes,
            findings[split],
            origin,
            splits=dataset.splits,
            probabilities=(probabilities or {}).get(split),
        )
        for split in rows
    }
    run = storing.store(
        workspace,
        dataset,
        Result(predictions=found, costs=Costs(hardware="unknown")),
        spec,
        _own_rule(list(chain(*found.values()))),
        notices=_notices(findings, for_record=True),
    )
    for notice in _notices(findings):
        observer.notice(notice)
    return run


def _own_rule(found: Sequence[Prediction]) -> Rule:
    if any(SPANS in each.arrays for each in found):
        return GIVEN
    return DEFAULT_RULE if span_of(found) == UNIT else TOP_TENTH


def _notices(findings: Mapping[str, Findings], *, for_record: bool = False) -> list[str]:
    """Return the sentences about each split, after its name if there are several."""
    return [
        f"On {split}: {notice}" if len(findings) > 1 else notice
        for split, each in findings.items()
        for notice in each.notices(for_record=for_record)
    ]
