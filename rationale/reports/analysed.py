"""The analysis of some runs under their titles, and its tables."""

from collections.abc import Iterable
from functools import lru_cache

from rationale.analysis.analysed import Analysed
from rationale.analysis.changes import Changes, between
from rationale.analysis.kinds import KINDS
from rationale.analysis.summary import Analysis
from rationale.reports import groups
from rationale.reports.table import Cell, Heading, Table, Value
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@lru_cache(maxsize=8)
def analysis(scored: Analysed) -> Analysis:
    return Analysis(scored, groups.titles(scored.runs), _seeds(scored.runs))


def changes(workspace: Workspace, scored: Analysed, before: Run, after: Run) -> Changes:
    """Compare two of the analysed runs, against all their seeds that the workspace has."""
    every = _seeds(workspace.runs.of(scored.dataset.id))
    return between(scored, before, after, [own for own in every if {before, after} & set(own)])


def _seeds(runs: Iterable[Run]) -> list[tuple[Run, ...]]:
    return [group.runs for group in groups.group(runs)]


def kinds_table(found: Analysis) -> Table:
    """Return how much people and each run mark, and the runs' errors by word and by span."""
    raters = [("People", found.people), *((found.titles[id], r) for id, r in found.runs.items())]
    rate: dict[Heading, Cell] = {"Kind": "Words marked (%)"}
    length: dict[Heading, Cell] = {"Kind": "Mean length of a span"}
    by_kind: list[dict[Heading, Cell]] = [{"Kind": kind.title} for kind in KINDS]
    for title, each in raters:
        if each.marked_share is not None:
            rate[title, "words"] = Value(100 * each.marked_share, ".1f")
            length[title, "words"] = each.span_length and Value(each.span_length, ".1f")
        if each.errors:
            rate[title, "spans"] = None
        for row, errors in zip(by_kind, each.errors, strict=False):
            row[title, "words"] = Value(errors.words, ",")
            row[title, "spans"] = Value(errors.spans, ",")
    caption = (
        f"Marks and errors on {len(found.scored.words.documents):,} documents of the "
        f"{found.scored.split} split. Words are marked by: "
        f"{found.scored.rule or 'each run’s own cut-off'}."
    )
    return Table([rate, length, *(row for row in by_kind if len(row) > 1)], caption=caption)
