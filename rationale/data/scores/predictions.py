"""Read another system's word scores: ERASER's results, or JSON Lines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rationale.data.dataset import Split
from rationale.data.decoding import open_text
from rationale.data.document import Document
from rationale.data.importers.files import list_files
from rationale.data.importers.json_rows import Row, json_rows
from rationale.data.importers.labels import same_class
from rationale.data.importers.record import BadRecordError, Reading, scalar, shorten, whole_number
from rationale.data.prediction import SPANS, Prediction, Scores
from rationale.data.scores import aligning
from rationale.data.task import two_classes
from rationale.errors import RationaleError

_LARGEST = 1e30


def rows(path: Path, shown_as: str) -> Iterator[Row]:
    for file in list_files(path, shown_as):
        yield from json_rows(open_text(file.read(), file.name), file.name)


def read(given: Iterator[Row], split: Split, positive: str, reading: Reading) -> list[Prediction]:
    """In the split's order. `positive` names class 1, and `reading` notes what did not align."""
    found: dict[str, Prediction] = {}
    for place, row in given:
        is_eraser = "annotation_id" in row
        reading.format = "ERASER's results" if is_eraser else "predictions"
        with reading.at(place):
            id = scalar(row["annotation_id" if is_eraser else "id"]) or ""
            if id in found:
                raise BadRecordError(f"duplicate id {id}. Give each document once.")
            if id not in split.positions:
                raise BadRecordError(
                    f"the split has no document {shorten(id)}. Its first is {split.ids[0]}."
                )
            document = split.find(id)
            made = _eraser(row, document) if is_eraser else _plain(row, document, reading)
            found[id] = replace(made, probabilities=two_classes(_probability(row, positive)))
            if made.scores is None and found[id].probability is None:
                raise BadRecordError("it has neither scores nor a probability.")
    reading.check()
    if not found:
        raise RationaleError("There are no predictions to import.")
    if missing := [id for id in split.ids if id not in found]:
        reading.counted[
            f"{{}} documents have no prediction, such as {missing[0]}. The metrics leave them out."
        ] = len(missing)
    return [found[id] for id in split.ids if id in found]


def _probability(row: Mapping[str, Any], positive: str) -> float | None:
    value = row.get("probability")
    if value is None and (classes := row.get("classification_scores")):
        own = [score for name, score in classes.items() if same_class(name, positive)]
        if not own:
            raise BadRecordError(f"none of the classes {', '.join(classes)} is {positive}.")
        value = own[0]
    elif value is None and (said := scalar(row.get("classification"))):
        value = same_class(said, positive)
    if value is not None and not 0 <= float(value) <= 1:
        raise BadRecordError(f"the probability {value} is not between 0 and 1.")
    return None if value is None else float(value)


def _numbers(values: Any, count: int, of: str) -> Scores:
    """null gives NaN, for a word that was not read."""
    if isinstance(values, list) and values and isinstance(values[0], list):
        values = [each for sentence in values for each in sentence]
    scores = np.array(values, np.float64)
    if scores.shape != (count,):
        raise BadRecordError(f"{count} {of} but {scores.size} scores. Give one score for each.")
    if any(values[index] is not None for index in np.flatnonzero(~(np.abs(scores) < _LARGEST))):
        raise BadRecordError("a score is NaN or infinite. Give null for a word that was not read.")
    return scores.astype(np.float32)


def _scored(document: Document, scores: Scores) -> Prediction:
    unread = np.isnan(scores)
    return Prediction(
        id=document.id, scores=np.nan_to_num(scores), unread=unread if unread.any() else None
    )


def _plain(row: Mapping[str, Any], document: Document, reading: Reading) -> Prediction:
    spans, scores = row.get("spans") or row.get("offsets"), row.get("scores")
    if spans and scores is None:
        scores = [each["score"] if isinstance(each, dict) else each[2] for each in spans]
    if scores is None:
        return Prediction(id=document.id)
    if spans:
        pairs = [
            (each["start"], each["end"]) if isinstance(each, dict) else each[:2] for each in spans
        ]
        places = aligning.by_characters(
            document, [(whole_number(a), whole_number(b)) for a, b in pairs]
        )
        by_word = aligning.spread(_numbers(scores, len(spans), "spans"), places, len(document))
        if "offsets" not in row:  # spans cover what stood out, and the rest was read too
            by_word = np.where(np.isnan(by_word), np.nanmin([0, *by_word]), by_word).astype(
                np.float32
            )
    elif tokens := row.get("tokens"):
        tokens = [t for each in tokens for t in (each if isinstance(each, list) else [each])]
        places, lost = aligning.by_tokens(document, tokens)
        by_word = aligning.spread(_numbers(scores, len(tokens), "tokens"), places, len(document))
        if len(lost) > len(tokens) / 2:
            raise BadRecordError(
                f"{len(lost)} of its {len(tokens)} tokens are not in the text of {document.id}."
            )
        _report(reading, "tokens were not found in their text", document, lost)
    else:
        by_word = _numbers(scores, len(document), "words")
    if spans or row.get("tokens"):
        bare = [document.words[index] for index in np.flatnonzero(np.isnan(by_word))]
        _report(reading, "words got no score, and count as unread", document, bare)
    by_word[list(row.get("unread") or [])] = np.nan
    return _scored(document, by_word)


def _report(reading: Reading, what: str, document: Document, items: Sequence[str]) -> None:
    if items:
        new = f"{{}} {what}, such as {shorten(items[0])} in {document.id}."
        known = (notice for notice in reading.counted if notice.startswith(f"{{}} {what}"))
        reading.counted[next(known, new)] += len(items)


def _eraser(row: Mapping[str, Any], document: Document) -> Prediction:
    parts = row.get("rationales") or [{}]
    if len(parts) > 1:
        raise BadRecordError(
            "it has rationales for several documents. Give one for each annotation."
        )
    soft, hard = (parts[0].get(f"{kind}_rationale_predictions") for kind in ("soft", "hard"))
    numbers = np.zeros(len(document), np.float32)
    for number, span in enumerate(hard or (), start=1):
        start, end = whole_number(span["start_token"]), whole_number(span["end_token"])
        if not 0 <= start < end <= len(document):
            raise BadRecordError(f"the span {start}-{end} lies outside the {len(document)} words.")
        numbers[start:end] = number
    if not soft and hard is None:
        return Prediction(id=document.id)
    scores = _numbers(soft, len(document), "words") if soft else np.sign(numbers)
    return replace(_scored(document, scores), arrays={} if hard is None else {SPANS: numbers})
