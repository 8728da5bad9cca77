"""Write a run as ERASER's results (DeYoung et al. 2020)."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from rationale.data.export import write_lines
from rationale.data.prediction import Prediction
from rationale.data.task import predicted_class
from rationale.evaluation.rules import Rule


def export_results(
    predictions: Iterable[Prediction], rule: Rule, classes: tuple[str, ...], target: Path
) -> None:
    """Its scorer skips the hard metrics if the first line has no span, so such lines come last."""
    pairs = [
        (each, [] if each.scores is None else rule.spans(each).tolist()) for each in predictions
    ]
    pairs.sort(key=lambda pair: not pair[1])
    write_lines((_line(*pair, classes) for pair in pairs), target)


def _line(
    prediction: Prediction, spans: list[list[int]], classes: tuple[str, ...]
) -> dict[str, object]:
    rationale: dict[str, object] = {"docid": prediction.id}
    if prediction.scores is not None:
        # The format knows no unread words, so they get a score below all others.
        lowest = float(prediction.scores.min())
        soft = np.nan_to_num(prediction.ranking(), neginf=lowest - max(1.0, abs(lowest)))
        rationale |= {
            "hard_rationale_predictions": [{"start_token": a, "end_token": b} for a, b in spans],
            "soft_rationale_predictions": soft.tolist(),
        }
    line: dict[str, object] = {"annotation_id": prediction.id, "rationales": [rationale]}
    if prediction.probabilities is not None:
        line["classification"] = classes[predicted_class(prediction.probabilities)]
        line["classification_scores"] = dict(zip(classes, prediction.probabilities, strict=True))
    return line
