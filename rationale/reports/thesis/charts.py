"""A claim's charts: its values by corpus, and the word scores behind them."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from rationale.evaluation.glossary import METRICS
from rationale.reports.charts.frame import framed
from rationale.reports.groups import system_title, variant_colour
from rationale.reports.thesis.claims import Claim, Key
from rationale.reports.thesis.verdicts import PUBLISHED, Trial, corpus_title

_HEIGHT = 310
_HATCHED = {"shape": "/", "size": 7, "solidity": 0.65}
_HEADROOM = 1.15  # above the tallest bar, for its number
_STEPS_IN_A_BIN = 10  # of the stored curves' hundred
_REPEATED = 0.55  # the opacity of a system's second metric


def side_by_side(trials: Sequence[Trial]) -> list[go.Figure]:
    """Return a chart for each trial of one claim, all on the same scale."""
    values = [
        own[key] for each in trials for own in each.values.values() for key in each.claim.shown
    ]
    scale = [_HEADROOM * min(0, *values), _HEADROOM * max(values)]
    return [_bars(each).update_yaxes(range=scale) for each in trials]


def _bars(trial: Trial) -> go.Figure:
    claim, bars = trial.claim, []
    for key in claim.shown:
        variant = key[0]
        is_first = key == next(each for each in claim.shown if each[0] == variant)
        opacity = 1 if is_first else _REPEATED
        bar = go.Bar(
            x=list(map(corpus_title, trial.values)),
            y=[own[key] for own in trial.values.values()],
            name=_name(claim, key),
            marker_color=f"rgba{(*hex_to_rgb(variant_colour(variant)), opacity)}",
            marker_pattern=_HATCHED if trial.set_up == PUBLISHED else {},
            texttemplate="%{y:.1f}",
            textposition="outside",
            showlegend=True,
        )
        bars.append(bar)
    return framed(bars, x="", y=claim.axis, height=_HEIGHT).update_layout(bargap=0.12)


def _name(claim: Claim, key: Key) -> str:
    variant, metric = key
    has_one_metric = len({each for _, each in claim.shown}) == 1
    title = system_title(variant)
    return title if has_one_metric else f"{title}: {METRICS[metric].title.removeprefix('Token ')}"


def distribution(trial: Trial, dataset: str) -> go.Figure:
    """Return the share of a corpus' test words in each tenth of the scores, for the first seeds."""
    bars = []
    for variant in trial.claim.distributions:
        run = next(
            r for r in trial.runs if (r.record.dataset, r.record.variant) == (dataset, variant)
        )
        curves = run.curves("test")
        assert curves is not None
        at_least = np.array([*curves.marked["threshold"][:-1:_STEPS_IN_A_BIN], 0])
        shares = -100 * np.diff(at_least) / curves.words
        middles = (np.arange(len(shares)) + 0.5) / len(shares)
        style = {"name": system_title(variant), "marker_color": variant_colour(variant)}
        bars.append(go.Bar(x=middles.tolist(), y=shares.tolist(), showlegend=True, **style))
    axis = f"Word score on {corpus_title(dataset)}"
    return framed(bars, x=axis, y="Share of words (%)", height=_HEIGHT)
