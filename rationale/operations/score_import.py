"""Store another system's word scores as a run."""

from collections.abc import Iterator

from rationale import access
from rationale.data.importers.choices import Choices
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import Reading
from rationale.data.prediction import SPANS
from rationale.data.scores import predictions
from rationale.evaluation.costs import Costs
from rationale.evaluation.curves import UNIT, span_of
from rationale.evaluation.rules import GIVEN, Rule
from rationale.operations import storing
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_LONGEST_NAME = 80


def import_predictions(
    workspace: Workspace,
    rows: Iterator[Row],
    dataset_name: str,
    split: str,
    observer: Observer,
    *,
    name: str,
    uses_word_labels: bool = False,
) -> Run:
    """The run keeps the file's hard spans. Without any: a threshold of 0.5, or the top tenth."""
    access.require_writing("Importing")
    dataset, reading = workspace.dataset(dataset_name, observer.progress), Reading(Choices())
    found = predictions.read(rows, dataset.split(split), dataset.about.classes[1], reading)
    rule = Rule("threshold", 0.5) if span_of(found) == UNIT else Rule("top-k", 0.1)
    run = storing.store(
        workspace,
        dataset,
        Result(predictions={split: found}, costs=Costs(hardware="unknown")),
        variant=storing.IMPORTED,
        encoder=None,
        mode=storing.IMPORTED,
        seed=0,
        options={"name": " ".join(name.split())[:_LONGEST_NAME]},
        uses_word_labels=uses_word_labels,
        rule=GIVEN if any(SPANS in each.arrays for each in found) else rule,
    )
    for notice in reading.notices:
        observer.notice(notice)
    return run
