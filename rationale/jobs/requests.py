"""The kinds of job. Each is a small record that can be stored, and performed anywhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Literal

from pydantic import Field

from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError
from rationale.models.options import Value
from rationale.models.recipe import Recipe
from rationale.operations import (
    applying,
    asking,
    dataset_import,
    explaining,
    fresh,
    preparing,
    sweeps,
    training,
)
from rationale.systems import kinds, wording
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import METHODS, Attribution
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def _model_title(workspace: Workspace, source: str) -> str:
    """Return a run's name or title, given its id, and any other source as it is."""
    if source not in workspace.runs:
        return source
    record = workspace.runs.open(source).record
    return record.name or kinds.describe(record).title


@dataclass(frozen=True, kw_only=True)
class _MatchesClasses:
    """A request that puts a model's labels to a dataset's classes. By default, names decide."""

    positive: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    text_first: bool | None = None

    def matching(self, observer: Observer) -> Matching:
        said = {each.name: getattr(self, each.name) for each in fields(_MatchesClasses)}
        return Matching(**said, notice=observer.notice)


@dataclass(frozen=True)
class Train:
    recipe: Recipe
    sweep: str | None = None  # the names of the swept settings, with commas
    kind: Literal["train"] = "train"

    def title(self, workspace: Workspace) -> str:
        recipe = self.recipe
        values = {**recipe.options, "encoder": recipe.encoder}
        swept = [f"{n} {values[n]}" for n in (self.sweep or "").split(", ") if n in values]
        mode = [wording.MODE_TITLES[recipe.mode]] if recipe.encoder else []
        what = f"{recipe.definition.title} on {workspace.about(recipe.dataset).title}"
        return ", ".join([what, *mode, *swept, f"seed {recipe.seed}"])

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        return training.train(workspace, self.recipe, observer, self.sweep)


def sweep(
    workspace: Workspace, base: Mapping[str, object], grid: sweeps.Grid, has_gpu: bool | None = None
) -> list[Train]:
    """Return a request for each combination of the grid's values."""
    swept = ", ".join(name for name in grid if name not in ("dataset", "seed"))
    return [
        Train(recipe, swept or None) for recipe in sweeps.recipes(workspace, base, grid, has_gpu)
    ]


@dataclass(frozen=True)
class Apply(_MatchesClasses):
    run: str
    dataset: str
    kind: Literal["apply"] = "apply"

    def title(self, workspace: Workspace) -> str:
        return f"Apply {_model_title(workspace, self.run)} to {workspace.about(self.dataset).title}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        run, matching = workspace.runs.open(self.run), self.matching(observer)
        return applying.apply(workspace, run, self.dataset, observer.progress, matching)


@dataclass(frozen=True)
class Load(_MatchesClasses):
    """Load a run or a Hugging Face classifier, and apply it if a dataset is named."""

    source: str
    dataset: str | None = None
    kind: Literal["load"] = "load"

    def title(self, workspace: Workspace) -> str:
        return f"Load {self.source}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        path, matching = transfer.locate(self.source), self.matching(observer)
        if transfer.is_model(path):
            if self.dataset is None:
                raise RationaleError(f"{self.source} is a classifier. Name a dataset to score.")
            return applying.apply_classifier(
                workspace, self.source, self.dataset, matching, observer.progress
            )
        run = transfer.load(workspace.runs, path, self.source)
        if self.dataset is None or self.dataset in (run.record.dataset, run.record.dataset_id):
            return run
        return applying.apply(workspace, run, self.dataset, observer.progress, matching)


@dataclass(frozen=True)
class Fetch:
    dataset: str
    kind: Literal["fetch"] = "fetch"

    def title(self, workspace: Workspace) -> str:
        return f"Get {workspace.about(self.dataset).title}"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        workspace.dataset(self.dataset, observer.progress)


@dataclass(frozen=True)
class Prepare:
    """Fetch and encode all that a lecture on this dataset needs, so that it needs no network."""

    dataset: str
    kind: Literal["prepare"] = "prepare"

    def title(self, workspace: Workspace) -> str:
        return f"Prepare {workspace.about(self.dataset).title} for a lecture"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        preparing.prepare(workspace, self.dataset, observer.progress)


@dataclass(frozen=True, kw_only=True)
class Import:
    source: str
    name: str
    choices: Choices
    replacing: bool = False
    trash_marks: bool = False
    upload: str | None = None  # the file's name for the user, if `source` is an uploaded copy
    kind: Literal["import"] = "import"

    def title(self, workspace: Workspace) -> str:
        return f"Import {self.upload or self.source} as {self.name}"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        dataset_import.import_dataset(
            workspace,
            self.source,
            self.name,
            self.choices,
            observer,
            replacing=self.replacing,
            trash_marks=self.trash_marks,
            shown_as=self.upload,
        )


@dataclass(frozen=True, kw_only=True)
class Explain(_MatchesClasses):
    source: str  # a run's id, or a hub classifier
    dataset: str
    method: str
    split: str | None = None
    options: dict[str, Value] = field(default_factory=dict)
    faithfulness: bool = False  # measure it too, on the documents that were explained
    kind: Literal["explain"] = "explain"

    def __post_init__(self) -> None:
        Attribution.parse(self.method, self.options)

    def title(self, workspace: Workspace) -> str:
        model, dataset = _model_title(workspace, self.source), workspace.about(self.dataset).title
        return f"{METHODS[self.method]} of {model} on {dataset}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        run = explaining.explain(
            workspace,
            self.source,
            self.dataset,
            self.method,
            split=self.split,
            matching=self.matching(observer),
            options=self.options,
            progress=observer.progress,
        )
        for split in run.record.fingerprints if self.faithfulness else ():
            explaining.measure_faithfulness(workspace, run, split, progress=observer.progress)
        return run


@dataclass(frozen=True, kw_only=True)
class MeasureFaithfulness:
    run: str
    split: str
    model: str | None = None
    sample: int = 0  # only so many, drawn across the classes
    text_first: bool | None = None
    kind: Literal["faithfulness"] = "faithfulness"

    def title(self, workspace: Workspace) -> str:
        return f"Faithfulness of {_model_title(workspace, self.run)} on the {self.split} split"

    def perform(self, workspace: Workspace, observer: Observer) -> None:
        explaining.measure_faithfulness(
            workspace,
            workspace.runs.open(self.run),
            self.split,
            model=self.model,
            sample=self.sample,
            text_first=self.text_first,
            progress=observer.progress,
            notice=observer.notice,
        )


@dataclass(frozen=True, kw_only=True)
class Fresh:
    extractor: str
    classifier: Recipe
    share: float
    contiguous: bool = False
    kind: Literal["fresh"] = "fresh"

    def title(self, workspace: Workspace) -> str:
        dataset = workspace.about(self.classifier.dataset).title
        extractor = _model_title(workspace, self.extractor)
        return f"Full FRESH on {dataset}, with the rationale of {extractor}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        extractor = workspace.runs.open(self.extractor)
        return fresh.train(
            workspace, extractor, self.classifier, self.share, self.contiguous, observer
        )


@dataclass(frozen=True, kw_only=True)
class Ask:
    question: asking.Question
    consented: bool = False  # the user agreed that the text may leave this machine
    kind: Literal["ask"] = "ask"

    def title(self, workspace: Workspace) -> str:
        question, about = self.question, workspace.about(self.question.dataset)
        return f"Ask {question.model} about {about.title}, {question.split}"

    def perform(self, workspace: Workspace, observer: Observer) -> Run:
        plan = asking.plan(workspace, self.question, observer.progress)
        return asking.ask(workspace, plan, observer, consented=self.consented)


Request = Annotated[
    Train | Apply | Load | Fetch | Prepare | Import | Explain | MeasureFaithfulness | Fresh | Ask,
    Field(discriminator="kind"),
]
