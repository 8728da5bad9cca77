"""One metric of the systems on several datasets, as a chart with the published values."""

import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, groups, results
from rationale.reports.charts.bars import Bar, by_dataset
from rationale.reports.table import Footnotes, lines, notices_of


def bars(found: pd.DataFrame) -> go.Figure:
    """Return one metric's results with their 95% intervals, the trivial baselines first."""
    split, metric = found.iloc[0][["split", "metric"]]
    drawn, left_out = groups.for_one_chart(list(results.ours(found)["group"]), split)
    found = found[[each in (None, *drawn) for each in found["group"]]].dropna(subset="value")
    found = results.named(results.by_kind(found))
    notes, rows, made = Footnotes(), dict[object, str](), []
    for line in lines(found):
        first = line[0]
        row = notes.marked(first.name, notices_of(line, "corpus"))
        if first.group:
            rows.setdefault((first.variant, first.group.heading.name), row)
        if is_cited := first.kind == results.PUBLISHED:
            row = rows.get((first.variant, first.system), row)
        colour = groups.variant_colour(first.variant) if is_cited else groups.GREY
        made += [
            Bar(
                system=row,
                dataset=each.corpus,
                value=100 * each.value,
                colour=first.group.colour if first.group else colour,
                published=is_cited,
                interval=each.group and comparison.interval(each.group, split, metric),
            )
            for each in line
        ]
    return by_dataset(made, f"{METRICS[metric].title} on {split} (%)", notes.lines() + left_out)
