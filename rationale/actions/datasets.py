"""Get, describe and export a dataset, and choose whose marks are its evidence."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rationale.actions import fields, results
from rationale.actions.action import Action, LongAction, open_dataset
from rationale.data.dataset import Dataset
from rationale.data.export import export_dataset, export_documents
from rationale.errors import RationaleError
from rationale.evaluation.agreement import agreement
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class GetDataset(LongAction):
    """Build a corpus from RATIONALE_CORPORA, or else download it from its publisher.

    The command prints what `data stats` does.
    """

    command = "data get"

    dataset: str = fields.dataset_argument()

    def title(self, workspace: Workspace) -> str:
        return f"Get {workspace.about(self.dataset).title}"

    def run(self, workspace: Workspace, observer: Observer) -> Dataset:
        return workspace.dataset(self.dataset, observer.progress)


@dataclass(frozen=True, kw_only=True)
class DescribeDataset(Action):
    """Count each split's `documents`, `positive`, `words` and `evidence_words`."""

    command = "data stats"

    dataset: str = fields.dataset_argument()

    def run(self, workspace: Workspace, observer: Observer) -> dict[str, dict[str, Any]]:
        return results.counts(open_dataset(workspace, self.dataset, observer))

    def text(self, workspace: Workspace, result: Any) -> str:
        return results.counts_text(result)


@dataclass(frozen=True, kw_only=True)
class ExportDataset(Action):
    """Write a dataset as JSON Lines, in the thesis' shape or in Rationale's own.

    The thesis' has `id`, `document_label`, and `tokens` and `token_labels` as lists of sentences.
    """

    command = "data export"

    dataset: str = fields.dataset_argument()
    output: Path = option(help=fields.OUTPUT)
    split: str | None = option(None, "In Rationale's format, all splits unless you name one.")
    format: str = option(
        "thesis",
        "rationale keeps annotators, spans, metadata and corrections too.",
        choices=("thesis", "rationale"),
    )

    def run(self, workspace: Workspace, observer: Observer) -> None:
        dataset = open_dataset(workspace.reviewed, self.dataset, observer)
        if (about := dataset.about).restricted:
            observer.notice(f"This file will hold text of {about.title}. {about.licence}")
        if self.format == "rationale":
            export_dataset(dataset, [self.split] if self.split else [*dataset.splits], self.output)
            return
        if self.split is None:
            message = "The thesis' shape holds one split. Choose the format rationale, or a split."
            raise RationaleError(message, "split")
        if len(dataset.annotators) > 1:
            observer.notice(
                "The thesis' shape holds the reference alone. The format rationale keeps each "
                "annotator."
            )
        export_documents(dataset.split(self.split), self.output, dataset.classes)


@dataclass(frozen=True, kw_only=True)
class ChooseReference(Action):
    """Choose whose marks are the evidence, for every page, metric and training."""

    command = "data reference"

    dataset: str = fields.dataset_argument()
    whose: str = option(help="union, majority or an annotator.", positional=True)

    def run(self, workspace: Workspace, observer: Observer) -> None:
        dataset = open_dataset(workspace, self.dataset, observer)
        workspace.corrections.choose_reference(dataset, self.whose)


@dataclass(frozen=True, kw_only=True)
class MeasureAgreement(Action):
    """Measure the annotators' `cohen_kappa`, `krippendorff_alpha` and `pairwise_f1`."""

    command = "data agreement"

    dataset: str = fields.dataset_argument()
    split: str = option("dev", fields.SPLIT)

    def run(self, workspace: Workspace, observer: Observer) -> dict[str, float | None]:
        dataset = open_dataset(workspace, self.dataset, observer)
        if (found := agreement(dataset.split(self.split))) is None:
            raise RationaleError(f"No {self.split} document of {dataset.name} has two annotators.")
        return {
            "cohen_kappa": found.kappa,
            "krippendorff_alpha": found.alpha,
            "pairwise_f1": found.f1,
        }
