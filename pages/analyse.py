"""Find what the chosen runs get right and wrong, and go to the places."""

from rationale.ui import shell
from rationale.ui.analyse import analysis, word_analysis
from rationale.ui.widgets import url

VIEWS = {
    "documents": ("Documents worth reading", analysis.documents),
    "head-to-head": ("Head to head", analysis.head_to_head),
    "slices": ("Slices", analysis.by_slice),
    "error-types": ("Error types", analysis.by_error_type),
    "words": ("Wrong words", word_analysis.wrong_words),
    "scores": ("Scores", word_analysis.scores),
}

with shell.page("analyse") as workspace:
    url.view(VIEWS)(*analysis.choose(workspace))
