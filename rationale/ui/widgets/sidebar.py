"""Choose a dataset, a split and runs."""

from collections.abc import Callable, Container, Sequence

import streamlit as st

from rationale import access
from rationale.data.dataset import About, Dataset
from rationale.data.document import SPLITS
from rationale.models.variants import DEFAULT_VARIANT
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.systems.explainer_methods import DEFAULT_METHOD
from rationale.ui.messages import Empty, messages
from rationale.ui.widgets import url
from rationale.ui.widgets.address import OF_A_DATASET, OF_A_SPLIT
from rationale.viewer.column import MAX_COLUMNS
from rationale.workspace.run import Run
from rationale.workspace.spec import Explainer
from rationale.workspace.workspace import Workspace

_USUAL = ("weighted", "topk-rest0", "compositional", DEFAULT_VARIANT)  # as the thesis tells it
_SANA_PAIR = ("bigru-task", "bigru-task-sana")  # all that SANA's corpora have in common
_FEWEST_SHOWN = 2


def choose_dataset_id(workspace: Workspace, default: str | None = None) -> str:
    """Return the id of the chosen dataset, which may not be here. A link may give its name."""
    # A run from elsewhere may be of a dataset that is not here.
    absent = workspace.runs.own_datasets()
    titles = {id: workspace.about(id).title for id in [*workspace.dataset_ids(), *absent]}
    if (wanted := url.get("dataset")) and wanted not in titles:
        entry, ids = workspace.datasets.find(wanted), {name: id for id, name in absent.items()}
        if found := entry.id if entry else ids.get(wanted):
            url.put(dataset=found)
        else:
            st.warning(markdown(f"The link names a dataset {wanted}, which is not here."))
            url.put(dataset=None, **dict.fromkeys(OF_A_DATASET))
    with st.sidebar:
        id = url.choose("Dataset", "dataset", titles, default=default, resets=OF_A_DATASET)
    url.assume(dataset=id)
    return id


def choose_dataset(
    workspace: Workspace, *, described: bool = True, shows_text: bool = True
) -> Dataset:
    """Return the chosen dataset, or end the page with the offer to fetch it."""
    id = choose_dataset_id(workspace)
    about = workspace.about(id)
    if described:
        st.sidebar.caption(markdown(about.description))
    if about.restricted and access.hides_restricted_text():
        raise Empty(f"The text of {about.title} is not shown here. {about.licence}")
    if id not in workspace.datasets:
        from rationale.ui.widgets import fetching  # the queue is slow to import

        fetching.offer(workspace, id)
        raise Empty(
            f"The text of {about.title} is not on this machine yet. You can still see its runs' "
            "metrics on Results."
        )
    if shows_text:
        require_consent(about)
    return workspace.datasets.open(id)


def require_consent(about: About) -> None:
    """End the page with the dataset's content warning, until this reader has accepted it.

    The answer stays out of the URL, so that whoever is sent a link is warned too.
    """
    accepted: set[str] = st.session_state.setdefault("accepted-warnings", set())
    if about.content_warning and about.title not in accepted:
        warning = markdown(f"{about.title}: {about.content_warning}")
        st.warning(f"**Content warning.** {warning}", icon=":material/visibility_off:")
        st.button("Show the text", type="primary", on_click=accepted.add, args=(about.title,))
        raise Empty


def choose_split(names: Sequence[str], default: str = "dev") -> str:
    titles = {name: name for name in SPLITS if name in names}
    if not titles:
        raise Empty("This dataset has neither a dev nor a test split, so no run can score it.")
    default = next((name for name in (default, "dev", "test") if name in titles), "train")
    url.forget_assumed("split")  # another tab's default is no choice
    with st.sidebar:
        split = url.choose("Split", "split", titles, default, resets=OF_A_SPLIT, **url.IN_A_ROW)
    url.assume(split=split)
    return split


def choose_runs(
    workspace: Workspace, dataset: str, usable: Callable[[Run], bool], default: Sequence[str] = ()
) -> list[Run]:
    """Return the chosen runs, of those `usable` here. It opens on any `default` ids."""
    return _choose_among(workspace, list(filter(usable, workspace.runs.of(dataset))), default)


def _choose_among(workspace: Workspace, runs: list[Run], default: Sequence[str] = ()) -> list[Run]:
    if not runs:
        raise Empty("This dataset has no run to show here yet. Train one, or load one.", "train")
    offered = groups.group(run for run in runs if not run.is_first_look)
    offered += groups.group(run for run in runs if run.is_first_look)
    titles = {group.id: group.title for group in offered}
    for group in offered:
        titles |= {run.id: f"{group.title} · seed {run.record.seed}" for run in group.runs[1:]}
    default = default or _usual(offered)
    url.note_default("runs", ",".join(default))
    chosen = _named_in_url(workspace, titles)
    if not chosen and url.get("runs") != "":
        chosen = list(default)
    if url.get("runs") is None:
        url.assume(runs=",".join(chosen))
    st.sidebar.multiselect(
        "Runs",
        list(titles),
        format_func=url.distinct(titles).__getitem__,
        max_selections=MAX_COLUMNS,
        wrap=True,
        help="A run is what one system predicted for this dataset. Add more on Train.",
        **url.controlled("runs", chosen, lambda ids: url.put(runs=",".join(ids), pick=None)),
    )
    by_id = {run.id: run for run in runs}
    return [by_id[id] for id in chosen]


def _named_in_url(workspace: Workspace, usable: Container[str]) -> list[str]:
    """Return the URL's runs that this page can show. The others stay there, for other pages."""
    named = [id for id in dict.fromkeys((url.get("runs") or "").split(",")) if id]
    first_looks = {run.id for run in workspace.first_looks.all()}
    present = [id for id in named if id in workspace.runs or id in first_looks]
    for id in [id for id in named if id not in present][:MAX_COLUMNS]:
        st.warning(markdown(f"The run {id} is not in this workspace, so it is left out."))
    if present != named:
        url.put(runs=",".join(present) or None)
    chosen = [id for id in present if id in usable][:MAX_COLUMNS]
    if left_out := [id for id in present if id not in chosen]:
        ids = ", ".join(left_out[:MAX_COLUMNS])
        st.sidebar.caption(markdown(f"Left out, since it cannot be shown here: {ids}."))
    return chosen


def _usual(offered: Sequence[Group]) -> list[str]:
    """Return the id of one run of each usual variant. Where that gives too few, others fill in."""
    suitable = groups.for_a_default_view(offered)

    def rank(group: Group) -> tuple[bool, ...]:
        record, is_shipped = group.record, group.runs[0].shipped
        return (
            group not in suitable,
            record.variant not in _SANA_PAIR or bool(record.options.get("train_size")),
            record.variant != DEFAULT_METHOD,
            not isinstance(record.spec, Explainer),
            not record.has_word_scores,
            record.encoder is None,
            not is_shipped,
            record.mode != "frozen",
        )

    ranked = sorted(offered, key=rank)
    best = {group.record.variant: group.id for group in reversed(ranked)}
    ids = [best[variant] for variant in _USUAL if variant in best]
    others = [group.id for group in ranked if group.id not in ids]
    return [*ids, *others][: max(len(ids), _FEWEST_SHOWN)]


def report_problems(workspace: Workspace) -> None:
    if problems := workspace.runs.scan().problems:
        with st.sidebar.expander(f"Runs that cannot be opened: {len(problems)}"):
            for problem in problems:
                st.warning(markdown(problem))


def choose_scored(
    workspace: Workspace, *, first_looks: bool = True
) -> tuple[Dataset, str, list[Run]]:
    """Return a dataset that is here, a split, and runs whose scores belong to its words."""
    dataset = choose_dataset(workspace)
    split = choose_split(list(dataset.splits))
    unfinished = workspace.first_looks.of(dataset.id) if first_looks else []
    # A stored run takes the place of its first look, which has the same id.
    every = {run.id: run for run in [*unfinished, *workspace.runs.of(dataset.id)]}
    if not (scoring := [run for run in every.values() if run.has_predictions(split)]):
        st.sidebar.caption("No run has scored this split, so its evidence stands alone.")
        return dataset, split, []
    runs = _choose_among(workspace, scoring)
    return dataset, split, [run for run in runs if _opens(run, dataset, split)]


def _opens(run: Run, dataset: Dataset, split: str) -> bool:
    with messages():
        run.check(dataset, split)
        run.predictions(split)
        run.curves(split)
        return True
    return False
