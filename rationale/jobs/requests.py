"""The kinds of job. Each is a small record that can be stored, and performed anywhere."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError
from rationale.models.options import Value
from rationale.models.recipe import Recipe
from rationale.operations import applying, dataset_import, explaining, fresh, preparing, training
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import METHODS, Attribution
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True)
class Train:
    recipe: Recipe
    sweep: str | None = None
    kind: Literal["train"] = "train"

    def __str__(self) -> str:
        recipe = self.recipe
        return f"{recipe.definition.title} on {recipe.dataset}, {recipe.mode}, seed {recipe.seed}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        return training.train(workspace, self.recipe, observer, self.sweep)


@dataclass(frozen=True)
class Apply:
    run: str
    dataset: str
    kind: Literal["apply"] = "apply"

    def __str__(self) -> str:
        return f"Apply {self.run} to {self.dataset}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        run = workspace.runs.open(self.run)
        return applying.apply(workspace, run, self.dataset, observer.progress)


@dataclass(frozen=True)
class Load:
    """Load a run or a Hugging Face classifier, and apply it if a dataset is named."""

    source: str
    dataset: str | None = None
    positive: str | None = None
    kind: Literal["load"] = "load"

    def __str__(self) -> str:
        return f"Load {self.source}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        path = transfer.locate(self.source)
        if transfer.is_model(path):
            if self.dataset is None:
                raise RationaleError(f"{self.source} is a classifier. Name a dataset to score.")
            return applying.apply_classifier(
                workspace,
                self.source,
                self.dataset,
                Matching(positive=self.positive),
                observer.progress,
            )
        run = transfer.load(workspace.runs, path, self.source)
        if self.dataset in (None, run.record.dataset):
            return run
        return Apply(run.id, str(self.dataset)).perform(workspace, observer)


@dataclass(frozen=True)
class Fetch:
    dataset: str
    kind: Literal["fetch"] = "fetch"

    def __str__(self) -> str:
        return f"Get {self.dataset}"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        workspace.dataset(self.dataset, observer.progress)


@dataclass(frozen=True)
class Prepare:
    """Fetch and encode all that a lecture on this dataset needs, so that it needs no network."""

    dataset: str
    kind: Literal["prepare"] = "prepare"

    def __str__(self) -> str:
        return f"Prepare {self.dataset} for a lecture"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        preparing.prepare(workspace, self.dataset, observer.progress)


@dataclass(frozen=True, kw_only=True)
class Import:
    source: str
    name: str
    choices: Choices
    replacing: bool = False
    upload: str | None = None  # the file's name for the user, if `source` is an uploaded copy
    kind: Literal["import"] = "import"

    def __str__(self) -> str:
        return f"Import {self.upload or self.source} as {self.name}"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        dataset_import.import_dataset(
            workspace,
            self.source,
            self.name,
            self.choices,
            observer,
            replacing=self.replacing,
            shown_as=self.upload,
        )


@dataclass(frozen=True, kw_only=True)
class Explain:
    source: str  # a run's id, or a hub classifier
    dataset: str
    method: str
    split: str | None = None
    positive: str | None = None
    options: dict[str, Value] = field(default_factory=dict)
    kind: Literal["explain"] = "explain"

    def __post_init__(self) -> None:
        Attribution.parse(self.method, self.options)

    def __str__(self) -> str:
        return f"{METHODS[self.method]} of {self.source} on {self.dataset}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        return explaining.explain(
            workspace,
            self.source,
            self.dataset,
            self.method,
            split=self.split,
            matching=Matching(positive=self.positive),
            options=self.options,
            progress=observer.progress,
        )


@dataclass(frozen=True, kw_only=True)
class MeasureFaithfulness:
    run: str
    split: str
    model: str | None = None
    documents: int = 0
    kind: Literal["faithfulness"] = "faithfulness"

    def __str__(self) -> str:
        return f"Faithfulness of {self.run} on {self.split}"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        explaining.measure_faithfulness(
            workspace,
            workspace.runs.open(self.run),
            self.split,
            model=self.model,
            documents=self.documents,
            progress=observer.progress,
        )


@dataclass(frozen=True, kw_only=True)
class Fresh:
    extractor: str
    classifier: Recipe
    share: float
    contiguous: bool = False
    kind: Literal["fresh"] = "fresh"

    def __str__(self) -> str:
        return f"Full FRESH on {self.classifier.dataset}, with the rationale of {self.extractor}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        extractor = workspace.runs.open(self.extractor)
        return fresh.train(
            workspace, extractor, self.classifier, self.share, self.contiguous, observer
        )


Request = Annotated[
    Train | Apply | Load | Fetch | Prepare | Import | Explain | MeasureFaithfulness | Fresh,
    Field(discriminator="kind"),
]
