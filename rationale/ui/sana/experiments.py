"""The slides' experiments, one after another. They read stored runs only, and need no corpus."""

from collections.abc import Sequence

import streamlit as st

from rationale.data.corpora import PUBLISHED_AS, SANA_CORPORA
from rationale.evaluation.significance import METHOD
from rationale.reports import comparison, groups, sana
from rationale.reports.groups import Group
from rationale.systems.kinds import describe
from rationale.ui.messages import Empty, messages
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace

_SHOWN = {*sana.SYSTEMS, *sana.BASES, *sana.BASES.values(), "bigru-human"}
_SYSTEMS = (
    "Each system is a classifier with attention. *Task-level* supervision trains that attention "
    "towards a word list, and *distillation* towards BERT's attention. *SANA* then drops, "
    "round by round, the words that have no effect on the prediction."
)
_NO_PAIR = "This needs a SANA run, and one trained alike without SANA."


def show(workspace: Workspace) -> None:
    st.caption(_SYSTEMS)
    with st.sidebar:
        own = url.flag("Your own runs", "own", help="In place of the shipped ones.")
    runs = [
        run
        for run in workspace.runs.scan().runs
        if run.shipped != own and "test" in run.record.fingerprints
    ]
    applied = [run for run in runs if run.record.dataset_id == sana.EDITED]
    trained = [run for run in runs if run.record.variant in _SHOWN and not run.record.trained_on]
    edited, chosen = (groups.in_workspace(workspace, each) for each in (applied, trained))
    if own:  # each experiment shows the shipped runs of one set-up, and names it
        compared = [group for group in chosen if group.record.variant != "weighted"]
        tables.notices(map(comparison.mixture, (compared, edited)))
    for question, experiment, of in (
        ("Does supervising attention help to classify?", _accuracy, chosen),
        ("What does each idea add?", _gains, chosen),
        ("Does it help more when data is scarce?", _by_size, chosen),
        ("Do the attended words matter more after SANA?", _changes, chosen),
        ("Does the model follow an edit that flips the label?", _robustness, edited),
        ("How much labelling does a word list save?", _space, chosen),
    ):
        st.subheader(question, anchor=False)
        with messages():
            experiment(of)


def _in_order(datasets: Sequence[str]) -> list[str]:
    """Return each dataset once, the slides' corpora first."""
    order = dict.fromkeys([*PUBLISHED_AS, *SANA_CORPORA, *sorted(datasets)])
    return [name for name in order if name in datasets]


def _accuracy(chosen: Sequence[Group]) -> None:
    table = sana.accuracy(chosen)
    table.caption = (
        "Test accuracy in percent: the mean over seeds, and its 95% interval over documents and "
        f"seeds. Published: Choi et al. 2020, slides. {table.caption}"
    )
    tables.show(table, name="sana-accuracy")


def _gains(chosen: Sequence[Group]) -> None:
    titles = {"document_accuracy": "Accuracy", "map": "MAP, where there is evidence"}
    if not (table := sana.gains(chosen, url.choose("Metric", "tested", titles, width=300))).rows:
        raise Empty(_NO_PAIR, "train")
    caption = (
        f"Differences on the test split, in points, with intervals from {METHOD}. An interval "
        "that holds 0 shows no gain, and one seed gives none."
    )
    tables.show(table, name="sana-gains", caption=caption)


def _by_size(chosen: Sequence[Group]) -> None:
    found = {
        name: chart
        for name in _in_order([group.record.dataset for group in chosen])
        if (chart := sana.by_size([group for group in chosen if group.record.dataset == name]))
    }
    if not found:
        raise Empty("To fill this chart, sweep a BiGRU variant over the training size.", "train")
    titles = {name: sana.dataset_title(name) for name in found}
    charts.show(found[url.choose("Dataset", "corpus", titles, width=300)])
    st.caption(
        "Mean ± deviation over seeds. A smaller sample is part of each larger one, and trains for "
        "as many epochs. The slides give this as a picture only, so there are no published values."
    )


def _changes(chosen: Sequence[Group]) -> None:
    pairs = {
        after.id: (before, after)
        for dataset in _in_order([group.record.dataset for group in chosen])
        for after, before in sana.pairs([each for each in chosen if each.record.dataset == dataset])
        if after.record.variant.endswith("-sana")
        and all(group.runs[0].has_predictions("test") for group in (before, after))
    }
    if not pairs:
        raise Empty(_NO_PAIR, "train")
    titles = {
        id: f"{sana.dataset_title(after.record.dataset)}: {after.title}"
        for id, (_, after) in pairs.items()
    }
    pair = pairs[url.choose("System", "system", titles)]
    names = ("Without SANA", "With SANA")
    values = {name: sana.effects(each.runs[0]) for name, each in zip(names, pair, strict=True)}
    if not all(map(len, values.values())):
        raise Empty("These runs traced no marked word.")
    charts.show(sana.histogram(values, [group.colour for group in pair]))
    st.caption(
        f"The first seed, with {describe(pair[0].record).setup}. Each word that the target marks "
        "in a traced test document loses its attention in turn. The further right, the more the "
        "prediction hangs on it."
    )


def _robustness(edited: Sequence[Group]) -> None:
    if not (table := sana.robustness(edited)).rows:
        raise Empty("Apply a run to “IMDB, edited pairs” to fill this table.", "train")
    caption = (
        "In percent, on 488 reviews and their edits that flip the sentiment (Kaushik, Hovy and "
        "Lipton 2020). No run on IMDB trains on those reviews. The slides give no values for this."
    )
    tables.show(table, name="sana-robustness", caption=caption)


def _space(chosen: Sequence[Group]) -> None:
    caption = (
        "How many words a person would have to judge: each word of each document, or each "
        "distinct word once. We count the training words that the model reads, in lower case. "
        "Published: Choi et al. 2020, slides, rounded."
    )
    tables.show(sana.annotation_space(chosen), name="sana-annotation-space", caption=caption)
