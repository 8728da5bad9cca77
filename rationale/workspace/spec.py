"""What made a run's predictions, as it is stored. `rationale.systems` opens and describes it."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from rationale.data.spacing import Spacing
from rationale.data.task import Task
from rationale.options import Value
from rationale.workspace.stored import NAME, Part


class Model(Part):
    """A system that is not built on another."""

    seed: int = 0
    options: dict[str, Value] = {}
    encoder: str | None = None
    encoder_revision: str | None = None
    uses_word_labels: bool = False
    annotated_documents: list[str] = []  # the ids of the few that guided it, or were its examples
    training_documents: str | None = None  # a fingerprint of the words and labels learned from
    training_evidence: str | None = None  # a fingerprint of the evidence learned from

    @property
    def model(self) -> Self:
        """The system that gives the labels. Those that are built on another name that one."""
        return self


class Plugin(Part):
    """A plug-in's name and wording, so that its runs can be described where it is absent."""

    name: str
    title: str
    summary: str
    changed: list[str] = []  # a phrase for each option that is not at its default


class Trained(Model):
    kind: Literal["trained"] = "trained"
    variant: str
    mode: str  # frozen or finetune
    preset: str = ""  # the one that the training labels suggested, if the dataset has none
    plugin: Plugin | None = None  # that its loss or its head comes from


class Random(Model):
    kind: Literal["random"] = "random"
    variant: ClassVar[str] = "random"
    mode: ClassVar[str] = "frozen"


class FromPlugin(Model):
    """A plug-in's whole system."""

    kind: Literal["plugin"] = "plugin"
    variant: str
    mode: ClassVar[str] = "frozen"
    plugin: Plugin
    probabilities: bool = False  # whether it labels documents


class Hub(Model):
    """A Hugging Face classifier as it was published. Its attention scores the words."""

    kind: Literal["hub"] = "hub"
    variant: ClassVar[str] = "fresh-topk"
    mode: ClassVar[str] = "pretrained"
    encoder: str
    labels: list[str] = Field(min_length=1)  # for each class; or for class 1 against all others

    @property
    def short_name(self) -> str:
        return Path(self.encoder).name


class Prompted(Model):
    """A language model that was asked for the class and for quotes."""

    kind: Literal["prompted"] = "prompted"
    variant: ClassVar[str] = "language-model"
    mode: ClassVar[str] = "prompted"
    model_name: str
    url: str
    template: str
    answered_by: list[str] = []  # as the server named them
    own_temperature: bool = False  # the server refused the temperature that was asked for


class Imported(Model):
    """A system that ran elsewhere, and whose scores were imported."""

    kind: Literal["imported"] = "imported"
    variant: ClassVar[str] = "imported"
    mode: ClassVar[str] = "imported"
    name: str
    epoch: int | None = None  # of its training, when its scores were taken


class Explained(Part):
    """The run whose model an explainer read, or whose rationale a second classifier saw."""

    run: str = Field(pattern=f"^{NAME}$")
    variant: str


class Explainer(Part):
    """An attribution method's scores for a model's predictions."""

    kind: Literal["explainer"] = "explainer"
    variant: str  # the method
    options: dict[str, Value]
    model: Trained | FromPlugin | Hub = Field(discriminator="kind")
    explains: Explained | None = None  # None for a hub classifier, which needs no run


class Fresh(Part):
    """A second classifier that saw only another run's rationale (Jain et al. 2020)."""

    kind: Literal["fresh"] = "fresh"
    variant: ClassVar[str] = "fresh-full"
    model: Trained
    explains: Explained
    share: float  # of each document's words
    contiguous: bool

    @property
    def options(self) -> dict[str, Value]:
        return {"share": self.share, "contiguous": self.contiguous, **self.model.options}


AnyModel = Trained | Random | FromPlugin | Hub | Prompted | Imported
SystemSpec = Annotated[AnyModel | Explainer | Fresh, Field(discriminator="kind")]


class Adaptation(Part):
    """How a system is fitted to a run's dataset."""

    spacing: Spacing | None = None  # of its training text; None reads each text as it is
    own_task: Task | None = None  # what it was made for; None if that is the dataset's
    order: list[int] = []  # its own label for each of the dataset's classes; [] if they agree
    text_first: bool = False  # it reads the text before the query, so the two change places
    # The dataset's evidence classes that its word scores speak for; None if for no other class.
    speaks_for: list[int] | None = None
