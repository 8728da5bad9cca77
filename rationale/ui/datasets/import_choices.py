"""The controls of an import. Each shows the value that is used, whether found or chosen."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import streamlit as st

from rationale.data.document import SPLITS
from rationale.data.importers.choices import (
    EACH_ROW,
    NO_COLUMN,
    NO_EVIDENCE,
    NOT_ANNOTATED,
    Choices,
)
from rationale.data.importers.evidence.forms import FORMS
from rationale.data.importers.reading import FORMATS
from rationale.data.importers.record import Reading
from rationale.reports.escaping import markdown
from rationale.ui.widgets import url

PREFIX = "import."  # of the URL parameters, which go on with a field of `Choices`
_OF_PART = PREFIX + "split_of."  # goes on with the name of a part
_MOST_PARTS = 30
_TITLES = {
    "text_column": "Text",
    "label_column": "Label",
    "evidence_column": "Evidence",
    "positive": "Positive label",
    "negative": "Negative labels",
    "evidence_classes": "Classes that hold evidence",
    "query_column": "Query",
    "query_evidence_column": "Evidence in the query",
    "evidence_form": "How the evidence is written",
    "evidence_labels": "Span labels that are evidence",
    "empty_cells": "An empty cell of evidence means",
    "id_column": "Id",
    "annotator_column": "Annotator",
    "repeated": "A phrase that occurs twice",
    "split": "Splits",
    "split_of": "Split of",
    "seed": "Seed for drawing splits",
    "format": "Format",
    "encoding": "Encoding",
    "label_from_evidence": "Without labels, a document is positive if it has evidence",
}
_HELP = {
    "label_column": "One column, or one for each annotator.",
    "evidence_column": "One column, or one for each annotator. The text's own column stands for "
    "marks within the text.",
    "positive": "It stands against the negative labels, and word scores speak for it.",
    "negative": "A document with any other label counts as unlabelled.",
    "query_column": "A premise, claim or question that a model reads with the text.",
}
_FIXED = {
    "format": FORMATS,
    "evidence_form": FORMS,
    "repeated": {"refuse": "Report it", "first": "Mark its first place", "all": "Mark every place"},
    "empty_cells": {NO_EVIDENCE: "No evidence", NOT_ANNOTATED: "Not annotated"},
    "split": {"": "The file's, and create any missing"} | {s: f"All into {s}" for s in SPLITS},
}
_ENCODINGS = ("utf-8", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")
_SEVERAL = ("label_column", "evidence_column", "query_evidence_column")
_LISTS = ("evidence_labels", "negative", "evidence_classes")
_USUAL = ("text_column", "label_column", "evidence_column", "positive")
_OF_FORMAT = {  # the formats that have only some of the columns
    "webanno": ("evidence_column",),
    "eraser": ("query_column",),
    "prodigy": ("text_column", "label_column", "query_column", "id_column", "annotator_column"),
}
_DEPEND_ON = {  # what a change makes the importer find afresh
    "text_column": ("query_column", "evidence_column", "query_evidence_column", "evidence_form"),
    "query_column": ("query_evidence_column",),
    "evidence_column": ("evidence_form", "evidence_labels"),
    "label_column": ("positive", "negative", "evidence_classes"),
    "positive": ("negative", "evidence_classes"),
    "negative": ("evidence_classes",),
}


def chosen() -> Choices:
    """Return the choices that the reader has made. They are kept in the URL."""
    parts = {key: split for key, split in url.query().items() if key.startswith(_OF_PART) and split}
    given: dict[str, Any] = {}
    for name in (field.name for field in fields(Choices)):
        if (value := url.get(PREFIX + name)) is None:
            continue
        items = [each.replace("%2C", ",") for each in value.split(",") if each]
        if name in _SEVERAL:
            given[name] = ",".join(items) or NO_COLUMN
        elif name in _LISTS:
            given[name] = tuple(items)
        elif name == "seed":
            given[name] = int(value[:9]) if value.isdecimal() else 0
        elif value:
            given[name] = value != "0" if name == "label_from_evidence" else value
    given["split_of"] = tuple(f"{key.removeprefix(_OF_PART)}={to}" for key, to in parts.items())
    return Choices(**given)


def show(reading: Reading, asked: str) -> None:
    """Draw the controls that suit the source, but for the one that a refusal has `asked` for."""
    names = [name for name in _TITLES if name != asked and _suits(name, reading)]
    usual = [n for n in names if n in _USUAL or (n.startswith("query") and reading.found.get(n))]
    _in_pairs(usual, reading)
    with url.section("More choices", "import-choices"):
        _in_pairs([name for name in names if name not in usual], reading)


def _in_pairs(names: Sequence[str], reading: Reading) -> None:
    for start in range(0, len(names), 2):
        for name, column in zip(names[start : start + 2], st.columns(2), strict=False):
            with column:
                control(name, reading)


def _suits(name: str, reading: Reading) -> bool:
    if getattr(reading.choices, name) != getattr(Choices(), name):
        return True  # so that any choice can be taken back
    if name == "query_evidence_column" and not reading.found.get("query_column"):
        return False
    if name.endswith("_column"):
        return bool(reading.columns) and name in _OF_FORMAT.get(reading.format, (name,))
    return {
        "positive": bool(reading.labels),
        "negative": len(reading.labels) > 2 and bool(reading.found.get("positive")),
        "evidence_classes": bool(reading.classes),
        "empty_cells": reading.empty_cells > 0,
        "split_of": bool(reading.parts),
        "label_from_evidence": not reading.labels and reading.format != "rationale",
        "evidence_labels": len(reading.span_labels) > 1,
        "evidence_form": bool(reading.found.get("evidence_form")),
        "repeated": reading.found.get("evidence_form") in ("phrases", "selection"),
        "encoding": "encoding" in reading.found,
    }.get(name, True)


def control(name: str, reading: Reading, candidates: Sequence[str] | None = None) -> None:
    """Draw one control. Given the `candidates` of a refusal, it lists them first."""
    title, parameter = _TITLES[name], PREFIX + name
    found = reading.format if name == "format" else reading.found.get(name)
    resets = [PREFIX + each for each in _DEPEND_ON.get(name, ())]
    common: dict[str, Any] = {"help": _HELP.get(name), "resets": resets}
    columns = {each: each for each in [*(candidates or ()), *reading.columns]}
    if name == "seed":
        url.number(title, parameter, 0, min_value=0, max_value=999_999_999)
    elif name == "label_from_evidence":
        url.flag(title, parameter, default=True, widget=st.checkbox)
    elif name in _LISTS:
        every, taken = {
            "evidence_labels": (reading.span_labels, reading.span_labels),
            "negative": (reading.labels, reading.negative),
            "evidence_classes": (reading.classes, reading.evidence_classes),
        }[name]
        url.several(title, parameter, {each: each for each in every}, default=[*taken], **common)
    elif name == "split_of":
        splits = {each: each for each in SPLITS} | {NO_COLUMN: "Leave it out"}
        for part, split in list(reading.parts.items())[:_MOST_PARTS]:
            titles = splits if split else {"": "Choose…"} | splits
            url.choose(f"{title} {markdown(part)}", _OF_PART + part, titles, default=split)
    elif name in _SEVERAL:
        used = [found] if found in columns else (found or "").split(",")
        url.several(
            title, parameter, columns, default=used, placeholder="None", wrap=True, **common
        )
        if candidates is not None and url.get(parameter) != "":
            st.button("Use none of these", on_click=url.put, kwargs={parameter: ""})
    else:
        options = _options(name, reading, columns, found)
        if candidates is not None or (found is None and name in ("format", "text_column")):
            first = {each: options[each] for each in candidates or () if each in options}
            options, found = {"": "Choose…"} | first | {k: v for k, v in options.items() if k}, ""
        is_free = name == "encoding"
        url.choose(title, parameter, options, default=found, accept_new_options=is_free, **common)


def _options(
    name: str, reading: Reading, columns: dict[str, str], found: str | None
) -> dict[str, str]:
    if name in _FIXED:
        return _FIXED[name]
    if name == "encoding":
        return {each: each for each in [found or "utf-8", *_ENCODINGS]}
    if name == "positive":
        keeping = (
            {"": "None: each label is a class"} if len(reading.labels) > 2 or not found else {}
        )
        return keeping | {each: each for each in reading.labels}
    if name == "text_column":
        return columns
    special = {NO_COLUMN: "None"}
    if name == "annotator_column":
        special[EACH_ROW] = "Each row of one text"
    return special | {k: v for k, v in columns.items() if k not in special}
