"""Label Studio's full JSON export. Its `predictions` are no human evidence, and are left out.

A task's data and the questions that annotators answered are its columns.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rationale.data.importers.choices import EACH_ROW
from rationale.data.importers.columns import labels, names, texts
from rationale.data.importers.columns.sample import Fields, Sample
from rationale.data.importers.evidence import cells, markup
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import (
    ANNOTATOR,
    BadRecordError,
    Mark,
    Reading,
    Record,
    plain_fields,
    scalar,
)

_TASK_ID = "task id"


@dataclass(frozen=True, kw_only=True)
class _Layout:
    text: str
    query: str | None
    labels: Sequence[str]
    evidence: Sequence[str] | None  # the questions whose spans count; None for all
    id: str | None
    annotator: str | None  # a field of the data, in place of who completed the annotation
    query_has_spans: bool
    is_html: bool = False


def recognises(row: Fields) -> bool:
    return isinstance(row.get("data"), dict)


def outline(task: Fields) -> dict[str, Any]:
    """Return a task as one flat row of its data and answers, to choose columns from."""
    results = [each for annotation in _annotations(task) for each in _results(annotation)]
    return {**task["data"], **{_question(each, task): _answer(each) for each in results}}


def read(
    head: Sequence[Row], tasks: Iterable[Row], name: str, reading: Reading
) -> Iterator[Record]:
    rows, targets, answers, is_html = [], Counter[str](), set(), False
    for place, task in head:
        with reading.at(place):
            rows.append({_TASK_ID: task.get("id"), **outline(task)})
            for result in (each for one in _annotations(task) for each in _results(one)):
                if _is_span(result):
                    targets[_target(result, task["data"])] += 1
                    is_html = is_html or _is_in_html(result)
                else:
                    answers.add(_question(result, task))
    reading.check()
    data = list(dict.fromkeys(field for _, task in head for field in task["data"]))
    layout = _layout(Sample(rows, name, reading.choices), data, targets, answers, reading)
    layout = replace(layout, is_html=is_html)
    for place, task in tasks:
        with reading.at(place):
            yield _record(place, task, layout, reading)


def _layout(
    sample: Sample, data: list[str], targets: Counter[str], answers: set[str], reading: Reading
) -> _Layout:
    """The text is the one that most spans lie in. A second one with spans is the query."""

    def one(choice: str, otherwise: str | None) -> str | None:
        chosen = sample.chosen(choice)
        return otherwise if chosen is None else next(iter(chosen), None)

    reading.columns = sample.columns
    strings = [f for f in data if any(isinstance(cell, str) for cell in sample.filled(f))]
    lengths = {field: sum(len(str(cell)) for cell in sample.filled(field)) for field in strings}
    marked = [field for field, _ in targets.most_common() if field]
    usual = [*sorted(marked, key=lambda field: names.is_named(field, "query")), "text"]
    longest = max(strings, key=lengths.__getitem__, default="text")
    text = one("text_column", next((f for f in usual if f in strings), longest)) or longest
    free = [field for field in strings if field != text]
    query = next((field for field in marked if field != text), None)
    query = one(
        "query_column",
        query or texts.choose_query(sample, free, texts.own_texts(sample, free), text),
    )
    id = one("id_column", _TASK_ID)
    annotator = (
        None if reading.choices.annotator_column == EACH_ROW else one("annotator_column", None)
    )
    evidence = sample.chosen("evidence_column", several=True)
    with_spans = [c for c in sample.columns if c not in data and c not in answers and c != _TASK_ID]
    reading.found |= {
        "text_column": text,
        "query_column": query,
        "id_column": id,
        "annotator_column": annotator,
        "evidence_column": ",".join(with_spans if evidence is None else evidence) or None,
    }
    free = [
        c for c in sample.columns if c not in (text, query, id, annotator, _TASK_ID, *with_spans)
    ]
    label_columns = labels.choose(sample, free, bool(targets), answers)
    reading.found["label_column"] = ",".join(label_columns) or None
    return _Layout(
        text=text,
        query=query,
        labels=label_columns,
        evidence=evidence,
        id=id,
        annotator=annotator,
        query_has_spans=query in targets,
    )


def _annotations(task: Fields) -> Sequence[Fields]:
    return list(filter(None, task.get("annotations") or task.get("completions") or ()))


def _results(annotation: Fields) -> list[Fields]:
    """Return the spans and the answers about the whole task, without relations and comments."""
    results = [each for each in annotation.get("result") or () if "value" in each]
    return [each for each in results if _is_span(each) or _answer(each) is not None]


def _is_span(result: Fields) -> bool:
    return str(result.get("type")).endswith("labels") or (
        result.get("type") == "taxonomy" and "start" in result["value"]
    )


def _question(result: Fields, task: Fields) -> str:
    name = str(result.get("from_name") or result.get("type"))
    return f"{name} (answer)" if name in task["data"] else name


def _answer(result: Fields) -> Any:
    value, kind = result["value"], result.get("type")
    if _is_span(result):
        return [value]
    if "start" in value or kind not in ("choices", "taxonomy", "rating", "number"):
        return None
    return [path[-1] for path in value[kind]] if kind == "taxonomy" else value[kind]


def _target(result: Fields, data: Fields) -> str:
    """Return the field that a span lies in, if its quote or the name of its tag tells."""
    value, named = result["value"], result.get("to_name")
    start, quote = value.get("start"), value.get("text")
    strings = {field: text for field, text in data.items() if isinstance(text, str)}
    if isinstance(start, int) and quote and len(strings) > 1:
        holding = [field for field, text in strings.items() if text.startswith(quote, start)]
        if holding and named not in holding:
            return holding[0]
    return named if named in strings else ""


def _record(place: str, task: Fields, layout: _Layout, reading: Reading) -> Record:
    data = task["data"]
    if not isinstance(data.get(layout.text), str):
        raise BadRecordError(f"its data has no text {layout.text}. It has {', '.join(data)}.")
    made = Record(
        place=place,
        id=scalar({_TASK_ID: task.get("id"), **data}.get(layout.id or "")),
        text=data[layout.text],
        metadata=plain_fields(
            {k: v for k, v in data.items() if k not in (layout.text, layout.query)}
        ),
    )
    if layout.query and scalar(data.get(layout.query)):
        made.query = Record(place=place, text=str(data[layout.query]))
    votes = {field: data[field] for field in layout.labels if field in data}
    for number, annotation in enumerate(_annotations(task), start=1):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            reading.counted["Left out {} cancelled annotations."] += 1
            continue
        who = data.get(layout.annotator) if layout.annotator else annotation.get("completed_by")
        name = scalar(who.get("email") or who.get("id") if isinstance(who, dict) else who)
        name = name or (ANNOTATOR if number == 1 else f"{ANNOTATOR} {number}")
        if name in made.evidence:
            reading.counted["Took the later annotation where one annotator made two ({})."] += 1
        marks: dict[str | None, list[Mark]] = {layout.text: [], layout.query: []}
        for result in _results(annotation):
            question = _question(result, task)
            if not _is_span(result):
                if question in layout.labels:
                    votes[f"{name} {question}"] = _answer(result)
            elif layout.evidence is None or question in layout.evidence:
                if (target := _target(result, data) or layout.text) not in marks:
                    raise BadRecordError(
                        f"a span lies in {target}, which is neither the text nor the query. Name "
                        "it (--query-column), or the question to use (--evidence-column).",
                        "query_column",
                    )
                marks[target] += _marks(result)
        if layout.evidence != []:
            made.evidence[name] = marks[layout.text]
            if made.query and layout.query_has_spans:
                made.query.evidence[name] = marks[layout.query]
    made.labels = [
        label
        for cell in votes.values()
        for given in labels.in_cell(cell)
        for label in labels.one_label(given, reading)
    ]
    if layout.is_html:
        made.text = markup.without_html(data[layout.text])[0]
    return made


def _marks(result: Fields) -> list[Mark]:
    value, kind = result["value"], result["type"]
    given = [path[-1] for path in value[kind]] if kind == "taxonomy" else value.get(kind)
    if kind not in ("labels", "hypertextlabels", "taxonomy"):
        raise BadRecordError(f"its {kind} are not spans of one text. Export a text's Labels.")
    if not _is_in_html(result):
        return cells.span({**value, "labels": given})
    if not value.get("text"):
        raise BadRecordError("a span in its HTML does not say which words it covers.")
    offsets = value.get("globalOffsets") or {"start": 0, "end": 0}
    return cells.span({**offsets, "text": value["text"], "labels": given})


def _is_in_html(result: Fields) -> bool:
    """Tell a span whose ends are paths to elements from one whose ends count characters."""
    return "startOffset" in result["value"]
