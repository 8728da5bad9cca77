"""Turn rows of another system's scores, quotes or answers into predictions for a split."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from rationale.data.class_matching import abstains, is_number
from rationale.data.dataset import Split
from rationale.data.document import Document
from rationale.data.importers.choices import Choices
from rationale.data.importers.files import split_named
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import BadRecordError, Reading, scalar, shorten
from rationale.data.prediction import SPANS, Prediction, Scores
from rationale.data.scores import answers, eraser, files, word_scores
from rationale.data.scores.answers import Answer
from rationale.data.scores.classes import Classes, as_text
from rationale.data.scores.explainers import Fields, listed, renamed
from rationale.data.scores.findings import Findings
from rationale.data.scores.identifying import Identifier
from rationale.data.task import Probabilities
from rationale.errors import RationaleError

_SCORES = ("scores", "class_scores", "spans")
_NAME = re.compile(r"[\w+./-]+( [\w+./-]+){0,3}")
_ROUNDING = 1e-3  # of probabilities that are sums of scores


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
    identifier = Identifier(split, [row for _, row in rows])
    placed: dict[str, Row] = {}
    for position, (place, row) in enumerate(rows):
        with reading.at(place):
            placed[id := identifier.find(row, position, placed)] = place, row
            if not identifier.is_named(row) and not row.get("in_order"):
                findings.add("documents_in_order", id)
    reading.check()
    has_scores = any(_has_scores(row) for _, row in rows)
    if not has_scores and any(row.keys() & {"quotes", "answer"} for _, row in rows):
        found = _read_answers(placed, split, classes, findings, reading)
    else:
        found = _read_scores(placed, split, classes, findings, reading)
    _count_missing(found, split, findings)
    return _with_spans([found[id] for id in split.ids if id in found])


def _count_missing(found: Mapping[str, Prediction], split: Split, findings: Findings) -> None:
    """Count the documents without a prediction, and those that lack what others have."""
    has_scores = any(each.scores is not None for each in found.values())
    has_classes = any(each.probabilities is not None for each in found.values())
    for id in split.ids:
        if (each := found.get(id)) is None:
            findings.add("documents_missing", id)
            continue
        findings.add("documents_without_scores", id, has_scores and each.scores is None)
        findings.add("documents_without_class", id, has_classes and each.probabilities is None)


def _with_spans(found: list[Prediction]) -> list[Prediction]:
    """If some documents have hard spans, say of the other scored ones that they have none."""
    if not any(SPANS in each.arrays for each in found):
        return found
    return [
        each
        if SPANS in each.arrays or each.scores is None
        else replace(each, arrays={SPANS: np.zeros_like(each.scores)})
        for each in found
    ]


def _read_scores(
    rows: Mapping[str, Row], split: Split, classes: Classes, findings: Findings, reading: Reading
) -> dict[str, Prediction]:
    used: list[str] = []
    for place, row in rows.values():
        with reading.at(place):
            used += filter(None, [as_text(row.get("prediction")), _explained(row)])
    reading.check()
    classes, found, for_other_class = classes.among(used), {}, []
    for id, (place, row) in rows.items():
        with reading.at(place):
            found[id], is_reversed = _from_scores(row, split.find(id), classes, findings)
            for_other_class += [id] * is_reversed
    reading.check()
    scores = [each.scores for each in found.values() if each.scores is not None]
    if not scores and all(each.probabilities is None for each in found.values()):
        place, row = next(iter(rows.values()))
        raise RationaleError(
            f"{place}: it has no scores, quotes or probability. Its fields are "
            f"{shorten(', '.join(row))}: name the one with the scores (--field)."
        )
    if for_other_class:
        _check_reversible(rows[for_other_class[0]][0], scores, classes)
    for id in for_other_class:
        found[id] = _negated(found[id])
        findings.add("signs_reversed", id)
    return found


def _check_reversible(place: str, scores: Sequence[Scores], classes: Classes) -> None:
    """Ask about scores for the other of two classes, unless reversing their signs settles it."""
    if classes.shown is None and len(classes.task.evidence_classes) > 1:
        raise RationaleError(
            f"{place}: its scores speak for the class that was not predicted, and both classes "
            "have evidence. Say whose scores to measure, with --class NAME or --class predicted."
        )
    if all(each.min() >= 0 for each in scores):
        raise RationaleError(
            f"{place}: its scores speak for the other class than the one that is measured, and "
            "have no sign to reverse. Give that class's scores, or measure these with --class "
            "NAME or --class predicted."
        )


def _read_answers(
    rows: Mapping[str, Row], split: Split, classes: Classes, findings: Findings, reading: Reading
) -> dict[str, Prediction]:
    given: dict[str, list[Answer]] = {}
    labels: list[tuple[str, str]] = []  # each with its place
    for id, (place, row) in rows.items():
        with reading.at(place):
            given[id] = _answers_in(row, split.find(id))
            said = [_label(row)] if _label(row) else map(_stated_label, given[id])
            labels += [(place, each) for each in said if each]
    reading.check()
    classes, found = classes.among([label for _, label in labels]), {}
    for id, (place, row) in rows.items():
        with reading.at(place):
            prediction = answers.predict(split.find(id), given[id], classes, findings)
            label = None if classes.find(_label(row)) is None else _label(row)
            chances = classes.probabilities(row | {"prediction": label})
            found[id] = replace(prediction, probabilities=chances or prediction.probabilities)
    reading.check()
    if all(each.quotes is None for own in given.values() for each in own):
        raise RationaleError(
            f"{next(iter(rows.values()))[0]}: no quotes could be read from it, or from any other "
            "row. Give a list of strings named quotes, or name the field with the scores or "
            "answers (--field)."
        )
    _check_labels(labels, classes)
    return found


def _check_labels(labels: Sequence[tuple[str, str]], classes: Classes) -> None:
    """Ask about another set of labels than the classes. A stray one is merely no class."""
    known = {classes.find(label) for _, label in labels} - {None}
    unknown = [(p, each) for p, each in labels if classes.find(each) is None and not abstains(each)]
    is_a_set = len(unknown) > 1 or not known or any(is_number(each) for _, each in unknown)
    if unknown and len(known) < len(classes) and is_a_set:
        with files.at(unknown[0][0]):
            classes.label(unknown[0][1])


def _has_scores(row: Fields) -> bool:
    # Beside quotes, one number is a confidence and a sentence is an explanation.
    return eraser.is_result(row) or any(
        isinstance(row.get(name), list | dict) and (bool(row[name]) or name != "scores")
        for name in _SCORES
    )


def _answers_in(row: Fields, document: Document) -> list[Answer]:
    quotes, texts = row.get("quotes", row.get("scores")), row.get("answer")
    if isinstance(quotes, str):
        return [_in_cell(quotes, document)]
    if isinstance(quotes, list | dict) or (quotes is not None and texts is None):
        return [replace(answers.from_value(quotes), text=str(quotes))]
    return [
        answers.parse(each) if isinstance(each, str) else answers.from_value(each)
        for each in (texts if isinstance(texts, list) and texts else [texts])
    ]


def _in_cell(text: str, document: Document) -> Answer:
    """Read a model's whole answer, or one quote, or several with bars or semicolons between."""
    parsed = answers.parse(text)
    if parsed.quotes is not None or text.lstrip().startswith(("[", "{", "`")):
        return parsed
    parts = [text] if text in document.text else re.split(r"[|;\n]", text)
    return Answer(quotes=[part for part in parts if part.strip()])


def _label(row: Fields) -> str | None:
    """Return the label that stands beside a row's quotes."""
    return as_text(next((row[n] for n in ("prediction", "label", "class") if n in row), None))


def _stated_label(answer: Answer) -> str | None:
    """Return the label in an answer that could be read, unless it is a sentence or markup."""
    label = as_text(answer.label) or ""
    return label if answer.quotes is not None and _NAME.fullmatch(label) else None


def _explained(row: Fields) -> str | None:
    """Return the label that a row's one list of scores speaks for, if it names one."""
    explained = row.get("explained", row.get("classes"))
    return None if isinstance(explained, list) else as_text(explained)


def _from_scores(
    row: Fields, document: Document, classes: Classes, findings: Findings
) -> tuple[Prediction, bool]:
    """Return the prediction, and whether its scores speak for the other of two classes."""
    outputs = _model_outputs(row, classes)
    chances = classes.probabilities(row) or _if_probabilities(outputs)
    prediction = Prediction(id=document.id, probabilities=chances)
    if eraser.is_result(row):
        scores, spans = eraser.scores_and_spans(row["rationales"], document)
        prediction = replace(prediction, arrays={} if spans is None else {SPANS: spans})
        return prediction if scores is None else _scored(prediction, document, scores), False
    if not _has_scores(row):
        return prediction, False
    rows: dict[int | None, Scores] = {}
    by_class = _by_class(row, document, classes)
    if not by_class:
        by_class = {None if _explained(row) is None else classes.label(_explained(row)): {}}
    for label, fields in by_class.items():
        counted = Findings() if rows else findings  # what did not align is counted once
        rows[label] = word_scores.aligned(row | fields, document, counted)
        rows[label][list(row.get("unread") or [])] = np.nan
    if None in rows:
        return _scored(prediction, document, rows[None]), False
    labels = sorted(label for label in rows if label is not None)
    wanted = classes.to_show(chances or outputs, labels)
    if wanted not in rows and len(classes) > 2:
        if classes.shown is None:  # they speak for a class that has no evidence
            return prediction, False
        raise BadRecordError(f"it has no scores for the class {classes.task.classes[wanted]}.")
    every = np.stack([rows[n] for n in labels]) if len(rows) == len(classes) else None
    scores = rows[wanted if wanted in rows else labels[0]]
    return _scored(prediction, document, scores, every), wanted not in rows


def _by_class(row: Fields, document: Document, classes: Classes) -> dict[int | None, Fields]:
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
        names = names or _unnamed(len(given or ()))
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
    order = classes.order(names)
    return {
        label: {"scores": own, "query_scores": query}
        for label, own, query in zip(order, given, of_query, strict=True)
    }


def _is_matrix(scores: Any) -> TypeGuard[list[list[Any]]]:
    rows = scores if isinstance(scores, list) else []
    shapes = {len(each) if isinstance(each, list) else 0 for each in rows}
    return len(shapes) == 1 and shapes != {0} and not isinstance(rows[0][0], str)


def _unnamed(count: int) -> list[str]:
    """Name a model's outputs as transformers does, so that the user says which is which."""
    return [f"LABEL_{number}" for number in range(count)]


def _model_outputs(row: Fields, classes: Classes) -> list[float] | None:
    """Return what SHAP's base values and scores add up to, for each class."""
    if np.ndim(row.get("base_values", 0)) != 1 or not _is_matrix(row.get("scores")):
        return None
    sums = np.array(row["base_values"], float) + np.array(row["scores"], float).sum(axis=0)
    if len(sums) != len(classes):
        return None
    order = classes.order(row.get("classes") or _unnamed(len(sums)))
    return [float(sums[order.index(label)]) for label in range(len(classes))]


def _if_probabilities(outputs: Sequence[float] | None) -> Probabilities | None:
    if outputs is None or abs(sum(outputs) - 1) > _ROUNDING or min(outputs) < -_ROUNDING:
        return None
    return tuple(np.clip(outputs, 0, 1).tolist())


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
