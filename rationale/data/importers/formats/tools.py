"""Turn the records of annotation tools and corpora into the rows of a table.

Each function yields a record's rows, and notes in the account which fields annotators filled in.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rationale.data.importers import names
from rationale.data.importers.evidence import markup
from rationale.data.importers.record import ANNOTATOR, Account, Fields
from rationale.data.tables.cells import BadRecordError, parsed, scalar, whole_number

Rows = Iterator[dict[str, Any]]

_OF_LABEL_STUDIO = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_OF_ARGILLA = re.compile(r"(.+)[.-](responses|suggestion)([.-].+)?|_server_id|status|vectors?\b.*")
_OF_DOCCANO = ("label", "labels", "cats", "entities", "annotations", "Comments")


def signature(row: Fields) -> str:
    """Return the format whose own fields a record has, or else "table"."""
    known = set(map(names.plain, row))
    if "rationale_dataset" in row or "word_starts" in row:
        return "rationale"
    if "_input_hash" in row or (
        "text" in row and row.get("answer") in ("accept", "reject", "ignore")
    ):
        return "prodigy"
    is_task = isinstance(row.get("data"), dict) and known & {"annotations", "completions"}
    if is_task or {"annotationid", "annotator"} <= known:
        return "label-studio"
    is_nested = isinstance(row.get("fields"), dict) and known & {"responses", "suggestions"}
    if is_nested or any(
        name.endswith((".responses", ".suggestion", "-suggestion")) for name in row
    ):
        return "argilla"
    paragraphs = row["paragraphs"] if isinstance(row.get("paragraphs"), list) else [row]
    if any(isinstance(each, dict) and {"qas", "context"} <= each.keys() for each in paragraphs):
        return "squad"
    if {"extractions", "text", "document_id"} <= row.keys():
        return "langextract"
    if "tokens" in known:
        return "thesis" if known & {"tokenlabels", "documentlabel"} else "table"
    has_lists = any(isinstance(row.get(name), list) for name in _OF_DOCCANO)
    return "doccano" if has_lists and known & {"text", "data"} else "table"


def _thesis(row: Fields, account: Account) -> Rows:
    if isinstance(row.get("classes"), list):
        classes = tuple(map(str, row["classes"]))
        if account.header.setdefault("classes", classes) != classes or len(classes) < 2:
            raise BadRecordError("it must name the same two or more classes as the other lines.")
    yield {name: cell for name, cell in row.items() if name != "classes"}


def _squad(article: Fields, account: Account) -> Rows:
    """Yield a row for each question, with its context as the text."""
    account.answers.add("evidence")
    for paragraph in article.get("paragraphs", [article]):
        for question in paragraph["qas"]:
            account.left_out.update(question.keys() - {"id", "question", "answers"})
            row = {"id": question.get("id"), "text": paragraph["context"]}
            row |= {"question": question["question"], "evidence": question.get("answers")}
            yield row | {"title": article.get("title")}


def _langextract(document: Fields, account: Account) -> Rows:
    account.answers.add("extractions")
    found = []
    for each in document["extractions"] or ():
        place = each.get("char_interval") or {}
        account.left_out.update(["extractions[].attributes"] if each.get("attributes") else [])
        if place.get("start_pos") is None:
            account.counted["Left out {} extractions that langextract found no place for."] += 1
            continue
        start, end = whole_number(place["start_pos"]), whole_number(place["end_pos"])
        span = {"start": start, "end": end, "label": each.get("extraction_class")}
        covered = document["text"][start:end]
        # It aligns without regard to case and spacing, and says where it was looser still.
        is_loose = each.get("alignment_status") not in (None, "match_exact")
        is_alike = names.plain(covered) == names.plain(each["extraction_text"])
        found.append(span | {"text": covered if is_loose or is_alike else each["extraction_text"]})
    yield {**document, "extractions": found}


def _label_studio(task: Fields, account: Account) -> Rows:
    """Yield a row for each annotator, without cancelled annotations and `predictions`."""
    if not isinstance(task.get("data"), dict):  # JSON-MIN has the answers before the annotator
        order = list(task)
        if "id" in task and "annotator" in task:
            account.answers.update(order[order.index("id") + 1 : order.index("annotator")])
        own = {name: task[name] for name in _OF_LABEL_STUDIO if name in task and "id" in task}
        yield {name: cell for name, cell in task.items() if name not in own} | {"meta": own}
        return
    data = {"data id" if name == "id" else name: v for name, v in task["data"].items()}
    account.left_out.update(name for name in ("predictions", "drafts") if task.get(name))
    answers: dict[str, dict[str, Any]] = {}
    annotations = filter(None, task.get("annotations") or task.get("completions") or ())
    for number, annotation in enumerate(annotations, start=1):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            account.counted["Left out {} cancelled annotations."] += 1
            continue
        who = annotation.get("completed_by")
        name = scalar(who.get("email") or who.get("id") if isinstance(who, dict) else who)
        name = name or (ANNOTATOR if number == 1 else f"{ANNOTATOR} {number}")
        if name in answers:
            account.counted["Took the later annotation where one annotator made two ({})."] += 1
        answers[name] = _results(annotation, data, account)
    if account.header.get("is_html"):
        data |= {name: markup.without_html(v)[0] for name, v in data.items() if "</" in str(v)}
    yield from _by_annotator({"id": task.get("id"), **data}, answers, account)


def _results(annotation: Fields, data: Fields, account: Account) -> dict[str, Any]:
    """Return an annotation's spans and choices by question."""
    answers: dict[str, Any] = {}
    for result in annotation.get("result") or ():
        kind, value = str(result.get("type")), result.get("value") or {}
        question = str(result.get("from_name") or kind)
        question = f"{question} (answer)" if question in (*data, "id") else question
        chosen = [path[-1] for path in value[kind]] if kind == "taxonomy" else value.get(kind)
        if kind in ("labels", "hypertextlabels") or (kind == "taxonomy" and "start" in value):
            if "startOffset" in value:  # its ends are paths to elements
                if not value.get("text"):
                    raise BadRecordError("a span in its HTML does not say which words it covers.")
                value = {**value, "start": 0, "end": 0, **(value.get("globalOffsets") or {})}
                account.header["is_html"] = True
            span = {key: value[key] for key in ("start", "end", "text") if key in value}
            answers.setdefault(question, []).append(span | {"labels": chosen})
        elif kind.endswith("labels"):
            raise BadRecordError(f"its {kind} are not spans of one text. Export a text's Labels.")
        elif kind in ("choices", "taxonomy", "rating", "number") and "start" not in value:
            answers[question] = chosen
        else:
            account.left_out.add(question)
    return answers


def _argilla(record: Fields, account: Account) -> Rows:
    """Yield a row for each annotator. Only submitted responses count, and no suggestions."""
    answers: dict[str, dict[str, Any]] = {}
    responses = list(_responses(record))
    for question, response in responses:
        # Argilla's own export writes no status for a response, but has one for the record.
        if response.get("status") == "submitted" or (
            response.get("status") is None and record.get("status") != "pending"
        ):
            who = str(response.get("user_id") or ANNOTATOR)
            answers.setdefault(who, {})[question] = response.get("value")
        else:
            account.counted["Left out {} responses that were not submitted."] += 1
    account.left_out.update(name for name in record if "suggestion" in name and record[name])
    if isinstance(record.get("fields"), dict):
        shared = {**record["fields"], "meta": record.get("metadata")}
    else:
        asked = {question for question, _ in responses}
        shared = {k: v for k, v in record.items() if not (k in asked or _OF_ARGILLA.fullmatch(k))}
    shared["id"] = record.get("id") or record.get("external_id")
    yield from _by_annotator(shared, answers, account)


def _responses(record: Fields) -> Iterator[tuple[str, Fields]]:
    if isinstance(record.get("fields"), dict):
        for question, responses in (record.get("responses") or {}).items():
            yield from ((question, each) for each in responses or () if each)
    for name, cell in record.items():
        if f"{name}-suggestion" in record:  # as Argilla 1 wrote them
            yield from ((name, each) for each in parsed(cell) or () if each)
        elif name.endswith(".responses"):
            users, states = (parsed(record.get(f"{name}.{key}")) for key in ("users", "status"))
            for number, value in enumerate(parsed(cell) or ()):
                user = users[number] if users else f"annotator {number + 1}"
                status = states[number] if states else None
                response = {"value": value, "user_id": user, "status": status}
                yield name.removesuffix(".responses"), response


def _by_annotator(shared: Fields, answers: dict[str, dict[str, Any]], account: Account) -> Rows:
    """Yield a row for each annotator, or one without an annotator if nobody has answered."""
    for who, given in (answers or {"": {}}).items():
        account.answers.update(given)
        yield {**shared, **given, "annotator": who}


ROWS_OF: dict[str, Callable[[Fields, Account], Rows]] = {
    "thesis": _thesis,
    "squad": _squad,
    "langextract": _langextract,
    "label-studio": _label_studio,
    "argilla": _argilla,
}
