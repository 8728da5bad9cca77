"""The SANA page's experiments. They read stored runs only, and need no corpus."""

from collections.abc import Sequence

import streamlit as st

from rationale.data.corpora import PUBLISHED_AS, SANA_CORPORA
from rationale.evaluation.significance import METHOD
from rationale.reports import comparison, groups, sana
from rationale.reports.groups import Group
from rationale.systems.kinds import describe
from rationale.ui.messages import Empty
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace

_SHOWN = {*sana.SYSTEMS, *sana.BASES, *sana.BASES.values(), "bigru-human"}
_SYSTEMS = (
    "Each system is a classifier with attention. *Task-level* supervision trains that attention "
    "towards a word list, and *distillation* towards BERT's attention. *SANA* then drops, "
    "round by round, the words that have no effect on the prediction."
)


def _choose(workspace: Workspace, edited: bool = False) -> list[Group]:
    with st.sidebar:
        shipped = url.segments("Runs", "whose", {"shipped": "Shipped", "own": "Yours"}) == "shipped"
    runs = [
        run
        for run in workspace.runs.scan().runs
        if run.shipped == shipped
        and "test" in run.record.fingerprints
        and (
            run.record.dataset_id == sana.EDITED
            if edited
            else run.record.variant in _SHOWN and not run.record.trained_on
        )
    ]
    chosen = groups.in_workspace(workspace, runs)
    if not shipped:  # each view shows the shipped runs of one set-up, and names it
        tables.notices(
            [comparison.mixture(g for g in chosen if edited or g.record.variant != "weighted")]
        )
    return chosen


def _choose_dataset(names: Sequence[str]) -> str:
    first = (*PUBLISHED_AS, *SANA_CORPORA)
    order = [name for name in dict.fromkeys([*first, *sorted(names)]) if name in names]
    with st.sidebar:
        return url.choose("Dataset", "corpus", {name: sana.dataset_title(name) for name in order})


def _accuracy(workspace: Workspace) -> None:
    table = sana.accuracy(chosen := _choose(workspace))
    table.caption = (
        "Test accuracy in percent: the mean over seeds, and its 95% interval over documents and "
        f"seeds. Published: Choi et al. 2020, slides. {table.caption}"
    )
    tables.show(table, name="sana-accuracy")
    st.markdown("**What each idea adds**")
    titles = {"document_accuracy": "Accuracy", "map": "MAP, where there is evidence"}
    metric = url.segments("Metric", "tested", titles, label_visibility="collapsed")
    if not (gains := sana.gains(chosen, metric)).rows:
        raise Empty("This needs a SANA run, and one trained alike without SANA.", "runs")
    caption = (
        f"Differences on the test split, in points, with intervals from {METHOD}. An interval "
        "that holds 0 shows no gain, and one seed gives none."
    )
    tables.show(gains, name="sana-gains", caption=caption)


def _by_size(workspace: Workspace) -> None:
    chosen = _choose(workspace)
    names = {group.record.dataset for group in chosen}
    found = {
        name: chart
        for name in names
        if (chart := sana.by_size([g for g in chosen if g.record.dataset == name]))
    }
    if not found:
        raise Empty("To fill this chart, sweep a BiGRU variant over the training size.", "runs")
    charts.show(found[_choose_dataset(list(found))])
    st.caption(
        "Mean ± deviation over seeds. A smaller sample is part of each larger one, and trains for "
        "as many epochs. The slides give this as a picture only, so there are no published values."
    )


def _changes(workspace: Workspace) -> None:
    pairs = [
        pair
        for pair in sana.pairs(_choose(workspace))
        if pair[0].record.variant.endswith("-sana")
        and all(g.runs[0].has_predictions("test") for g in pair)
    ]
    if not pairs:
        raise Empty("This needs a SANA run, and one trained alike without SANA.", "runs")
    dataset = _choose_dataset([after.record.dataset for after, _ in pairs])
    own = {
        after.runs[0].id: (before, after)
        for after, before in pairs
        if after.record.dataset == dataset
    }
    with st.sidebar:
        pair = own[url.choose("System", "system", {id: each[1].title for id, each in own.items()})]
    titles = {
        "marked": "Each word that the target marks",
        "top": "Each document's most attended word",
    }
    which = url.segments("Remove the attention of", "removed", titles)
    values = {
        name: sana.effects(g.runs[0], "test", which)
        for name, g in zip(("Without SANA", "With SANA"), pair, strict=True)
    }
    if not all(map(len, values.values())):
        raise Empty("These runs traced no marked word.")
    charts.show(sana.histogram(values, [group.colour for group in pair]))
    st.caption(
        f"The first seed, with {describe(pair[0].record).setup}, on the traced test documents. "
        "The further right, the more the prediction hangs on the words that attention points to."
    )


def _robustness(workspace: Workspace) -> None:
    if not (table := sana.robustness(_choose(workspace, edited=True))).rows:
        raise Empty("Apply a run to “IMDB, edited pairs” to fill this table.", "runs")
    caption = (
        "In percent, on 488 reviews and their edits that flip the sentiment (Kaushik, Hovy and "
        "Lipton 2020). No run on IMDB trains on those reviews. The slides give no values for this."
    )
    tables.show(table, name="sana-robustness", caption=caption)


def _space(workspace: Workspace) -> None:
    caption = (
        "How many words a person would have to judge: each word of each document, or each "
        "distinct word once. We count the training words that the model reads, in lower case. "
        "Published: Choi et al. 2020, slides, rounded."
    )
    table = sana.annotation_space(_choose(workspace))
    tables.show(table, name="sana-annotation-space", caption=caption)


EXPERIMENTS = {
    "accuracy": ("Accuracy: does supervising attention help to classify?", _accuracy),
    "size": ("Training-set size: does it help more when data is scarce?", _by_size),
    "tvd": ("Change in prediction: do the attended words matter more after SANA?", _changes),
    "robustness": ("Robustness: does the model follow an edit that flips the label?", _robustness),
    "annotation": ("Annotation space: how much labelling does a word list save?", _space),
}


def show(workspace: Workspace) -> None:
    titles = {name: title for name, (title, _) in EXPERIMENTS.items()}
    chosen = url.choose("Experiment", "experiment", titles, label_visibility="collapsed")
    st.caption(_SYSTEMS)
    EXPERIMENTS[chosen][1](workspace)
