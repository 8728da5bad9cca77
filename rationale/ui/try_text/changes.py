"""Say what an edit did to each run's prediction, and to the scores of the edited words."""

from collections.abc import Iterator, Mapping

import streamlit as st

from rationale.data.document import Document
from rationale.data.edits import Edit
from rationale.data.prediction import Prediction
from rationale.operations.text_scoring import Answer
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.try_text import typed_text, verdicts
from rationale.viewer.column import Scale
from rationale.workspace.run import Run

_REPLACEMENTS = 3  # listed for each segment
_QUOTED_CHARACTERS = 60


def show(
    earlier: Document, document: Document, answers: Mapping[Run, Answer | None], chosen: int | None
) -> None:
    """Write a line for each run that has scored both texts, by the class that it now marks."""
    edits = list(map(Edit.between, earlier.segments, document.segments))
    lines, titles = [], groups.titles(answers)
    for run, old in typed_text.known(list(answers), earlier).items():
        if isinstance(old, Answer) and (new := answers[run]):
            label = verdicts.scored_class(run, new.prediction, chosen)
            before, after = (verdicts.for_class(each.prediction, label) for each in (old, new))
            moved = []
            if before.probabilities and after.probabilities and not new.turns_on_the_stop:
                now = after.label or 0
                chances = f"{before.probabilities[now]:.2f} → {after.probabilities[now]:.2f}"
                moved.append(f"P({run.record.task.classes[now]}) {chances}")
            for parts in zip(edits, before.segments, after.segments, strict=False):
                moved += _replacements(run, *parts)
            lines.append(f"**{markdown(titles[run.id])}:** {markdown('; '.join(moved))}")
    st.markdown("  \n".join(lines))


def _replacements(run: Run, edit: Edit, before: Prediction, after: Prediction) -> Iterator[str]:
    """Yield the words that went and those that came, each with its highest score."""

    def quoted(document: Document, prediction: Prediction, words: range) -> str:
        text = "".join(document.spaced_words[words.start : words.stop]).strip()
        phrase = f"“{text[:_QUOTED_CHARACTERS]}”" if words else "nothing"
        if prediction.scores is None or not words:
            return phrase
        scale = Scale.of(prediction.scores, run.record.score_range)
        return f"{phrase} {scale.text(max(prediction.scores[words].tolist(), key=abs))}"

    for went, came in edit.replacements[:_REPLACEMENTS]:
        yield f"{quoted(edit.before, before, went)} → {quoted(edit.after, after, came)}"
    if (more := len(edit.replacements) - _REPLACEMENTS) > 0:
        yield f"and {more} more"
