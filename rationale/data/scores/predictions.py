"""Turn rows of another system's scores, quotes or answers into predictions for a split."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from rationale.data.class_matching import abstains, is_number
from rationale.data.dataset import Split
from rationale.data.document import Document
from rationale.data.prediction import SPANS, Prediction, Scores
from rationale.data.scores import answers, eraser, files, word_scores
from rationale.data.scores.answers import Answer
from rationale.data.scores.choices import UNSAID, ScoreChoices
from rationale.data.scores.classes import Classes, as_text
from rationale.data.scores.fields import FieldProof
from rationale.data.scores.findings import Findings
from rationale.data.scores.identifying import Identifier
from rationale.data.scores.names import Fields
from rationale.data.scores.records import Records
from rationale.data.tables.cells import BadRecordError, Row, as_json, scalar
from rationale.data.tables.files import split_named
from rationale.data.task import Probabilities
from rationale.errors import RationaleError

_NAME = re.compile(r"[\w+./-]+( [\w+./-]+){0,3}")
_ROUNDING = 1e-3  # of probabilities that are sums of scores


def by_split(
    rows: Sequence[Row], splits: Mapping[str, Split], choices: ScoreChoices = UNSAID
) -> dict[str, list[Row]]:
    """Divide one file's rows among splits, by their field `split` or else by their id."""
    records, found = Records(rows, choices), {name: list[Row]() for name in splits}
    holders = records.holding(splits.values())
    id, split = choices.id_field or next(iter(holders), ""), records.named_for("split") or [""]
    for row, (place, fields) in zip(rows, records.rows, strict=True):
        with files.at(place):
            named = split_named(str(fields.get(split[0])))
            homes = [name for name in splits if scalar(fields.get(id)) in splits[name].positions]
            homes = [named] if named and named in splits else homes
            if len(homes) != 1:
                raise BadRecordError(
                    f"neither its id nor a field named split tells whether it belongs to "
                    f"{' or '.join(splits)}. Give a file for each split."
                )
            found[homes[0]].append(row)
    return found


def read(
    given: Iterable[Row],
    split: Split,
    classes: Classes,
    findings: Findings,
    choices: ScoreChoices = UNSAID,
    *,
    splits: Mapping[str, Split] | None = None,
    probabilities: Any = None,
) -> list[Prediction]:
    """Return the predictions in the split's order. A bad row refuses them all.

    `splits` are all of the dataset's. `probabilities` are given apart, by id or in order.
    """
    if not (given := list(given)):
        raise RationaleError("There are no predictions to import. Check the file and the split.")
    others = {name: each for name, each in (splits or {}).items() if each is not split}
    records = Records(given, choices)
    identifier = Identifier(records, split, others)

    def read_rows(rows: Sequence[Row], findings: Findings) -> dict[str, Prediction]:
        placed: dict[str, Row] = {}
        for position, (place, row) in enumerate(rows):
            with files.at(place):
                id = identifier.find(row, position, placed)
                placed[id] = place, row
                is_named = (
                    row.get("id") is not None or row.get("text") or word_scores.tokens_of(row)
                )
            findings.add("documents_in_order", id, not is_named and not row.get("in_order"))
        if probabilities is not None and len(rows) == len(records.rows):
            _add_probabilities(placed, probabilities, split)
        if any(row.keys() & {"quotes", "answer"} for _, row in rows):
            return _read_answers(placed, split, classes, findings)
        return _read_scores(placed, split, classes, findings)

    found = read_rows(FieldProof(records, identifier, read_rows).rows(findings), findings)
    if all(each.scores is None and each.probabilities is None for each in found.values()):
        raise RationaleError(f"{given[0][0]}: it has no scores, quotes or probability.", "field")
    if findings.counts["spans_like_word_numbers"] > findings.counts["spans"] / 2:
        raise RationaleError(
            f"{given[0][0]}: most of the file's offsets cut words, and would fit as numbers of "
            "words. Count them in characters, or give a score for each word."
        )
    _count_missing(found, split, findings)
    return _with_spans([found[id] for id in split.ids if id in found])


def _add_probabilities(rows: Mapping[str, Row], given: Any, split: Split) -> None:
    """Give each row its probability, its probabilities by class, or its predicted label."""
    if (by_id := files.keyed(given)) is None:
        have_ids = all(row.get("id") is not None for _, row in rows.values())
        ids = split.ids if have_ids and len(given) == len(split) else list(rows)
        if len(given) != len(ids):
            raise RationaleError(
                f"There are scores for {len(rows)} documents, but probabilities for "
                f"{len(given)}. Give them for all, or as a dictionary by id."
            )
        by_id = dict(zip(ids, given, strict=True))
    for id, value in as_json(by_id).items():
        if id in rows and value is not None:
            role = "prediction" if isinstance(value, str) else "probability"
            rows[id][1].update({"probabilities": None, role: value})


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
    rows: Mapping[str, Row], split: Split, classes: Classes, findings: Findings
) -> dict[str, Prediction]:
    used: list[str] = []
    for place, row in rows.values():
        with files.at(place):
            used += filter(None, [as_text(row.get("prediction")), _explained(row)])
    classes, found, for_other_class = classes.among(used), {}, []
    for id, (place, row) in rows.items():
        with files.at(place):
            found[id], is_reversed = _from_scores(row, split.find(id), classes, findings)
        if is_reversed:
            for_other_class.append(id)
    scores = [each.scores for each in found.values() if each.scores is not None]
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
            "have evidence. Say whose scores to measure: a class's, or those of the predicted.",
            "shown_class",
        )
    if all(each.min() >= 0 for each in scores):
        raise RationaleError(
            f"{place}: its scores speak for the other class than the one that is measured, and "
            "have no sign to reverse. Give that class's scores, or measure those of this class "
            "or of the predicted one.",
            "shown_class",
        )


def _read_answers(
    rows: Mapping[str, Row], split: Split, classes: Classes, findings: Findings
) -> dict[str, Prediction]:
    given: dict[str, tuple[Document, list[Answer]]] = {}
    labels: list[tuple[str, str]] = []  # each with its place
    for id, (place, row) in rows.items():
        with files.at(place):
            own = _answers_in(row, document := split.find(id))
            stated = list(filter(None, map(_stated_label, own)))
            # Beside an answer that states its label, a field named label is the true one.
            label = as_text(row.get("prediction", None if stated else row.get("label")))
            given[id] = document, [replace(each, label=label or each.label) for each in own]
            labels += [(place, each) for each in ([label] if label else stated)]
    if all(each.quotes is None for _, own in given.values() for each in own):
        failures = (each.failure for _, own in given.values() for each in own if each.failure)
        raise RationaleError(
            f"{next(iter(rows.values()))[0]}: no quotes could be read from it, or from any other "
            f"row ({next(failures, 'none is a whole answer or a list of quotes')}).",
            "field",
        )
    classes, found = classes.among([label for _, label in labels]), {}
    for id, (place, row) in rows.items():
        with files.at(place):
            prediction = answers.predict(*given[id], classes, findings)
            said = given[id][1][0].label
            is_sure = classes.find(said) is not None and row.get("confidence") is not None
            chances = classes.probabilities(row | {"prediction": said if is_sure else None})
            found[id] = replace(prediction, probabilities=chances or prediction.probabilities)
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


def _answers_in(row: Fields, document: Document) -> list[Answer]:
    """Return a row's answers: its quotes as one, or each of a model's samples."""
    quotes, texts = row.get("quotes"), row.get("answer")
    if isinstance(quotes, str):
        return [answers.from_cell(quotes, document)]
    if quotes is not None:
        return [replace(answers.from_value(quotes), text=str(quotes))]
    return [answers.of(each) for each in (texts if isinstance(texts, list) and texts else [texts])]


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
    if row.get("eraser"):
        scores, spans = eraser.scores_and_spans(row["eraser"], document)
        prediction = replace(prediction, arrays={} if spans is None else {SPANS: spans})
        return prediction if scores is None else _scored(prediction, document, scores), False
    if not (row.get("scores") or row.get("class_scores") or isinstance(row.get("spans"), list)):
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
    given, names = row.get("class_scores"), row.get("classes")
    scores = row.get("scores")
    if isinstance(scores, Mapping) and all(isinstance(each, list) for each in scores.values()):
        given = scores
    if isinstance(given, Mapping):
        names, given = list(given), list(given.values())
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
    return prediction.with_segments(
        replace(each, scores=-each.scores)
        for each in prediction.segments
        if each.scores is not None
    )
