"""Choose the datasets, the split and the systems that Results shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from rationale.data.corpora import THESIS_CORPORA
from rationale.data.dataset import Dataset
from rationale.reports import comparison, groups
from rationale.reports.comparison import System
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.ui.messages import Empty, messages
from rationale.ui.widgets import sidebar, url
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SHOWN_AT_FIRST = 30
_MOST_BESIDE = 5


@dataclass(frozen=True)
class Scope:
    """Every group that has scored the split of the chosen datasets."""

    workspace: Workspace
    split: str
    titles: dict[str, str]  # of the datasets by id, the chosen one first
    groups: list[Group]

    @property
    def name(self) -> str:
        """What a downloaded file is called."""
        return f"{self.groups[0].record.dataset}-{self.split}"


def choose_scope(workspace: Workspace, *, several: bool = False, split: str = "test") -> Scope:
    """Return the chosen dataset, or with `several` also those that are set beside it."""
    datasets = [sidebar.choose_dataset_id(workspace, default=THESIS_CORPORA[0])]
    sidebar.report_problems(workspace)
    if not (runs := workspace.runs.of(datasets[0])):
        raise Empty("This dataset has no run yet. Add one on the Runs page.", "runs")
    if several:
        datasets += _choose_beside(workspace, datasets[0])
    url.forget_assumed("split")
    split = sidebar.choose_split([name for run in runs for name in run.record.fingerprints], split)
    _name_cut_off()
    found, titles = [], {}
    for id in datasets:
        title, dataset = workspace.about(id).title, _stored(workspace, id)
        readable = [run for run in workspace.runs.of(id) if _opens(run, split)]
        if own := [group for group in groups.group(readable, dataset) if group.having(split)]:
            found += own
            titles[id] = title
            _announce_changes(dataset, split)
            if lacking := sum(not group.measured(split) for group in own):
                st.caption(
                    markdown(
                        f"{title}: {lacking} of {len(own)} systems have no values, since they "
                        "cannot be measured on the same words and evidence as the rest."
                    )
                )
        else:
            st.caption(markdown(f"{title} has no run on {split}, so it is left out."))
    if not found:
        raise Empty("Choose another dataset or split.")
    return Scope(workspace, split, url.distinct(titles), found)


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


def _name_cut_off() -> None:
    """Say whose cut-off holds here, since the address may carry one from Compare."""
    st.sidebar.caption("Cut-off for marking a word: each system's own.")
    if rule := url.rule():
        st.sidebar.caption(
            f"Yours, {rule}, holds on Compare and Analyse. Curves draws it as a dotted line, "
            "under Threshold and k."
        )


def choose_systems(scope: Scope) -> list[System]:
    """Return the systems that are chosen in the sidebar."""
    offered = comparison.across(scope.groups)
    usual = comparison.shown_at_first(offered)
    newest = sorted(usual, key=lambda each: each.first.record.created, reverse=True)
    first = [each for each in usual if each in newest[:_SHOWN_AT_FIRST]]
    with st.sidebar, url.section("Choose systems", "systems"):
        chosen = choose_among(offered, "Systems shown", "systems", first)
    st.sidebar.caption(f"{len(chosen)} of {len(offered)} systems are shown.")
    return [each for each in offered if each in chosen]


def choose_groups(scope: Scope) -> list[Group]:
    """Return the chosen systems of a scope with one dataset."""
    return [system.first for system in choose_systems(scope)]


def choose_among(
    offered: Sequence[System], label: str, name: str, default: Sequence[System]
) -> list[System]:
    """Return some of the systems. The URL may name any run of one, on any dataset in view."""
    by_id = {system.id: system for system in offered}
    if given := url.get(name):
        home = {id: system.id for system in offered for id in system.run_ids}
        known = [home[id] for id in given.split(",") if id in home]
        if any(id not in by_id for id in given.split(",")):
            url.put(**{name: ",".join(dict.fromkeys(known)) or None})
    titles = {id: system.title for id, system in by_id.items()}
    ids = url.several(label, name, titles, default=[each.id for each in default], wrap=True)
    if not ids:
        raise Empty("Choose at least one system.")
    return [by_id[id] for id in ids]
