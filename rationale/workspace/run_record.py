"""The JSON files of a run: how it was made, and how it did."""

from datetime import datetime

from pydantic import Field

from rationale.data.dataset import Fingerprint
from rationale.evaluation.costs import Costs, Epoch, TrainingData
from rationale.evaluation.curves import Curves
from rationale.evaluation.faithfulness import Faithfulness
from rationale.evaluation.metrics import Metrics
from rationale.evaluation.rules import Rule
from rationale.workspace.stored import NAME, Part, Stored


class Explained(Part):
    """The run whose model an explainer read, or whose rationale a second classifier saw."""

    run: str = Field(pattern=f"^{NAME}$")
    variant: str


class RunRecord(Stored):
    id: str = Field(pattern=f"^{NAME}$")
    created: datetime
    dataset: str = Field(pattern=f"^{NAME}$")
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

    @property
    def varies_only_size(self) -> bool:
        """It learned from a sample of train, yet was scored on all of dev and test."""
        return bool(self.options.get("train_size")) and not self.options.get("scored_size")

    def summary(self) -> dict[str, object]:
        names = ("id", "dataset", "variant", "encoder", "mode", "seed", "uses_word_labels")
        return {name: getattr(self, name) for name in names}


class RunMetrics(Stored):
    """For each scored split: the metrics under the run's own rule, and the counts under any."""

    metrics: dict[str, Metrics]
    curves: dict[str, Curves | None]


class RunFaithfulness(Stored):
    model: str  # the run or hub classifier whose probabilities were watched
    figures: Faithfulness
