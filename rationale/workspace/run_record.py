"""The JSON files of a run: how it was made, and how it did."""

from datetime import datetime
from typing import Any

from pydantic import Field, JsonValue

from rationale.data.dataset import Fingerprint
from rationale.data.task import Task
from rationale.evaluation.costs import Costs, Epoch, TrainingData
from rationale.evaluation.curves import Curves
from rationale.evaluation.faithfulness import Faithfulness
from rationale.evaluation.metrics import Coverage, Metrics
from rationale.evaluation.rules import Rule
from rationale.options import Value
from rationale.workspace.formats import runs as older
from rationale.workspace.spec import (
    Adaptation,
    AnyModel,
    Explained,
    Explainer,
    Fresh,
    Imported,
    SystemSpec,
)
from rationale.workspace.stored import NAME, Stored


class RunRecord(Stored):
    id: str = Field(pattern=f"^{NAME}$")
    created: datetime
    name: str = ""  # what people called it, if anything

    # What was scored
    dataset: str = Field(pattern=f"^{NAME}$")  # the dataset's name; the store keeps it current
    dataset_id: str = Field(default="", pattern=f"^({NAME})?$")  # `write_run` fills it in
    task: Task = Task()  # `write_run` fills it in
    fingerprints: dict[str, Fingerprint] = Field(min_length=1)  # of each split that was scored
    scored_first: int = 0  # if only so many documents of each split were scored

    # What scored it
    spec: SystemSpec
    adaptation: Adaptation = Adaptation()
    trained_on: str | None = None  # another dataset, if a run was applied to this one
    weights_from: str | None = Field(default=None, pattern=f"^{NAME}$")  # that run's id
    sweep: str | None = None

    # Its scores
    rule: Rule
    rule_tuned_on_dev: bool = False  # the dev split's word labels chose the threshold
    has_word_scores: bool
    score_range: tuple[float, float] = (0.0, 1.0)
    notices: list[str] = []  # to be shown wherever the run's metrics are

    # How it went
    costs: Costs
    versions: dict[str, str]
    history: list[Epoch] = []
    best_epoch: int | None = None
    training_data: TrainingData | None = None
    learned: dict[str, JsonValue] = {}  # the settings that its training found by itself

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        return older.upgrade(content)

    @property
    def model(self) -> AnyModel:
        """The system that gives the labels: an explainer's model, or else the spec itself."""
        return self.spec.model

    @property
    def variant(self) -> str:
        return self.spec.variant

    @property
    def options(self) -> dict[str, Value]:
        return self.spec.options

    @property
    def encoder(self) -> str | None:
        return self.model.encoder

    @property
    def mode(self) -> str:
        return self.model.mode

    @property
    def seed(self) -> int:
        return self.model.seed

    @property
    def uses_word_labels(self) -> bool:
        return self.model.uses_word_labels

    @property
    def annotated_documents(self) -> list[str]:
        return self.model.annotated_documents

    @property
    def explains(self) -> Explained | None:
        return self.spec.explains if isinstance(self.spec, Explainer | Fresh) else None

    @property
    def epoch(self) -> int | None:
        return self.spec.epoch if isinstance(self.spec, Imported) else None

    @property
    def own_task(self) -> Task:
        """The task that the model was made for, whichever dataset it was applied to."""
        return self.adaptation.own_task or self.task

    @property
    def varies_only_size(self) -> bool:
        """Whether it trained on part of the training split, but scored all of dev and test."""
        scored_part = self.scored_first or self.options.get("sample_size")
        return bool(self.options.get("train_size")) and not scored_part

    def summary(self) -> dict[str, object]:
        """Return what the commands print of a run. Only one that has a name gives it."""
        fields = ["id", "dataset", "variant", "encoder", "mode", "seed", "uses_word_labels"]
        found = {field: getattr(self, field) for field in fields}
        return found | {"name": self.name} if self.name else found


class RunMetrics(Stored):
    """For each scored split: the metrics under the run's own rule, and the counts under any."""

    metrics: dict[str, Metrics]
    curves: dict[str, Curves | None]
    coverage: dict[str, Coverage] = {}


class RunFaithfulness(Stored):
    model: str  # the run or hub classifier whose probabilities were watched
    figures: Faithfulness
