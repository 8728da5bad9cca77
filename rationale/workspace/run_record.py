"""The JSON files of a run: how it was made, and how it did."""

from datetime import datetime
from typing import Any

from pydantic import Field, JsonValue, model_validator

from rationale.data.dataset import Fingerprint
from rationale.data.spacing import Spacing
from rationale.data.task import Task
from rationale.evaluation.costs import Costs, Epoch, TrainingData
from rationale.evaluation.curves import Curves
from rationale.evaluation.faithfulness import Faithfulness
from rationale.evaluation.metrics import Coverage, Metrics
from rationale.evaluation.rules import Rule
from rationale.workspace import format_one, format_two
from rationale.workspace.stored import NAME, Part, Stored


class Explained(Part):
    """The run whose model an explainer read, or whose rationale a second classifier saw."""

    run: str = Field(pattern=f"^{NAME}$")
    variant: str


class RunRecord(Stored):
    id: str = Field(pattern=f"^{NAME}$")
    created: datetime
    name: str = ""  # what people called it, if anything
    dataset: str = Field(pattern=f"^{NAME}$")  # the dataset's name; the store keeps it current
    dataset_id: str = Field(default="", pattern=f"^({NAME})?$")  # `write_run` fills it in
    task: Task = Task()  # `write_run` fills it in
    system: str = "trained"  # the kind of system, as `rationale.systems` registers it
    plugin: str | None = None  # the plug-in that the system or variant comes from
    fingerprints: dict[str, Fingerprint] = Field(min_length=1)  # of each split that was scored
    variant: str
    encoder: str | None
    encoder_revision: str | None
    mode: str  # frozen, finetune, imported, or pretrained for a classifier that was loaded as it is
    seed: int
    options: dict[str, bool | int | float | str]
    uses_word_labels: bool
    rule: Rule
    rule_tuned_on_dev: bool = False  # the dev split's word labels chose the threshold
    has_word_scores: bool
    score_range: tuple[float, float] = (0.0, 1.0)
    trained_on: str | None = None  # another dataset, if a run was applied to this one
    weights_from: str | None = Field(default=None, pattern=f"^{NAME}$")  # that run's id
    explains: Explained | None = None
    sweep: str | None = None
    costs: Costs
    versions: dict[str, str]
    history: list[Epoch] = []
    best_epoch: int | None = None
    training_data: TrainingData | None = None
    spacing: Spacing | None = None  # of the training text; None reads each text as it is
    training_documents: str | None = None  # a fingerprint of the words and labels trained on
    training_evidence: str | None = None  # a fingerprint of the evidence trained on, if any
    annotated_documents: list[str] = []  # ids, for a variant that a few annotations help
    epoch: int | None = None  # of a model trained elsewhere, when its scores were taken
    details: dict[str, JsonValue] = {}  # whatever else its kind of system records; no corpus text
    notices: list[str] = []  # to be shown wherever the run's metrics are

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        if content["format"] == 1:
            content = format_one.upgrade_run(content)
        return format_two.upgrade_run(content)

    @model_validator(mode="before")
    @classmethod
    def _name_the_system(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "system" not in fields:
            return {**fields, "system": format_one.system_of(fields)}
        return fields

    @property
    def varies_only_size(self) -> bool:
        """Whether it trained on part of the training split, but scored all of dev and test."""
        scored_part = self.options.get("scored_size") or self.options.get("sample_size")
        return bool(self.options.get("train_size")) and not scored_part

    def summary(self) -> dict[str, object]:
        """Return what the commands print of a run. Only one that has a name gives it."""
        fields = ["id", "dataset", "variant", "encoder", "mode", "seed", "uses_word_labels"]
        return {field: getattr(self, field) for field in fields + ["name"] * bool(self.name)}


class RunMetrics(Stored):
    """For each scored split: the metrics under the run's own rule, and the counts under any."""

    metrics: dict[str, Metrics]
    curves: dict[str, Curves | None]
    coverage: dict[str, Coverage] = {}  # format 1 has none


class RunFaithfulness(Stored):
    model: str  # the run or hub classifier whose probabilities were watched
    figures: Faithfulness
