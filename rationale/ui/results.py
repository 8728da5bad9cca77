"""The views of the Results page. They read stored runs only, and need no corpus."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rationale.data.corpora import CORPORA
from rationale.evaluation import baselines
from rationale.evaluation.metrics import METRIC_TITLES
from rationale.evaluation.rules import KINDS
from rationale.evaluation.significance import RESAMPLES, TESTED_METRICS
from rationale.figures import groups, results
from rationale.figures import tables as frames
from rationale.figures.charts import results as plots
from rationale.figures.escaping import markdown
from rationale.figures.groups import Group
from rationale.ui import charts, sidebar, tables, url
from rationale.ui.shell import Empty, messages
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def choose_groups(workspace: Workspace, dataset: str) -> tuple[list[Group], str]:
    runs = workspace.runs.of(dataset)
    if not runs:
        raise Empty("This dataset has no run yet. Train one, or load one.", "train")
    if "split" not in st.query_params:
        url.put(split=None)  # Compare opens on dev, but the published figures are of test
    split = sidebar.choose_split([name for run in runs for name in run.record.fingerprints], "test")
    readable = [run for run in runs if split in run.record.fingerprints and _opens(run, split)]
    offered = {group.runs[0].id: group for group in groups.group(readable)}
    swept = {key for key, group in offered.items() if all(run.record.sweep for run in group.runs)}
    with st.sidebar.expander(f"Systems ({len(offered)})"):
        chosen = [
            group
            for key, group in offered.items()
            if st.checkbox(
                markdown(group.title), key not in swept or swept == offered.keys(), key=key
            )
        ]
    if not chosen:
        raise Empty("Tick at least one system in the sidebar.")
    if mixed := results.mixture(chosen):
        st.warning(markdown(mixed))
    stored = workspace.stored_dataset(dataset)
    if stale := [
        g.title for g in chosen if stored and any(r.is_stale(stored, split) for r in g.runs)
    ]:
        st.warning(
            markdown(f"The dataset has changed since these were scored: {', '.join(stale)}.")
        )
    return chosen, split


def _opens(run: Run, split: str) -> bool:
    with messages():
        run.metrics(split)
        return True
    return False


def metrics(chosen: Sequence[Group], split: str) -> None:
    dataset, rows = chosen[0].record.dataset, results.rows(chosen, split)
    caption = f"{split.capitalize()} split, in percent: mean ± deviation over seeds."
    if any(row.kind == "published" for row in rows):
        caption += " Published rows are the thesis' own figures, from fine-tuning on a Tesla T4."
        caption += f" {CORPORA[dataset].comparability}".rstrip()
    metric = url.segments("Metric", "metric", METRIC_TITLES, label_visibility="collapsed")
    charts.show(plots.metric_bars(rows, metric))
    table = frames.readable(rows)
    tables.show(table, name=f"{dataset}-{split}", caption=caption, exact=frames.exact(rows))


def rules(chosen: Sequence[Group], split: str) -> None:
    if split == "test":
        st.warning("These curves are of the test split. Choose a threshold or k on dev.")
    floor = baselines.every_positive_word(chosen[0].runs[0].outcomes(split))["token_f1"]
    for kind in KINDS:
        charts.show(plots.f1_against(chosen, split, kind, floor), kind)
    charts.show(plots.precision_recall(chosen, split), "precision-recall")
    st.caption(
        "Means over seeds. Words of all documents are pooled, and thresholds go in steps of 0.01."
    )


def significance(chosen: Sequence[Group], split: str) -> None:
    titles = {group.runs[0].id: group.title for group in chosen}
    thesis = [
        key for key, g in zip(titles, chosen, strict=True) if g.record.variant == "compositional"
    ]
    with st.container(horizontal=True):
        key = url.choose("Compare with", "against", titles, default=next(iter(thesis), None))
        metric = url.segments("Metric", "tested", {m: METRIC_TITLES[m] for m in TESTED_METRICS})
    reference = chosen[list(titles).index(key)]
    others = [group for group in chosen if group is not reference]
    table = frames.significance(reference, others, split, metric)
    if table.empty:
        raise Empty("No other chosen system shares this metric with that one.")
    caption = (
        f"Each system less {reference.title} on {split}, in points. The bootstrap resamples "
        f"documents {RESAMPLES:,} times and averages over seeds. The t-test is the thesis': "
        "two-tailed, paired by seed. No p is corrected for the number of comparisons."
    )
    tables.show(table, name=f"{reference.record.dataset}-{split}-significance", caption=caption)


def runtime(chosen: Sequence[Group], split: str) -> None:
    dataset, ours = chosen[0].record.dataset, frames.costs(chosen)
    if ours.empty:
        raise Empty("None of the chosen systems has an encoder, so there is nothing to time.")
    theirs, colours = frames.published_costs(dataset), {g.title: g.colour for g in chosen}
    st.caption(markdown(f"Hardware: {'; '.join(dict.fromkeys(ours['Hardware']))}."))
    columns = [*st.columns(2), *st.columns(2)]
    for column, title in zip(columns, frames.COST_TITLES.values(), strict=True):
        if ours[title].notna().any():
            with column:
                charts.show(plots.cost_bars(ours, title, colours), title)
    if not theirs.empty:
        st.markdown("**Published**, from fine-tuning on a Tesla T4. They do not compare with ours.")
        charts.show(
            plots.cost_bars(theirs, frames.COST_TITLES["seconds_per_epoch"], {}), "published"
        )
    caption = (
        "Means over seeds. A frozen epoch trains the head alone, after one encoding that all heads "
        "share. Inference includes the encoder. Memory is that of training, without the disk cache."
    )
    tables.show(pd.concat([ours, theirs]), name=f"{dataset}-runtime", caption=caption)


def training(chosen: Sequence[Group], split: str) -> None:
    if not any(run.record.history for group in chosen for run in group.runs):
        raise Empty("These runs were trained on another dataset, or not at all. See that dataset.")
    name = url.segments(
        "Curve", "curve", plots.EPOCH_TITLES, default="dev_map", label_visibility="collapsed"
    )
    charts.show(plots.training_curves(chosen, name))
    st.caption(
        "A line for each seed. The larger point is the epoch that was kept, by its dev loss."
    )


def records(chosen: Sequence[Group], split: str) -> None:
    runs = {run.id: run for group in chosen for run in group.runs}
    titles = {id: f"{groups.title(run)}, seed {run.record.seed} ({id})" for id, run in runs.items()}
    record = runs[url.choose("Run", "run", titles)].record
    st.json(record.model_dump(mode="json", exclude={"history"}))
