"""How a metric moves with one thing: a swept setting, the number of annotations, or the epoch.

A trend is a frame of results whose `name` is a line, and whose `x` is a place on its `axis`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative

from rationale.evaluation.glossary import METRICS
from rationale.models.encoders.reading import encoder_title
from rationale.reports import comparison, groups, results
from rationale.reports.charts.frame import SYMBOLS, framed, label
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import Group
from rationale.reports.table import Footnotes, Table, lines, notices_of, percent
from rationale.reports.titles import Title, annotations
from rationale.systems.kinds import describe

UNGUIDED, SUPERVISED = "evidence-rate-auto", "supervised"  # the two ends of a learning curve
_METRICS = ("map", "token_f1", "document_f1")
_GUIDED = "evidence-rate-guided"
_ENDS = {UNGUIDED: 0, SUPERVISED: "all"}
_LEGEND_CHARACTERS = 30

Point = tuple[str, object, Group]  # a line, a place on the axis, and what was measured there


def trend(
    points: Iterable[Point], axis: str, split: str, metrics: Sequence[str] = _METRICS
) -> pd.DataFrame:
    """Measure the points that can share a chart. Of two at one x, keep more seeds, or the newer."""
    points = list(points)
    drawn, left_out = groups.for_one_chart([group for *_, group in points], split)
    rivals = defaultdict(list)
    for line, x, group in points:
        if group in drawn:
            rivals[line, str(x)].append(group)
    entries = []
    for (line, x), same in rivals.items():
        group = max(same, key=lambda each: (len(each.runs), each.record.created))
        notes = group.notices(split)
        entries.append(results.of_group(group, split, metrics, system=line, notes=notes, x=x))
    found = results.means(entries)
    return found.assign(name=found["system"], axis=axis, remark=" ".join(left_out))


def _places(found: pd.DataFrame) -> list[str]:
    """Return the places on the axis: numbers in order, and then words."""
    words = pd.Series(sorted(found["x"].unique()))
    return list(words[pd.to_numeric(words, errors="coerce").sort_values(kind="stable").index])


def table(found: pd.DataFrame) -> Table:
    """Return a row for each line and a column for each place, given one metric's results."""
    axis, metric, split, remark = found.iloc[0][["axis", "metric", "split", "remark"]]
    made = Table.pivot(found, lambda each: {each.x: percent(each, 1)}, corner=axis, place="x")
    made.headings[1:] = _places(found)
    made.caption = (
        f"{METRICS[metric].title} on {split}, in percent, as mean ± deviation over seeds."
    )
    made.notes += [remark] if remark else []
    return made


def chart(found: pd.DataFrame, colours: Mapping[str, str] | None = None) -> go.Figure:
    """Return the same as lines, with the deviation over seeds at each point."""
    axis, metric, split, remark = found.iloc[0][["axis", "metric", "split", "remark"]]
    traces, notes, places = [], Footnotes(), _places(found)
    for index, line in enumerate(lines(found)):
        line.sort(key=lambda each: places.index(each.x))
        values = {text(each.x): value for each in line if (value := percent(each))}
        colour = (
            colours[line[0].name] if colours else qualitative.Safe[index % len(qualitative.Safe)]
        )
        traces.append(
            go.Scatter(
                x=list(values),
                y=[each.mean for each in values.values()],
                error_y={"array": [each.deviation or 0 for each in values.values()]},
                name=label(notes.marked(line[0].name, notices_of(line, "x")), _LEGEND_CHARACTERS),
                line={"color": colour, "width": 2.5},
                marker={"symbol": index % SYMBOLS, "size": 9},
                mode="lines+markers",
                showlegend=True,
            )
        )
    y, below = f"{METRICS[metric].title} on {split} (%)", [*notes.lines(), remark]
    made = framed(traces, x=text(axis), y=y, height=340, legend_beside=True, notes=below)
    order = list(map(text, places))
    return made.update_xaxes(type="category", categoryorder="array", categoryarray=order)


def _settings(group: Group) -> dict[str, object]:
    record = group.record
    fixed = {"encoder": encoder_title(record.encoder), "mode": record.mode}
    options = {k: f"{v:g}" if isinstance(v, float) else v for k, v in record.options.items()}
    return {**options, **fixed}


def varied(chosen: Sequence[Group]) -> list[str]:
    """Return the settings in which these groups differ: the swept ones first, the seed last."""
    values = defaultdict(set)
    for group in chosen:
        for name, value in _settings(group).items():
            values[name].add(value)
    runs = [run for group in chosen for run in group.runs]
    swept = {name for run in runs for name in (run.record.sweep or "").split(", ")}
    names = sorted((n for n in values if len(values[n]) > 1), key=lambda name: name not in swept)
    return [*names, "seed"] if len({run.record.seed for run in runs}) > 1 else names


def by_setting(chosen: Sequence[Group], swept: str, split: str) -> pd.DataFrame:
    """Groups share a line only if they differ in no other setting, as in Tables 6.1-6.7."""
    others = [name for name in varied(chosen) if name not in (swept, "seed")]
    points: list[Point] = []
    for group in chosen:
        settings = _settings(group)
        parts = [group.record.dataset, *(f"{n}={settings[n]}" for n in others if n in settings)]
        if swept == "seed":
            points += [(", ".join(parts), seed, group.of_seeds([seed])) for seed in group.seeds]
        elif swept in settings:
            points.append((", ".join(parts), settings[swept], group))
    return trend(points, swept, split)


def by_epoch(chosen: Iterable[Group], split: str) -> pd.DataFrame:
    """Follow each model that was trained elsewhere, and recorded a run at each evaluation."""
    recorded = (group for group in chosen if group.record.epoch is not None)
    points = ((comparison.without_epoch(each), each.record.epoch, each) for each in recorded)
    return trend(points, "Epoch", split)


def by_annotations(chosen: Sequence[Group], titles: Mapping[str, str], split: str) -> pd.DataFrame:
    """Return the learning curve of the guided runs on each dataset, whose titles are given.

    It begins with the same method unguided, and ends with the one that all evidence supervises,
    where those were trained with the same set-up on the same dataset.
    """
    ends = [group for group in chosen if group.record.variant in _ENDS]
    points: list[Point] = []
    for group in chosen:
        if (count := annotations(group.record)) is not None:
            name = _line_name(group, titles[group.record.dataset_id])
            alike = (end for end in ends if _set_up(end) == _set_up(group))
            points += [(name, count, group), *((name, _ENDS[e.record.variant], e) for e in alike)]
    return trend(points, "Annotated training documents", split)


def _line_name(group: Group, dataset: str) -> str:
    """Return the dataset's title, with what sets the method apart from the plain guided one."""
    title = replace(Title.of(group.runs[0]), annotations=None)
    is_plain = title.name == groups.system_title(_GUIDED)
    return str(replace(title, name=dataset)) if is_plain else f"{dataset}: {title}"


def _set_up(group: Group) -> tuple[object, ...]:
    """Return what the points of one learning curve share."""
    record = group.record
    changed = describe(record, without=("annotated_size",)).details
    return record.dataset_id, record.trained_on, record.encoder, record.mode, *changed
