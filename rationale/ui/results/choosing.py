"""Choose the datasets, the split and the systems that Results shows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from rationale.data.corpora import THESIS_CORPORA
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, groups, results
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.ui.messages import Empty, messages
from rationale.ui.widgets import sidebar, url
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SHOWN_AT_FIRST = 30
_MOST_BESIDE = 5

Way = TypeVar("Way")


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


def _name_cut_off() -> None:
    """Say whose cut-off holds here, since the address may carry one from Compare."""
    st.sidebar.caption("Cut-off for marking a word: each system's own.")
    if rule := url.rule():
        st.sidebar.caption(
            f"Yours, {rule}, holds on Compare and Analyse. Curves draws it as a dotted line, "
            "under Threshold and k."
        )


def choose_groups(scope: Scope) -> list[Group]:
    """Return the groups of the systems that are chosen in the sidebar."""
    usual = comparison.shown_at_first(scope.groups)
    newest = sorted(usual, key=lambda each: each.record.created, reverse=True)
    first = list(dict.fromkeys(each.title for each in newest))[:_SHOWN_AT_FIRST]
    with st.sidebar, url.section("Choose systems", "systems"):
        default = [each for each in usual if each.title in first]
        chosen = choose_among(scope.groups, "Systems shown", "systems", default)
    st.sidebar.caption(f"{len(systems(chosen))} of {len(systems(scope.groups))} systems are shown.")
    return [each for each in scope.groups if each in chosen]


def systems(offered: Sequence[Group]) -> dict[str, str]:
    """Return the id of each title: a system is the groups of one title, on any datasets."""
    ids: dict[str, str] = {}
    for group in offered:
        ids.setdefault(group.title, group.id)
    return ids


def choose_among(
    offered: Sequence[Group], label: str, name: str, default: Sequence[Group]
) -> list[Group]:
    """Return the groups of some systems. The URL may name any run of each."""
    ids = systems(offered)
    titles, given = {id: title for title, id in ids.items()}, url.get(name)
    if given and any(id not in titles for id in given.split(",")):
        home = {run.id: ids[group.title] for group in offered for run in group.runs}
        known = dict.fromkeys(home[id] for id in given.split(",") if id in home)
        url.put(**{name: ",".join(known) or None})
    usual = [ids[title] for title in systems(default)]
    if not (chosen := url.several(label, name, titles, default=usual, wrap=True)):
        raise Empty("Choose at least one system.")
    return [group for id in chosen for group in offered if group.title == titles[id]]


def choose_baseline(chosen: Sequence[Group], label: str, optional: bool = False) -> str | None:
    """Return the title of the system that the others are tested against."""
    ids = systems(chosen)
    usual = (ids[each.title] for each in chosen if each.record.variant == comparison.USUAL_BASELINE)
    titles = {id: title for title, id in ids.items() if len(ids) > 1 or not optional}
    offered = titles | {"none": "No tests"} if optional else titles
    return titles.get(url.choose(label, "against", offered, default=next(usual, None)))


def choose_metric(found: pd.DataFrame) -> pd.DataFrame:
    """Return the results of one of the metrics, having said what it measures."""
    if not (titles := {name: METRICS[name].title for name in results.metrics_of(found)}):
        raise Empty("This split has neither labels nor evidence to measure these runs against.")
    with st.container(horizontal=True, vertical_alignment="center"):
        metric = url.segments("Metric", "metric", titles, label_visibility="collapsed")
        st.caption(markdown(METRICS[metric].explanation), width="stretch")
    return found[found["metric"] == metric]


def choose_way(label: str, name: str, ways: Mapping[str, tuple[str, Way]], **more: Any) -> Way:
    """Draw a row of radio buttons, and return what belongs to the chosen one."""
    titles = {key: title for key, (title, _) in ways.items()}
    style: dict[str, Any] = {
        "widget": st.radio,
        "horizontal": True,
        "label_visibility": "collapsed",
    }
    return ways[url.choose(label, name, titles, **style | more)][1]
