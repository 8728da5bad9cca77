"""Watch the queue: progress, curves, time left, the result, cancel and resume."""

from collections.abc import Callable, Sequence

import streamlit as st

from rationale import access
from rationale.evaluation.glossary import METRICS
from rationale.jobs.queue import Job, Queue, Request, Status, Task
from rationale.jobs.slurm import Cluster
from rationale.reports.escaping import markdown
from rationale.systems.wording import duration
from rationale.ui.messages import messages
from rationale.ui.widgets import url
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SHOWN = 4  # jobs, until the reader asks for all
_OF_A_RESULT = ("map", "token_f1", "document_f1")


def submit(workspace: Workspace, *requests: Request, cluster: Cluster | None = None) -> None:
    """Queue the requests, except those that are under way already, as after a double click."""
    queue = Queue(workspace)
    active = [job.order.task for job in queue.jobs() if job.status().active]
    if new := [each for each in requests if each.stored() not in active]:
        queue.submit(*new, cluster=cluster)
    st.toast("Started. It goes on if you leave this page." if new else "That is under way already.")


def show(
    workspace: Workspace, wanted: Callable[[Task], bool], hint: str = "", *, brief: bool = False
) -> bool:
    """List the wanted jobs, keep the list fresh, and return whether any of them is active.

    `hint` stands in for an empty list. A `brief` list has only the latest job, without charts.
    """
    if access.is_read_only():
        return False
    queue = Queue(workspace)

    def statuses() -> list[tuple[Job, Status]]:
        jobs = [(job, job.status()) for job in queue.jobs() if wanted(job.order.task)]
        running = [pair for pair in jobs if pair[1].state == "running"]
        waiting = [pair for pair in jobs if pair[1].state == "queued"]
        ended = [pair for pair in reversed(jobs) if not pair[1].active]
        return jobs[-1:] if brief else [*running, *waiting, *ended]

    busy = any(status.active for _, status in statuses())

    # A refresh could overtake a click in an open list of passages, and blank the next page.
    @st.fragment(run_every=1 if busy and not url.get("pick") else None)
    def watch() -> None:
        jobs = statuses()
        with messages():
            queue.wake()
            if hint and not jobs:
                st.info(hint, icon=":material/monitoring:")
            _list(workspace, jobs, brief)
        # Only after drawing, or a click that came just as the last job ended would be lost.
        if busy != any(status.active for _, status in jobs):
            st.rerun()  # the whole page, since what the jobs made may now be shown

    watch()
    return busy


def _list(workspace: Workspace, jobs: Sequence[tuple[Job, Status]], brief: bool) -> None:
    for position, (job, status) in enumerate(jobs):
        if position == _SHOWN and not st.toggle("Show all jobs", key=f"all-{job.order.task.kind}"):
            break
        with st.container(border=True, key=f"job-{job.id}"):
            _card(workspace, job, status)
            if status.losses and not brief and (position == 0 or status.state == "running"):
                _curves(job, status)
    waiting = [job for job, status in jobs if status.state == "queued"]
    done = [job for job, status in jobs if status.state == "done"]
    for label, concerned, act in (
        ("Cancel all waiting jobs", waiting, Job.cancel),
        ("Clear the finished jobs, and keep their runs", done, Queue(workspace).forget),
    ):
        if len(concerned) > 1 and st.button(label):
            for job in concerned:
                act(job)
            st.rerun()


def _card(workspace: Workspace, job: Job, status: Status) -> None:
    state = "cancelling" if status.active and job.cancelled else status.state
    st.markdown(f"**{markdown(job.title)}** · {state}")
    if status.state == "running":
        _progress(status)
    elif status.message:
        (st.info if status.state == "done" else st.error)(markdown(status.message))
    with st.container(horizontal=True, vertical_alignment="center"):
        if status.active:
            st.button("Cancel", key=f"cancel-{job.id}", on_click=job.cancel)
            for look in workspace.first_looks.all():
                if look.id == status.first_look:
                    link_to_compare(look, "**Take a first look**")
        elif status.state != "done":
            resuming = "A training goes on from its last save."
            if st.button("Resume", key=f"resume-{job.id}", help=resuming):
                Queue(workspace).resume(job)
                st.rerun()
            forget = Queue(workspace).forget
            st.button("Dismiss", key=f"dismiss-{job.id}", on_click=forget, args=(job,))
        elif status.run and status.run in workspace.runs:
            show_result(workspace.runs.open(status.run))
        elif job.order.task.kind == "data import":
            url.link("Open in Compare", "compare", {"dataset": job.order.task.get("name")})


def show_result(run: Run) -> None:
    """Give a new run's main metrics, and the ways on to its words and its sweep."""
    split = _first_split(run)
    metrics = current_metrics.measure(run, None, split)
    values = [
        f"{METRICS[name].title} **{100 * value:.1f}**"
        for name in _OF_A_RESULT
        if (value := metrics.get(name)) is not None
    ]
    if values:
        st.markdown(f"On {split}: {', '.join(values)}.", width="stretch")
    for notice in metrics.notices:
        st.caption(markdown(notice))
    if run.has_predictions(split):
        link_to_compare(run)
    if run.record.sweep:
        view = {"tab": "training", "dataset": run.record.dataset_id, "runs": run.id}
        url.link("Open the sweep's chart", "results", view)


def link_to_compare(run: Run, label: str = "Open in Compare") -> None:
    view = {"dataset": run.record.dataset_id, "split": _first_split(run), "runs": run.id}
    url.link(label, "compare", view)


def _first_split(run: Run) -> str:
    scored = [name for name in ("dev", "test", "train") if name in run.record.fingerprints]
    return next(filter(run.has_predictions, scored), scored[0])


def _progress(status: Status) -> None:
    left = ""
    if status.seconds_left is not None:
        bound = "at most" if status.stage == "Training" else "about"
        left = f": {status.share:.0%}, {bound} {duration(status.seconds_left)} left"
    st.progress(min(1.0, status.share), markdown(status.stage + left))


def _curves(job: Job, status: Status) -> None:
    from rationale.reports.charts import results as plots  # Plotly is slow to import
    from rationale.ui.widgets import charts

    figures = plots.live_loss(status.losses, status.history), plots.live_metrics(status.history)
    for number, (column, figure) in enumerate(zip(st.columns(2), figures, strict=True)):
        with column:
            charts.show(figure, f"curves-{number}-{job.id}", downloads=False)
