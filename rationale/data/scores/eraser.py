"""Read one line of ERASER's results."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Scores
from rationale.data.scores.word_scores import numbers, size
from rationale.data.tables.cells import BadRecordError, whole_number

_SOFT, _HARD = "soft_rationale_predictions", "hard_rationale_predictions"
KEYS = {"docid", _SOFT, _HARD}  # any of them tells a rationale of ERASER's


def scores_and_spans(
    parts: Sequence[Mapping[str, Any]], document: Document
) -> tuple[Scores | None, Scores | None]:
    """Return the scores of the text's words and then the query's, and the text's hard spans."""
    if not any(part.get(_SOFT) or part.get(_HARD) is not None for part in parts):
        return None, None
    scores = np.full(size(document), np.nan, np.float32)
    spans, number = np.zeros(size(document), np.float32), 0
    for part, words in zip(parts, _places(parts, document), strict=True):
        count = words.stop - words.start
        for span in part.get(_HARD) or ():
            start, end = whole_number(span["start_token"]), whole_number(span["end_token"])
            if not 0 <= start < end <= count:
                raise BadRecordError(f"the span {start}-{end} lies outside the {count} words.")
            spans[words][start:end] = (number := number + 1)
        soft = part.get(_SOFT)
        scores[words] = numbers(soft, count, "words") if soft else np.sign(spans[words])
    has_spans = any(part.get(_HARD) is not None for part in parts)
    return scores, spans[: len(document)] if has_spans else None


def _places(parts: Sequence[Mapping[str, Any]], document: Document) -> list[slice]:
    """Return the words of each of ERASER's documents: a query and a text, or a text's parts."""
    text, query = slice(0, len(document)), slice(len(document), size(document))
    if len(document.segments) > 1:
        names = [str(part.get("docid")).rpartition("_")[2] for part in parts]
        if set(names) <= {"premise", "hypothesis"} and len(set(names)) == len(names):
            return [query if name == "premise" else text for name in names]
    if len(parts) == 1:
        return [text]
    sizes = [len(part.get(_SOFT) or ()) for part in parts]
    if not all(sizes) and len(parts) == len(document.sentences):
        return document.sentences
    if sum(sizes) == len(document) and all(sizes):
        ends = np.cumsum(sizes).tolist()
        return [slice(end - count, end) for count, end in zip(sizes, ends, strict=True)]
    if sizes == [size(document) - len(document), len(document)]:
        return [query, text]
    raise BadRecordError(
        f"its {len(parts)} rationales have {sum(sizes)} soft scores, but the document has "
        f"{len(document)} words. Give {_SOFT} for each of its parts, in their order."
    )
