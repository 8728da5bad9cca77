"""Decide, span by span, whether the annotator or the runs are wrong, and count the decisions."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from rationale import access, viewer
from rationale.analysis import suspects, tags
from rationale.analysis.analysed import QUERY, Analysed
from rationale.reports import groups
from rationale.ui.messages import Empty
from rationale.ui.widgets import component, concordance, pick_table, url
from rationale.workspace.corrections import Change
from rationale.workspace.edits import ANNOTATION_WRONG, MODEL_WRONG, SPAN_FIELDS, EvidenceEdit
from rationale.workspace.workspace import Workspace

_VIEW = Path(viewer.__file__).with_name("review")
_QUEUES = {  # by what the runs would do to the evidence
    "mark": "Most runs mark it, and the annotator did not",
    "unmark": "The annotator marked it, and no run does",
}
_AHEAD = 100  # undecided spans that the browser holds, so that no key waits for the server
_CONTEXT = 30  # words on each side
_OPEN = "review-open"

Span = tuple[str, int, int, tuple[str, ...]]  # the document, its words, and the runs that disagree


def show(workspace: Workspace, scored: Analysed) -> None:
    if place := st.session_state.pop(_OPEN, None):
        concordance.open_document(*place)
    if not (scored.words.evidence.any() and scored.scoring()):
        raise Empty("This needs a split with evidence, and a run that scores words.")
    action = url.choose("Spans", "spans", _QUEUES, label_visibility="collapsed", width=400)
    every = workspace.corrections.read(scored.dataset).decisions
    decisions = [each for each in every if each.split == scored.split]
    titles = groups.titles(scored.runs)
    data = {
        "spans": [
            _described(scored, span, action, titles) | {"tag": tag}
            for span, tag in _queue(scored, action, decisions)
        ],
        "tags": list(dict.fromkeys([ANNOTATION_WRONG, MODEL_WRONG, *(e.tag for e in every)])),
        "queue": action,
        "readOnly": access.is_read_only(),
    }
    component.mount(_VIEW, key="review", data=data, on_change=partial(_hear, workspace))
    _show_counts(decisions, titles)


@lru_cache(maxsize=8)
def _suspects(scored: Analysed, action: str) -> list[suspects.Suspect]:
    return suspects.unmarked(scored) if action == "mark" else suspects.unfound(scored)


def _queue(
    scored: Analysed, action: str, decisions: Sequence[EvidenceEdit]
) -> list[tuple[Span, str | None]]:
    """Return the decided spans with their tags, oldest first, and then the likeliest others."""
    decided = [
        ((each.id, start, end, each.runs), each.tag)
        for each in decisions
        if each.action == action and each.id in scored.documents
        for start, end in getattr(each, SPAN_FIELDS[scored.segment]) or ()
    ]
    # Other runs suspect nearly the same words, which need no second decision.
    taken = {(id, word) for (id, start, end, _), _ in decided for word in range(start, end)}
    waiting = (
        ((each.document, each.start, each.end, each.runs), None)
        for each in _suspects(scored, action)
        if taken.isdisjoint((each.document, word) for word in range(each.start, each.end))
    )
    return [*decided, *islice(waiting, _AHEAD)]


def _described(scored: Analysed, span: Span, action: str, titles: dict[str, str]) -> dict[str, Any]:
    """Return a span for the browser, which sends its `place` and `runs` back with a decision."""
    id, start, end, runs = span
    dataset, split = scored.dataset, scored.dataset.split(scored.split)
    document = split.documents[split.positions[id]]
    segment = document.segments[scored.segment]
    shown = slice(max(0, start - _CONTEXT), end + _CONTEXT)
    states = np.full(len(segment), "plain", object)
    if segment.evidence is not None:
        states[segment.evidence] = "evidence"
    states[start:end] = "false" if action == "mark" else "miss"
    facts = [id if document.label is None else f"{id} ({dataset.classes[document.label]})"]
    facts += [titles.get(run, run) for run in runs]
    place = {"dataset": dataset.id, "split": scored.split, "doc": id, "segment": scored.segment}
    return {
        "place": place | {"action": action, "start": start, "end": end},
        "runs": runs,
        "facts": " · ".join(facts),
        "other": " ".join(each.text for each in document.segments if each is not segment),
        "words": segment.spaced_words[shown],
        "states": states[shown].tolist(),
    }


def _hear(workspace: Workspace, change: dict[str, Any]) -> None:
    """Store a decision for the span that the reader saw, whatever the page shows by now."""
    place = change["place"]
    words, in_query = (place["start"], place["end"]), place["segment"] == QUERY
    if change["kind"] == "open":  # a callback cannot change the page
        st.session_state[_OPEN] = place["doc"], None if in_query else words
        return
    decision = Change(
        client=change["sender"],
        number=change["number"],
        action=place["action"],
        words=range(*words),
        in_query=in_query,
        runs=tuple(change["runs"]),
        tag=change["tag"],
    )
    workspace.corrections.apply(place["dataset"], place["split"], place["doc"], decision)


def _show_counts(decisions: Sequence[EvidenceEdit], titles: dict[str, str]) -> None:
    rows: dict[str, dict[str, str]] = {}
    for each in tags.count(decisions):
        interval = "" if each.low is None else f" ({each.low:.0%} to {each.high:.0%})"
        row = rows.setdefault(each.tag, {"Tag, with its 95% interval": each.tag})
        row[titles.get(each.run, each.run)] = (
            f"{each.spans} of {each.reviewed}: {each.share:.0%}{interval}"
        )
    if rows:
        pick_table.show(list(rows.values()), key="tags", label="Tags by run", height=4)
