"""Put the runs' answers to a typed text into a scene, each saying whose evidence it marks."""

from collections.abc import Mapping

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.evaluation.rules import Rule
from rationale.models.variants import known_variant
from rationale.operations.text_scoring import Answer, with_other_ending
from rationale.ui.try_text.typed_text import Draft
from rationale.viewer.column import Column
from rationale.viewer.scene import Scene
from rationale.workspace.run import Run

# A threshold is fitted on a corpus, and a short text's verdict can rest on words just below it.
_BELOW_THRESHOLD = Rule("top-k", 0.25)


def scored_class(run: Run, prediction: Prediction, chosen: int | None) -> int | None:
    """Return the class whose evidence is to be marked, or None if the scores speak for no class."""
    record, rows = run.record, prediction.class_scores
    if rows is not None and chosen is not None:
        return chosen
    if rows is not None:
        # Where every class holds evidence, the run's own row stands: errors occur in all of them.
        own = [
            n for n, row in enumerate(rows) if np.array_equal(row, np.asarray(prediction.scores))
        ]
        return (
            own[0] if own and len(record.task.evidence_classes) == len(rows) else prediction.label
        )
    if prediction.scores is None:
        return None
    towards = record.options.get("towards")  # of an explainer
    if towards == "predicted" or record.options.get("both_classes"):
        return prediction.label
    variant = known_variant(record.variant)
    if (variant and variant.losses) or "signed" in record.options:  # trained towards its label 1
        return (record.adaptation.order or [0, 1]).index(1)
    return 1 if towards == "positive" else None


def for_class(prediction: Prediction, label: int | None) -> Prediction:
    return prediction if label is None else prediction.for_class(label)


def scene_of(draft: Draft, answers: Mapping[Run, Answer | None], chosen: int | None) -> Scene:
    """Return the text beside the runs. One whose answer is yet to come keeps its column."""
    document, about = draft.document, draft.about
    filled = [each or Answer(Prediction(id=document.id)) for each in answers.values()]
    labels = [scored_class(r, a.prediction, chosen) for r, a in zip(answers, filled, strict=True)]
    rows = [for_class(each.prediction, label) for each, label in zip(filled, labels, strict=True)]
    scene = Scene.of_predictions(document, about, list(answers), rows)
    for segment in scene.segments:
        each_run = zip(segment.columns, filled, labels, strict=True)
        segment.columns[:] = [_explained(document, *each) for each in each_run]
    if document.evidence is not None and not set(labels) <= {None, *about.evidence_classes}:
        # People marked another class's evidence, against which these marks would read as errors.
        return scene.with_evidence(scene.evidence_name, [])
    return scene


def _explained(document: Document, column: Column, answer: Answer, label: int | None) -> Column:
    """Return the column with its class named, and without a verdict that the last stop decides."""
    verdict, classes = answer.prediction.label, column.classes
    if label is not None:
        column = column.having(scores_for=classes[label])
    if verdict is None:
        return column
    if answer.turns_on_the_stop:
        names = [classes[verdict], classes[answer.other_label or 0]]
        text = document.text.rstrip()
        has_stop = len(with_other_ending(document).text) < len(text)
        closed, bare = names if has_stop else reversed(names)
        stop = f"“{text[-1]}”" if has_stop and not text.endswith(".") else "full stop"
        note = f"Its verdict turns on the final {stop} alone: {closed} with it, {bare} without."
        return column.having(probabilities=None, note=note)
    if label == verdict and not column.rule.mark(column.prediction()).any():
        remark = f"No word reaches its threshold, so it starts with its {_BELOW_THRESHOLD}."
        return column.having(rule=_BELOW_THRESHOLD, remarks=(*column.remarks, remark))
    return column
