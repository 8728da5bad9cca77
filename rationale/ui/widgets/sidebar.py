"""Choose a dataset, a split and runs."""

from collections.abc import Callable, Sequence

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import SPLITS
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.ui import gate
from rationale.ui.shell import Empty, messages
from rationale.ui.widgets import url
from rationale.ui.widgets.address import OF_A_DATASET, OF_A_SPLIT
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

MAX_RUNS = 8
_FIRST_SHOWN = ("compositional", "evidence-rate")
_NEXT_SHOWN = ("bigru-task", "bigru-task-sana")


def choose_dataset_name(workspace: Workspace, default: str | None = None) -> str:
    titles = {name: workspace.about(name).title for name in workspace.dataset_names()}
    # A run from elsewhere may be of a dataset that is not here.
    titles |= {name: name for name in workspace.runs.own_datasets() if name not in titles}
    if (wanted := url.get("dataset")) and wanted not in titles:
        st.warning(markdown(f"The link names a dataset {wanted}, which is not in this workspace."))
        url.put(dataset=None, **dict.fromkeys(OF_A_DATASET))
    with st.sidebar:
        name = url.choose("Dataset", "dataset", titles, default=default, resets=OF_A_DATASET)
    url.assume(dataset=name)
    if workspace.about(name).restricted and name in workspace.datasets and gate.is_exposed():
        licence = f"Others can read this text through the network. {workspace.about(name).licence}"
        st.sidebar.warning(markdown(licence))
    return name


def choose_dataset(workspace: Workspace, *, described: bool = True) -> Dataset:
    name = choose_dataset_name(workspace)
    about = workspace.about(name)
    if described:
        st.sidebar.caption(markdown(about.description))
    if name not in workspace.datasets:
        from rationale.ui.datasets import description

        description.offer_fetch(workspace, name)
        raise Empty(f"The text of {about.title} is not on this machine yet. Results needs none.")
    return workspace.datasets.open(name)


def choose_split(names: Sequence[str], default: str = "dev") -> str:
    titles = {name: name for name in SPLITS if name in names}
    if not titles:
        raise Empty("This dataset has neither a dev nor a test split, so no run can score it.")
    default = next((name for name in (default, "dev", "test") if name in titles), "train")
    with st.sidebar:
        split = url.segments("Split", "split", titles, default=default, resets=OF_A_SPLIT)
    url.assume(split=split)
    return split


def choose_runs(workspace: Workspace, dataset: str, usable: Callable[[Run], bool]) -> list[Run]:
    """One run of each chosen group. `usable` says which runs this page can show."""
    runs = workspace.runs.of(dataset)
    offered = {group.runs[0].id: group for group in groups.group(filter(usable, runs))}
    if not offered:
        raise Empty("This dataset has no run to show yet. Train one, or load one.", "runs")
    home = {run.id: key for key, group in offered.items() for run in group.runs}
    chosen = _from_url(workspace, home, offered)
    if url.get("runs") is None:
        url.assume(runs=",".join(chosen.values()))
    titles = url.distinct({key: _label(group) for key, group in offered.items()})
    st.session_state["run-groups"] = list(chosen)

    def regrouped() -> None:
        url.put(runs=",".join(chosen.get(key, key) for key in st.session_state["run-groups"]))

    st.sidebar.multiselect(
        "Runs",
        list(offered),
        format_func=titles.get,
        key="run-groups",
        on_change=regrouped,
        max_selections=MAX_RUNS,
        wrap=True,
    )
    if several := [key for key in chosen if len(offered[key].runs) > 1]:
        with st.sidebar.expander("Seeds"):
            for key in several:
                _choose_seed(key, offered[key], chosen)
    return [workspace.runs.open(id) for id in chosen.values()]


def _from_url(
    workspace: Workspace, home: dict[str, str], offered: dict[str, Group]
) -> dict[str, str]:
    """The id of the chosen run of each chosen group."""
    given = url.get("runs")
    wanted = [id for id in (given or "").split(",") if id]
    if gone := [id for id in wanted if id not in home]:
        _explain_missing(workspace, gone)
    chosen = {home[id]: id for id in wanted[:MAX_RUNS] if id in home}
    if chosen or given == "":
        return chosen
    ranked = sorted(offered, key=lambda key: _default_rank(offered[key]))
    return {key: key for key in ranked[: len(_FIRST_SHOWN)]}


def _explain_missing(workspace: Workspace, ids: Sequence[str]) -> None:
    for id in ids[:MAX_RUNS]:
        cause = (
            "cannot be shown on this page" if id in workspace.runs else "is not in this workspace"
        )
        st.warning(markdown(f"The run {id} {cause}, so it is left out."))


def _default_rank(group: Group) -> tuple[bool, ...]:
    record = group.record
    first = record.variant in _FIRST_SHOWN and group.runs[0].shipped and record.mode == "frozen"
    second = record.variant in _NEXT_SHOWN and not record.options.get("train_size")
    return not first, not second, not record.has_word_scores, record.encoder is None


def _label(group: Group) -> str:
    return group.title if len(group.seeds) == 1 else f"{group.title} · {len(group.seeds)} seeds"


def _choose_seed(key: str, group: Group, chosen: dict[str, str]) -> None:
    titles = {run.id: f"seed {run.record.seed} ({run.id})" for run in group.runs}
    widget = f"seed-{key}"
    st.session_state[widget] = chosen[key]

    def changed() -> None:
        url.put(runs=",".join((chosen | {key: st.session_state[widget]}).values()))

    st.selectbox(
        markdown(group.title),
        list(titles),
        format_func=titles.__getitem__,
        key=widget,
        on_change=changed,
    )


def report_problems(workspace: Workspace) -> None:
    if problems := workspace.runs.scan().problems:
        with st.sidebar.expander(f"Runs that cannot be opened: {len(problems)}"):
            for problem in problems:
                st.warning(markdown(problem))


def choose_scored(workspace: Workspace) -> tuple[Dataset, str, list[Run]]:
    """A dataset that is here, a split, and runs whose scores belong to its words."""
    dataset = choose_dataset(workspace)
    split = choose_split(list(dataset.splits))
    if not any(run.has_predictions(split) for run in workspace.runs.of(dataset.name)):
        st.sidebar.caption("No run has scored this split, so its evidence stands alone.")
        return dataset, split, []
    runs = choose_runs(workspace, dataset.name, lambda run: run.has_predictions(split))
    return dataset, split, [run for run in runs if _opens(run, dataset, split)]


def _opens(run: Run, dataset: Dataset, split: str) -> bool:
    with messages():
        run.check(dataset, split)
        run.predictions(split)
        run.curves(split)
        return True
    return False
