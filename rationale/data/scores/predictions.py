"""Turn rows of another system's scores, quotes or answers into predictions for a split."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from rationale.data.dataset import Split
from rationale.data.document import Document
from rationale.data.importers.choices import Choices
from rationale.data.importers.files import split_named
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import BadRecordError, Reading, scalar, shorten
from rationale.data.prediction import SPANS, Prediction, Scores
from rationale.data.scores import answers, eraser, files, word_scores
from rationale.data.scores.answers import Answer
from rationale.data.scores.classes import Classes
from rationale.data.scores.explainers import Fields, listed, renamed
from rationale.data.scores.findings import Findings
from rationale.data.scores.identifying import Identifier
from rationale.data.task import Probabilities
from rationale.errors import RationaleError

_SCORES = ("scores", "class_scores", "spans")


def by_split(rows: Sequence[Row], splits: Mapping[str, Split]) -> dict[str, list[Row]]:
    """Divide one file's rows among splits, by their field `split` or else by their id."""
    found: dict[str, list[Row]] = {name: [] for name in splits}
    for place, row in rows:
        with files.at(place):
            fields = renamed(row)
            named, id = split_named(str(fields.get("split"))), scalar(fields.get("id"))
            homes = [name for name, split in splits.items() if id in split.positions]
            homes = [named] if named and named in splits else homes
            if len(homes) != 1:
                raise BadRecordError(
                    f"neither its id nor a field named split tells whether it belongs to "
                    f"{' or '.join(splits)}. Give a file for each split."
                )
            found[str(homes[0])].append((place, row))
    return found


def read(
    given: Iterable[Row], split: Split, classes: Classes, findings: Findings
) -> list[Prediction]:
    """Return the predictions in the split's order. A bad row refuses them all."""
    rows = [(place, renamed(row)) for place, row in given]
    if not rows:
        raise RationaleError("There are no predictions to import. Check the file and the split.")
    reading = Reading(Choices(), format="scores")
    identifier = Identifier(split, len(rows))
    has_scores = any(_has_scores(row) for _, row in rows)
    are_answers = not has_scores and any(row.keys() & {"quotes", "answer"} for _, row in rows)
    found: dict[str, Prediction] = {}
    documents, for_other_class = {}, []
    for position, (place, row) in enumerate(rows):
        with reading.at(place):
            document = split.find(identifier.find(row, position, found))
            documents[document.id] = document
            is_named = row.get("id") is not None or row.get("text") or word_scores.tokens_of(row)
            if not is_named and not row.get("in_order"):
                findings.add("documents_in_order", document.id)
            if are_answers:
                found[document.id] = _from_answers(row, document, classes, findings)
                continue
            found[document.id], is_reversed = _from_scores(row, document, classes, findings)
            for_other_class += [document.id] * is_reversed
            if not has_scores and found[document.id].probabilities is None:
                raise BadRecordError(
                    "it has no scores, quotes or probability. Its fields are "
                    f"{shorten(', '.join(row))}: name the one with the scores (--field)."
                )
    reading.check()
    if are_answers:
        _check_answers(rows, classes, findings)
    # Scores without a sign say how much a word matters, to either class alike.
    if any(each.scores is not None and each.scores.min() < 0 for each in found.values()):
        for id in for_other_class:
            found[id] = _negated(found[id])
            findings.add("signs_reversed", id)
    missing = [id for id in split.ids if id not in found]
    findings.add("documents_missing", missing[0] if missing else "", len(missing))
    ids = [id for id in split.ids if id in found]
    return completed([documents[id] for id in ids], [found[id] for id in ids], classes, findings)


def completed(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    classes: Classes,
    findings: Findings,
) -> list[Prediction]:
    """Fill in the scores or the class that only some lack, so that none leaves the metrics."""
    has_scores = any(each.scores is not None for each in predictions)
    has_classes = any(each.probabilities is not None for each in predictions)
    has_spans = any(SPANS in each.arrays for each in predictions)
    filled = []
    for document, each in zip(documents, predictions, strict=True):
        if has_scores and each.scores is None:
            findings.add("documents_without_scores", each.id)
            each = replace(each, scores=np.zeros(len(document), np.float32))
        if has_spans and SPANS not in each.arrays and each.scores is not None:
            each = replace(each, arrays={SPANS: np.zeros_like(each.scores)})
        if has_classes and each.probabilities is None:
            findings.add("documents_without_class", each.id)
            each = with_even_chance(each, classes)
        filled.append(each)
    return filled


def with_even_chance(prediction: Prediction, classes: Classes) -> Prediction:
    remarks = (*prediction.remarks, "No class was given, which counts as an even chance.")
    return replace(prediction, probabilities=(1 / len(classes),) * len(classes), remarks=remarks)


def _has_scores(row: Fields) -> bool:
    # Beside quotes, one number is a confidence and a sentence is an explanation.
    return eraser.is_result(row) or any(
        isinstance(row.get(name), list | dict) and (bool(row[name]) or name != "scores")
        for name in _SCORES
    )


def _from_answers(
    row: Fields, document: Document, classes: Classes, findings: Findings
) -> Prediction:
    quotes, texts = row.get("quotes", row.get("scores")), row.get("answer")
    if isinstance(quotes, str):
        given = [_in_cell(quotes, document)]
    elif isinstance(quotes, list | dict) or (quotes is not None and texts is None):
        given = [replace(answers.from_value(quotes), text=str(quotes))]
    else:
        given = [
            answers.parse(each) if isinstance(each, str) else answers.from_value(each)
            for each in (texts if isinstance(texts, list) and texts else [texts])
        ]
    prediction = answers.predict(document, given, classes, findings)
    # A model may refuse, or make up a class. `_check_answers` refuses another set of labels.
    chances = classes.probabilities(row | {"prediction": _said(row, classes)})
    return replace(prediction, probabilities=chances or prediction.probabilities)


def _in_cell(text: str, document: Document) -> Answer:
    """Read a model's whole answer, or one quote, or several with bars or semicolons between."""
    parsed = answers.parse(text)
    if parsed.quotes is not None or text.lstrip().startswith(("[", "{", "`")):
        return parsed
    parts = [text] if text in document.text else re.split(r"[|;\n]", text)
    return Answer(quotes=[part for part in parts if part.strip()])


def _label(row: Fields) -> object:
    return next((row[name] for name in ("prediction", "label", "class") if name in row), None)


def _said(row: Fields, classes: Classes) -> object:
    """Return the label that stands beside a row's quotes, if it is one of the classes."""
    with suppress(BadRecordError):
        if scalar(_label(row)) is not None:
            classes.label(_label(row))
            return _label(row)
    return None


def _check_answers(rows: Sequence[Row], classes: Classes, findings: Findings) -> None:
    """Refuse what would else pass for a model that never answers, or never names some class."""
    if findings.counts["answers"] == findings.counts["answers_unreadable"]:
        raise RationaleError(
            f"{rows[0][0]}: no quotes could be read from it, or from any other row. Give a list "
            "of strings named quotes, or name the field with the scores or answers (--field)."
        )
    labelled = [(place, row) for place, row in rows if _label(row) not in (None, "")]
    unknown = [(place, row) for place, row in labelled if _said(row, classes) is None]
    known = {classes.find(_label(row)) for _, row in labelled} - {None}
    repeated = len({str(_label(row)) for _, row in unknown}) < len(unknown)
    if unknown and len(known) < len(classes) and (repeated or not known):
        with files.at(unknown[0][0]):
            classes.label(_label(unknown[0][1]))


def _from_scores(
    row: Fields, document: Document, classes: Classes, findings: Findings
) -> tuple[Prediction, bool]:
    """Return the prediction, and whether its scores speak for the other of two classes."""
    chances = classes.probabilities(row) or _summed_chances(row, classes)
    prediction = Prediction(id=document.id, probabilities=chances)
    if eraser.is_result(row):
        scores, spans = eraser.scores_and_spans(row["rationales"], document)
        prediction = replace(prediction, arrays={} if spans is None else {SPANS: spans})
        return prediction if scores is None else _scored(prediction, document, scores), False
    if not _has_scores(row):
        return prediction, False
    rows: dict[int | None, Scores] = {}
    explained = row.get("explained", row.get("classes"))
    only = None if isinstance(explained, list) else classes.find(explained)
    for label, fields in (_by_class(row, document, classes, findings) or {only: {}}).items():
        counted = Findings() if rows else findings  # what did not align is counted once
        rows[label] = word_scores.aligned(row | fields, document, counted)
        rows[label][list(row.get("unread") or [])] = np.nan
    if None in rows:
        return _scored(prediction, document, rows[None]), False
    labels = sorted(label for label in rows if label is not None)
    if chances is None:  # the class that the words speak for most is taken to be the predicted one
        labels.sort(key=lambda label: -np.nansum(rows[label]))
    wanted = classes.to_show(chances, labels)
    if wanted not in rows and len(classes) > 2:
        raise BadRecordError(f"it has no scores for the class {classes.task.classes[wanted]}.")
    every = np.stack([rows[n] for n in sorted(labels)]) if len(rows) == len(classes) else None
    scores = rows[wanted if wanted in rows else labels[0]]
    return _scored(prediction, document, scores, every), wanted not in rows


def _by_class(
    row: Fields, document: Document, classes: Classes, findings: Findings
) -> dict[int | None, Fields]:
    """Return each class's own fields, if the row has scores by class."""
    given, names = listed(row.get("class_scores")), row.get("classes")
    scores = row.get("scores")
    if isinstance(scores, Mapping) and all(isinstance(each, list) for each in scores.values()):
        given = scores
    if isinstance(given, Mapping):
        names, given = list(given), [listed(each) for each in given.values()]
    elif given is None and _is_matrix(scores):
        count, width = len(word_scores.tokens_of(row) or document), len(scores[0])
        if len(scores) == count and width > 1:
            given = list(map(list, zip(*scores, strict=True)))
        elif len(scores) == len(classes) and width == count:
            given = scores
        if given and not names:
            findings.add("classes_in_order", document.id)
    if not given:
        return {}
    if len(names or classes.task.classes) != len(given):
        raise BadRecordError(
            f"it has {len(given)} scores for each word, but there are {len(classes)} classes. "
            "Give one score, or one for each class."
        )
    of_query = row.get("query_class_scores") or [None] * len(given)
    if len(given) > len(classes) == 2 and 1 in (known := [classes.find(n) for n in names or ()]):
        return {1: {"scores": given[known.index(1)]}}
    order = classes.order(names or range(len(given)))
    return {
        label: {"scores": own, "query_scores": query}
        for label, own, query in zip(order, given, of_query, strict=True)
    }


def _is_matrix(scores: Any) -> TypeGuard[list[list[Any]]]:
    rows = scores if isinstance(scores, list) else []
    shapes = {len(each) if isinstance(each, list) else 0 for each in rows}
    return len(shapes) == 1 and shapes != {0} and not isinstance(rows[0][0], str)


def _summed_chances(row: Fields, classes: Classes) -> Probabilities | None:
    """Return what SHAP's base values and scores add up to, if those are probabilities."""
    if np.ndim(row.get("base_values", 0)) != 1 or not _is_matrix(row.get("scores")):
        return None
    sums = np.array(row["base_values"], float) + np.array(row["scores"], float).sum(axis=0)
    if len(sums) != len(classes) or abs(sums.sum() - 1) > 1e-3 or sums.min() < -1e-3:
        return None
    return classes.probabilities(row | {"probabilities": sums.clip(0, 1).tolist()})


def _scored(
    prediction: Prediction, document: Document, scores: Scores, by_class: Scores | None = None
) -> Prediction:
    """Divide scores between the text and its query."""
    words = len(document)
    unread, has_query = np.isnan(scores[:words]), not np.isnan(scores[words:]).all()
    scores, by_class = np.nan_to_num(scores), None if by_class is None else np.nan_to_num(by_class)
    return replace(
        prediction,
        scores=scores[:words],
        unread=unread if unread.any() else None,
        query_scores=scores[words:] if has_query else None,
        class_scores=None if by_class is None else by_class[:, :words],
        query_class_scores=by_class[:, words:] if has_query and by_class is not None else None,
    )


def _negated(prediction: Prediction) -> Prediction:
    scores, of_query = prediction.scores, prediction.query_scores
    return replace(
        prediction,
        scores=None if scores is None else -scores,
        query_scores=None if of_query is None else -of_query,
    )
