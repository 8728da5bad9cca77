"""What a network hands over to be stored as a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rationale.data.prediction import Prediction
from rationale.evaluation.costs import Costs, Epoch, TrainingData
from rationale.evaluation.rules import Rule

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Result:
    predictions: dict[str, list[Prediction]]
    costs: Costs
    encoder_revision: str | None = None
    weights: Mapping[str, Tensor] = field(default_factory=dict)
    history: Sequence[Epoch] = ()
    best_epoch: int | None = None
    training_data: TrainingData | None = None
    rule: Rule | None = None  # the threshold that it fitted, if it fits one
    learned: Mapping[str, Any] = field(default_factory=dict)  # the settings that it found itself
    annotated_documents: Sequence[str] = ()  # the ids of the few whose evidence it used
