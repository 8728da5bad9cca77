"""Choose the datasets, the split and the systems that Results shows."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from rationale.data.corpora import THESIS_CORPORA
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.reports import comparison, groups, results
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.ui.messages import Empty, messages
from rationale.ui.widgets import sidebar, url
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_MOST_BESIDE = 5


@dataclass(frozen=True)
class Scope:
    """What the sidebar has chosen."""

    workspace: Workspace
    split: str
    titles: dict[str, str]  # of the datasets by id, the chosen one first
    offered: list[Group]  # all that have scored the split
    chosen: list[Group]

    @property
    def name(self) -> str:
        """What a downloaded file is called."""
        return f"{self.offered[0].record.dataset}-{self.split}"

    def measure(self, metrics: Collection[str]) -> pd.DataFrame:
        found = comparison.measure(self.workspace, self.chosen, self.split, metrics)
        return comparison.with_cited(found)


def choose_scope(workspace: Workspace, *, several: bool = False, usual: str = "test") -> Scope:
    """Return the chosen dataset, with `several` also those beside it, and the chosen systems.

    `usual` is the split until the reader chooses one.
    """
    datasets = [sidebar.choose_dataset_id(workspace, default=THESIS_CORPORA[0])]
    sidebar.report_problems(workspace)
    if not (runs := workspace.runs.of(datasets[0])):
        raise Empty("This dataset has no run yet. Train one, or load one.", "train")
    if several:
        datasets += _choose_beside(workspace, datasets[0])
    url.forget_assumed("split")
    split = sidebar.choose_split([name for run in runs for name in run.record.fingerprints], usual)
    if usual == "test" != split and any(map(results.published_of, datasets)):
        st.caption(f"Published values are of the test split, so none is shown on {split}.")
    if rule := url.rule():
        st.sidebar.caption(
            f"Each system's own cut-off marks the words here. Yours, {rule}, holds on Compare and "
            "Analyse, and is the dotted line under Cut-off."
        )
    if _wants_reviewed(workspace, datasets, split):
        workspace = workspace.reviewed
    found, titles = [], {}
    for id in datasets:
        title, dataset = workspace.about(id).title, _stored(workspace, id)
        readable = [run for run in workspace.runs.of(id) if _opens(run, split)]
        if own := [group for group in groups.group(readable, dataset) if group.having(split)]:
            found += own
            titles[id] = title
            _announce_changes(dataset, split)
            if lacking := sum(not group.measured(split) for group in own):
                why = "they cannot be measured on the same words and evidence as the rest"
                count = f"{lacking} of {len(own)} systems"
                st.caption(markdown(f"{title}: {count} have no values, since {why}."))
        else:
            st.caption(markdown(f"{title} has no run on {split}, so it is left out."))
    if not found:
        raise Empty("Choose another dataset or split.")
    offered = groups.in_view(found)
    return Scope(workspace, split, url.distinct(titles), offered, _choose_systems(offered))


def _choose_beside(workspace: Workspace, dataset: str) -> list[str]:
    with_runs = {run.record.dataset_id for run in workspace.runs.scan().runs} - {dataset}
    ids = dict.fromkeys([*workspace.dataset_ids(), *sorted(with_runs)])
    with st.sidebar:
        return url.several(
            "Beside it",
            "beside",
            {id: workspace.about(id).title for id in ids if id in with_runs},
            default=THESIS_CORPORA if dataset in THESIS_CORPORA else (),
            max_selections=_MOST_BESIDE,
            placeholder="Other datasets",
            wrap=True,
        )


def _wants_reviewed(workspace: Workspace, datasets: Sequence[str], split: str) -> bool:
    """Offer the corrections that runs prompted, if there are any."""
    with suppress(RationaleError):  # opening the dataset reports its damage
        edits = (workspace.corrections.read(id) for id in datasets if id in workspace.datasets)
        if any(e.split == split and e.changes_marks for each in edits for e in each.decisions):
            label = "Use the review's corrections"
            why = "They favour the runs that prompted them, so they are left out unless you ask."
            return url.flag(label, "reviewed", help=why, widget=st.sidebar.toggle)
    return False


def _stored(workspace: Workspace, id: str) -> Dataset | None:
    with messages():
        return workspace.stored_dataset(id)
    return None


def _opens(run: Run, split: str) -> bool:
    with messages():
        if split in run.record.fingerprints:
            run.stored_metrics(split)
        return True
    return False


def _announce_changes(dataset: Dataset | None, split: str) -> None:
    if dataset is None or not (changes := current_metrics.evidence_changes(dataset, split)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        notice = (
            f"{dataset.about.title} is measured with {changes}. Published values, and seeds that "
            "keep no scores, are left out."
        )
        st.markdown(markdown(notice), width="content")
        corrected = dataset.split(split).corrected
        if corrected and st.button("List or reset them", key=f"corrected-{dataset.id}"):
            place = {"dataset": dataset.id, "split": split, "doc": corrected[0]}
            url.go("compare", {**place, "open": "corrected"})


def _choose_systems(offered: Sequence[Group]) -> list[Group]:
    """Return the chosen systems, each of which is the groups of one title, on any datasets."""
    ids = {group.title: group.id for group in reversed(offered)}
    system_of = {run.id: ids[group.title] for group in offered for run in group.runs}

    def named(parameter: str) -> list[str]:
        return [system_of[id] for id in (url.get(parameter) or "").split(",") if id in system_of]

    if url.get("systems"):  # it may name any run of each
        url.put(systems=",".join(named("systems")) or None)
    usual = named("runs") or [ids[group.title] for group in comparison.shown_at_first(offered)]
    titles = {ids[group.title]: group.title for group in offered}
    with st.sidebar:
        chosen = url.several("Systems", "systems", titles, default=usual, wrap=True)
        own = (group for group in offered if not group.runs[0].shipped)
        if hidden := [ids[g.title] for g in comparison.latest(own) if ids[g.title] not in chosen]:
            st.button("Add your runs", on_click=lambda: url.put(systems=",".join(chosen + hidden)))
    if not chosen:
        raise Empty("Choose at least one system.")
    return groups.in_view([each for id in chosen for each in offered if ids[each.title] == id])
