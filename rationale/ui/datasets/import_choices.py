"""The controls of an import. Each shows the value that is used, whether found or chosen."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rationale.data.decoding import ENCODINGS
from rationale.data.document import SPLITS
from rationale.data.importers.choices import EACH_ROW, FORMATS, OPTIONS, Choices
from rationale.data.importers.record import Account
from rationale.data.tables.questions import NO_FIELD
from rationale.reports.escaping import markdown
from rationale.ui.widgets import url

PREFIX = "import."  # of the URL parameters, which go on with a field of `Choices`
_OF_PART = PREFIX + "split_of."  # goes on with the name of a part
_MOST_PARTS = 30
_FIXED = {
    "format": FORMATS,
    "split": {"": "The file's, and create any missing"} | {s: f"All into {s}" for s in SPLITS},
}
_SEVERAL = ("label_column", "evidence_column", "query_evidence_column")
_LISTS = ("evidence_labels", "negative", "evidence_classes", "skip")
_USUAL = ("text_column", "label_column", "evidence_column", "positive")
_OF_FORMAT = {  # the formats that have only some of the columns
    "webanno": ("evidence_column",),
    "eraser": ("query_column",),
    "conll": ("text_column", "evidence_column"),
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
    for name in OPTIONS:
        if (value := url.get(PREFIX + name)) is None:
            continue
        items = [each.replace("%2C", ",") for each in value.split(",") if each]
        if name in _SEVERAL:
            given[name] = ",".join(items) or NO_FIELD
        elif name in _LISTS:
            given[name] = tuple(items)
        elif name == "seed":
            given[name] = int(value[:9]) if value.isdecimal() else 0
        elif value:
            given[name] = value != "0" if name == "label_from_evidence" else value
    given["split_of"] = tuple(f"{key.removeprefix(_OF_PART)}={to}" for key, to in parts.items())
    return Choices(**given)


def show(account: Account, asked: str) -> None:
    """Draw the controls that suit the source, but for the one that a refusal has `asked` for."""
    names = [name for name in OPTIONS if name != asked and _suits(name, account)]
    usual = [n for n in names if n in _USUAL or (n.startswith("query") and account.found.get(n))]
    _in_pairs(usual, account)
    with url.section("More choices", "import-choices"):
        _in_pairs([name for name in names if name not in usual], account)


def _in_pairs(names: Sequence[str], account: Account) -> None:
    for start in range(0, len(names), 2):
        for name, column in zip(names[start : start + 2], st.columns(2), strict=False):
            with column:
                control(name, account)


def _suits(name: str, account: Account) -> bool:
    if getattr(account.choices, name) != getattr(Choices(), name):
        return True  # so that any choice can be taken back
    if name == "query_evidence_column" and not account.found.get("query_column"):
        return False
    if name.endswith("_column"):
        return bool(account.examples) and name in _OF_FORMAT.get(account.format, (name,))
    return {
        "positive": bool(account.labels),
        "negative": len(account.labels) > 2 and bool(account.found.get("positive")),
        "evidence_classes": bool(account.classes),
        "empty_cells": account.empty_cells > 0,
        "split_of": bool(account.parts),
        "overlap": bool(account.parts),
        "skip": False,
        "label_from_evidence": not account.labels and account.format != "rationale",
        "evidence_labels": len(account.span_labels) > 1,
        "evidence_form": bool(account.found.get("evidence_form")),
        "repeated": account.found.get("evidence_form") in ("phrases", "selection"),
        "encoding": bool(account.found.get("encoding")),
    }.get(name, True)


def control(name: str, account: Account, candidates: Sequence[str] | None = None) -> None:
    """Draw one control. Given the `candidates` of a refusal, it lists them first."""
    option, parameter = OPTIONS[name], PREFIX + name
    title, given = option.label, getattr(account.choices, name)
    found = account.format if name == "format" else account.found.get(name) or given
    resets = [PREFIX + each for each in _DEPEND_ON.get(name, ())]
    common: dict[str, Any] = {"help": option.help, "resets": resets}
    columns = {each: each for each in [*(candidates or ()), *account.examples]}
    if name == "seed":
        url.number(title, parameter, 0, min_value=0, max_value=999_999_999)
    elif name == "label_from_evidence":
        url.flag(option.help, parameter, default=True, widget=st.checkbox)
    elif name == "records":
        url.text(title, parameter, default=given or "", **common)
    elif name in _LISTS:
        every, taken = {
            "evidence_labels": (account.span_labels, given or account.span_labels),
            "negative": (account.labels, account.negative),
            "evidence_classes": (account.classes, account.evidence_classes),
            "skip": ([*(candidates or ()), *(given or ())], given or ()),
        }[name]
        url.several(title, parameter, {each: each for each in every}, default=[*taken], **common)
    elif name == "split_of":
        splits = {each: each for each in SPLITS} | {NO_FIELD: "Leave it out"}
        for part, split in list(account.parts.items())[:_MOST_PARTS]:
            titles = splits if split else {"": "Choose…"} | splits
            url.choose(f"{title} {markdown(part)}", _OF_PART + part, titles, default=split)
    elif name in _SEVERAL:
        used = [found] if found in columns else (found or "").split(",")
        common |= {"placeholder": "None", "wrap": True}
        url.several(title, parameter, columns, default=used, **common)
        if candidates is not None and url.get(parameter) != "":
            st.button("Use none of these", on_click=url.put, kwargs={parameter: ""})
    else:
        options = _options(name, account, columns, found)
        if candidates is not None or found is None:
            first = {each: options[each] for each in candidates or () if each in options}
            if candidates is not None or not {"", NO_FIELD} & options.keys():
                options, found = {"": "Choose…"} | first | {k: options[k] for k in options if k}, ""
        is_free = name == "encoding"
        url.choose(title, parameter, options, default=found, accept_new_options=is_free, **common)


def _options(
    name: str, account: Account, columns: dict[str, str], found: str | None
) -> dict[str, str]:
    if isinstance(fixed := _FIXED.get(name, OPTIONS[name].choices), dict):
        return fixed
    if name == "encoding":
        return {each: each for each in [found or "utf-8", *ENCODINGS]}
    if name == "positive":
        may_keep = len(account.labels) > 2 or not found
        keeping = {"": "None: each label is a class"} if may_keep else {}
        return keeping | {each: each for each in account.labels}
    if name == "text_column":
        return columns
    special = {NO_FIELD: "None"}
    if name == "annotator_column":
        special[EACH_ROW] = "Each row of one text"
    return special | {k: v for k, v in columns.items() if k not in special}
