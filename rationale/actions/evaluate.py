"""Measure a run."""

from dataclasses import dataclass
from typing import Any

from rationale.actions import fields, results, tags
from rationale.errors import RationaleError
from rationale.evaluation.glossary import ERASER_METRICS, THESIS_METRICS
from rationale.evaluation.metrics import metrics_by_class
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace import current_metrics
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Evaluate(fields.TakesRule):
    """Give a run's metrics as fractions, by default under its own rule.

    They are `map`, `token_f1`, `token_precision`, `token_recall`, `token_accuracy`, `document_f1`,
    `document_accuracy`, `auprc`, `token_f1_macro`, `iou_f1` and `iou_f1_macro`, each null where the
    run gives nothing to measure.
    """

    command = "evaluate"

    run_id: str = fields.run_argument()
    split: str = option("dev", fields.SPLIT)
    by_class: bool = option(False, "Measure each class apart.")
    reviewed: bool = tags.with_reviewed()

    def run(self, workspace: Workspace, observer: Observer) -> dict[str, Any]:
        workspace = workspace.reviewed if self.reviewed else workspace
        rule, run = self.rule, workspace.runs.open(self.run_id)
        dataset, classes = workspace.stored_dataset(run.record.dataset_id), run.record.task.classes
        found = current_metrics.measure(run, dataset, self.split, rule)
        observer.say(f"{run.id}, {self.split} split, {rule or run.record.rule}")
        if dataset is None and not run.shipped:
            observer.notice(f"Measured on {run.record.dataset} as it was. It is gone or replaced.")
        for notice in found.notices:
            observer.notice(notice)
        if not self.by_class:
            return dict.fromkeys(THESIS_METRICS | ERASER_METRICS) | found
        if not (outcomes := current_metrics.outcomes(run, dataset, self.split, rule)):
            raise RationaleError(f"The run {run.id} keeps only its totals. Choose its first seed.")
        return dict(zip(classes, metrics_by_class(outcomes, len(classes)), strict=True))

    def text(self, workspace: Workspace, result: dict[str, Any]) -> str:
        columns = result if self.by_class else {"value": result}
        return results.table(
            {"metric": metric} | {name: each[metric] for name, each in columns.items()}
            for metric in next(iter(columns.values()))
        )
