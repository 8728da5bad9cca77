"""The views of the Results page. They read stored runs only, and need no corpus."""

from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from rationale.data.corpora import CORPORA
from rationale.data.dataset import Dataset
from rationale.evaluation import baselines
from rationale.evaluation.metrics import ERASER_TITLES, METRIC_TITLES
from rationale.evaluation.rules import KINDS
from rationale.evaluation.significance import RESAMPLES
from rationale.reports import groups, results
from rationale.reports import tables as frames
from rationale.reports.charts import results as plots
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.ui.shell import Empty, messages
from rationale.ui.widgets import charts, sidebar, tables, url
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_TICKED = 30


def choose_groups(workspace: Workspace, dataset: str) -> tuple[list[Group], str]:
    runs = workspace.runs.of(dataset)
    if not runs:
        raise Empty("This dataset has no run yet. Train one, or load one.", "train")
    split = sidebar.choose_split([name for run in runs for name in run.record.fingerprints], "test")
    stored = _stored(workspace, dataset)
    readable = [run for run in runs if split in run.record.fingerprints and _opens(run, split)]
    offered = {group.runs[0].id: group for group in groups.group(readable, stored)}
    swept = {key for key, group in offered.items() if all(run.record.sweep for run in group.runs)}
    ticked = [key for key in offered if key not in swept or swept == offered.keys()][:_TICKED]
    with st.sidebar.expander(f"Systems: {len(offered)}"):
        keys = st.multiselect(
            "Systems shown",
            list(offered),
            ticked,
            lambda key: offered[key].title,
            key=f"systems-{dataset}-{len(offered)}-{split}",
            wrap=True,
        )
    chosen = [group for key, group in offered.items() if key in keys]
    if len(keys) == _TICKED < len(offered):
        st.caption(f"{len(keys)} of {len(offered)} systems are shown. Choose them in the sidebar.")
    if not chosen:
        raise Empty("Choose at least one system in the sidebar.")
    tables.warn_if_mixed(chosen)
    if stale := [
        g.title
        for g in chosen
        if all(current_metrics.is_outdated(r, stored, split) for r in g.runs)
    ]:
        st.warning(
            markdown(f"The dataset has changed since these were scored: {', '.join(stale)}.")
        )
    return chosen, split


def _stored(workspace: Workspace, name: str) -> Dataset | None:
    with messages():
        return workspace.stored_dataset(name)
    return None


def _opens(run: Run, split: str) -> bool:
    with messages():
        run.metrics(split)
        return True
    return False


def metrics(
    chosen: Sequence[Group], split: str, titles: Mapping[str, str] = METRIC_TITLES, note: str = ""
) -> None:
    dataset, rows = chosen[0].record.dataset, results.rows(chosen, split, titles)
    caption = [f"{split.capitalize()} split, in percent: mean ± deviation over seeds.", note]
    if any(row.setup.startswith(results.THESIS) for row in rows):
        caption.append(
            "Published rows are the thesis' own figures, from fine-tuning on a Tesla T4."
        )
    if any(row.kind == "published" for row in rows):
        caption.append(CORPORA[dataset].comparability)
    metric = url.segments(
        "Metric", "metric", frames.measured(rows, titles), label_visibility="collapsed"
    )
    charts.show(plots.metric_bars(rows, metric))
    tables.show(
        frames.readable(rows, titles),
        name=f"{dataset}-{split}",
        caption=" ".join(filter(None, caption)),
        exact=frames.exact(rows, titles),
    )
    if found := results.agreement_of(chosen[0].dataset, split):
        st.markdown("**Agreement between annotators: the human ceiling**")
        note = "Word by word, on the documents that both of a pair annotated."
        tables.show(frames.agreement_table(found), name=f"{dataset}-agreement", caption=note)


def plausibility(chosen: Sequence[Group], split: str) -> None:
    require_evidence(chosen, split)
    titles = {"auprc": "AUPRC", "map": "Average precision", "token_f1": "Token F1, micro"}
    note = "Constant scores inflate AUPRC, so read average precision (MAP) beside it."
    metrics(chosen, split, titles | ERASER_TITLES, note)


def require_evidence(chosen: Sequence[Group], split: str) -> None:
    if not any(group.curves(split) for group in chosen):
        raise Empty(
            "This needs word scores and human evidence, and these runs lack one or the other. A "
            "supervision target is not evidence; the SANA page shows what it does.",
            "sana",
        )


def rules(chosen: Sequence[Group], split: str) -> None:
    require_evidence(chosen, split)
    if split == "test":
        st.warning("These curves are of the test split. Choose a threshold or k on dev.")
    floor = baselines.every_word(results.fullest(chosen, split), [1])["token_f1"]
    for kind in KINDS:
        charts.show(plots.f1_against(chosen, split, kind, floor), kind)
    charts.show(plots.precision_recall(chosen, split), "precision-recall")
    st.caption(
        "Means over seeds. Words of all documents are pooled, and thresholds go in hundredths."
    )


def significance(chosen: Sequence[Group], split: str) -> None:
    titles = {group.runs[0].id: group.title for group in chosen}
    thesis = [
        key for key, g in zip(titles, chosen, strict=True) if g.record.variant == "compositional"
    ]
    measured = [m for m in METRIC_TITLES if any(group.metric(split, m) for group in chosen)]
    with st.container(horizontal=True):
        key = url.choose("Compare with", "against", titles, default=next(iter(thesis), None))
        metric = url.segments(
            "Metric", "tested", {m: METRIC_TITLES[m] for m in measured or METRIC_TITLES}
        )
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
    titles = {k: v for k, v in frames.COST_TITLES.items() if ours[v].notna().any()}
    titles = titles or frames.COST_TITLES
    title = titles[url.segments("Cost", "cost", titles, label_visibility="collapsed")]
    charts.show(plots.cost_bars(ours, title, colours), "ours")
    if title in theirs:
        st.markdown("**Published**, from fine-tuning on a Tesla T4. They do not compare with ours.")
        charts.show(plots.cost_bars(theirs, title, {}), "published")
    caption = (
        "Means over seeds. A frozen epoch trains the head alone, after one encoding that all heads "
        "share. Inference includes the encoder. Memory is that of training, without the disk cache."
    )
    tables.show(pd.concat([ours, theirs]), name=f"{dataset}-runtime", caption=caption)


def training(chosen: Sequence[Group], split: str) -> None:
    if not any(run.record.history for group in chosen for run in group.runs):
        raise Empty("These runs were trained on another dataset, or not at all. See that dataset.")
    epochs = [epoch for group in chosen for run in group.runs for epoch in run.record.history]
    titles = {
        k: v
        for k, v in plots.EPOCH_TITLES.items()
        if any(getattr(e, k) is not None for e in epochs)
    }
    name = url.segments("Curve", "curve", titles, default="dev_map", label_visibility="collapsed")
    charts.show(plots.training_curves(chosen, name))
    st.caption("A line for each seed. The larger point is the epoch that was kept.")


def records(chosen: Sequence[Group], split: str) -> None:
    runs = {run.id: run for group in chosen for run in group.runs}
    titles = {id: f"{groups.title(run)}, seed {run.record.seed} ({id})" for id, run in runs.items()}
    record = runs[url.choose("Run", "run", titles)].record
    st.json(record.model_dump(mode="json", exclude={"history"}))
