"""Say what an edit did to each run's prediction and word scores."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import streamlit as st

from rationale.data.document import Document
from rationale.data.edits import Edit
from rationale.data.prediction import Prediction
from rationale.evaluation.curves import Range
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.try_text.typed_text import Draft
from rationale.viewer.column import Scale
from rationale.workspace.run import Run

_REPLACEMENTS = 6  # listed in all; half as many are listed with their scores
_MOVED_WORDS = 3
_QUOTED_WORDS, _QUOTED_CHARACTERS = 12, 80
_NOTICEABLE = 0.01  # of the darkest shade


def show(
    earlier: Document, draft: Draft, pairs: Mapping[Run, tuple[Prediction, Prediction]]
) -> None:
    """List the edited words, and what moved between each run's two predictions."""
    edits = list(map(Edit.between, earlier.segments, draft.document.segments))
    swaps = [
        f"{_phrase(edit.before, went)} → {_phrase(edit.after, came)}"
        for edit in reversed(edits)  # a query stands above its text
        for went, came in edit.replacements
    ]
    more = f", and {len(swaps) - _REPLACEMENTS} more" if len(swaps) > _REPLACEMENTS else ""
    listed = "; ".join(swaps[:_REPLACEMENTS]) or "white space only"
    lines, titles = [f"**The edit:** {markdown(listed)}{more}"], groups.titles(list(pairs))
    for run, (before, after) in pairs.items():
        moved = list(_probabilities(draft.about.classes, before, after))
        for parts in reversed(list(zip(edits, before.segments, after.segments, strict=False))):
            moved += _scores(*parts, run.record.score_range)
        lines.append(f"**{markdown(titles[run.id])}:** {markdown('; '.join(moved) or 'no change')}")
    st.markdown("  \n".join(lines))


def _phrase(document: Document, words: range) -> str:
    text = "".join(document.spaced_words[words.start : words.stop][:_QUOTED_WORDS]).strip()
    return f"“{text[:_QUOTED_CHARACTERS]}”" if words else "nothing"


def _probabilities(classes: Sequence[str], before: Prediction, after: Prediction) -> Iterator[str]:
    """Yield the change for label 1 of two classes, or else for the classes that were predicted."""
    if before.probabilities is None or after.probabilities is None:
        return
    for label in [1] if len(classes) == 2 else dict.fromkeys([before.label or 0, after.label or 0]):
        was, now = before.probabilities[label], after.probabilities[label]
        yield f"P({classes[label]}) {was:.2f} → {now:.2f}"


def _scores(edit: Edit, before: Prediction, after: Prediction, span: Range) -> Iterator[str]:
    """Yield the edited words with their highest scores, and then the others that moved most."""
    old, new = before.scores, after.scores
    if old is None or new is None:
        return
    scale = Scale.of(new, span)

    def scored(document: Document, scores: np.ndarray, words: range) -> str:
        largest = max(scores[words].tolist(), key=abs) if words else None
        return _phrase(document, words) + ("" if largest is None else f" {scale.text(largest)}")

    for went, came in edit.replacements[: _REPLACEMENTS // 2]:
        yield f"{scored(edit.before, old, went)} → {scored(edit.after, new, came)}"
    moves = sorted(edit.kept, key=lambda pair: -abs(new[pair[1]] - old[pair[0]]))
    for was, now in moves[:_MOVED_WORDS]:
        if abs(new[now] - old[was]) >= _NOTICEABLE * scale.darkest:
            yield f"{scored(edit.before, old, range(was, was + 1))} → {scale.text(new[now])}"
