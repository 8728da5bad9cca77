"""Plausibility beside faithfulness, as tables and as a chart."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.faithfulness import Faithfulness
from rationale.evaluation.glossary import FAITHFULNESS_METRICS
from rationale.reports import results, tables
from rationale.reports.charts.frame import framed, point
from rationale.reports.groups import Group
from rationale.reports.table import Cell, Footnotes, Result, Table, each_of
from rationale.workspace.run_record import RunFaithfulness
from rationale.workspace.workspace import Workspace

_METRICS = ("map", "token_f1", "iou_f1", *FAITHFULNESS_METRICS)
CAPTION = (
    "Plausibility is agreement with people, in percent. Faithfulness is the fall in the predicted "
    "class's probability, in points, without the rationale (comprehensiveness, higher is better) "
    "and with it alone (sufficiency, lower is better), as the mean over the top 1, 5, 10, 20 and "
    "50% of the words. Only the rows of one model and the same documents compare directly."
)


def measure(workspace: Workspace, chosen: Sequence[Group], split: str) -> pd.DataFrame:
    """Return the groups that score words, the best first among those that compare."""
    scoring = [group for group in chosen if group.record.has_word_scores]
    found = results.ours(results.measure(scoring, split, _METRICS, workspace))
    found = results.ranked(results.ranked(found, "map"), "comprehensiveness")
    return found.sort_values("faithfulness", key=lambda each: each.map(_sample), kind="stable")


def _sample(stored: RunFaithfulness | None) -> tuple[bool, str, int]:
    """Sort the rows of one model and one sample together, and those not measured last."""
    return (False, stored.model, -stored.figures.documents) if stored else (True, "", 0)


def table(found: pd.DataFrame) -> Table:
    """Return each system's plausibility and faithfulness. The notes name each one's model."""
    return tables.of_metrics(found, seeds=False)


def measured(found: pd.DataFrame, metric: str = "comprehensiveness") -> pd.DataFrame:
    """Return one metric's results, of the systems whose faithfulness was measured."""
    return found[found["metric"] == metric].dropna(subset=["faithfulness", "value"])


def controls(found: pd.DataFrame) -> Table:
    """Return faithfulness under each run's own cut-off, and with the words in a random order."""

    def cells(result: Result) -> dict[str, Cell]:
        stored = result.faithfulness.figures
        chance = Faithfulness.mean(stored.random_curve)
        return {
            f"{metric.title}, {which}": 100 * getattr(drop, name)
            for name, metric in FAITHFULNESS_METRICS.items()
            for which, drop in (("default cut-off", stored.own_rule), ("random order", chance))
        }

    return Table.pivot(measured(found), cells)


def against_plausibility(found: pd.DataFrame) -> go.Figure:
    points, notes = [], Footnotes()
    for index, each in enumerate(each_of(measured(found, "map"))):
        x = Faithfulness.mean(each.faithfulness.figures.curve).comprehensiveness
        name = notes.marked(each.name, each.notes)
        points.append(point(index, name, each.group.colour, [100 * x], [100 * each.value]))
    x_title, y_title = "Faithfulness: comprehensiveness (points)", "Plausibility: MAP (%)"
    chart = framed(points, x=x_title, y=y_title, legend_beside=True, notes=notes.lines())
    return chart.update_xaxes(rangemode="tozero")
