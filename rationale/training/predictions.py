"""Turn values for all the words that were read into a `Prediction`, with the query's apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction, Scores
from rationale.data.task import Probabilities, Task
from rationale.models.encoders.reading import word_count


def prediction_of(
    document: Document,
    task: Task,
    probabilities: Probabilities,
    scores: Scores | None,
    *,
    class_scores: Scores | None = None,
    unread: Marks | None = None,
    cut_off: int = 0,
    arrays: Mapping[str, Scores] | None = None,
) -> Prediction:
    """Return the prediction for a document, after whose words `cut_off` more were left unread.

    `scores` are (words,), and `class_scores` (classes, words). Like `unread` and `arrays`, they
    run over the text's words and then the query's.
    """
    words = len(document)
    unread = np.zeros(word_count(document), bool) if unread is None else unread

    def of_text(values: Scores) -> Scores:
        return np.pad(values[..., :words], [(0, 0)] * (values.ndim - 1) + [(0, cut_off)])

    def of_query(values: Scores) -> Scores | None:
        return np.where(unread[words:], 0, values[..., words:]) if len(unread) > words else None

    unread_text = np.pad(unread[:words], (0, cut_off), constant_values=True)
    unread_query = int(unread[words:].sum())
    too_long = f"The query is too long for the encoder: its last {unread_query} words are unread."
    prediction = Prediction(
        id=document.id,
        probabilities=probabilities,
        unread=unread_text if unread_text.any() else None,
        arrays={name: of_text(values) for name, values in (arrays or {}).items()},
        remarks=(too_long,) if unread_query else (),
    )
    if class_scores is not None:
        candidates = task.evidence_classes or range(len(task.classes))
        prediction = replace(
            prediction,
            class_scores=of_text(class_scores),
            query_class_scores=of_query(class_scores),
        ).for_class(max(candidates, key=probabilities.__getitem__))
    if scores is None:
        return prediction
    return replace(prediction, scores=of_text(scores), query_scores=of_query(scores))


def with_ignored(prediction: Prediction, ignored: Sequence[Marks]) -> Prediction:
    """Return the prediction with each segment's ignored words back in their places, unread."""

    def spread(values: Any, marks: Marks) -> Any:
        if values is None:
            return None
        whole = np.zeros((*values.shape[:-1], len(marks)), values.dtype)
        whole[..., ~marks] = values[..., : np.count_nonzero(~marks)]
        return whole

    text, *query = ignored
    unread = text if prediction.unread is None else text | spread(prediction.unread, text)
    remarks = ("The query's ignored words are unread.",) if np.any(query) else ()
    return replace(
        prediction,
        unread=unread if unread.any() else None,
        arrays={name: spread(values, text) for name, values in prediction.arrays.items()},
        remarks=prediction.remarks + remarks,
    ).with_segments(
        replace(own, scores=spread(own.scores, marks), class_scores=spread(own.class_scores, marks))
        for own, marks in zip(prediction.segments, ignored, strict=False)
    )
