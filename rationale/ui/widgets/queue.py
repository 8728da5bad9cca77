"""Watch the queue: progress, curves, time left, cancel and resume."""

from collections.abc import Callable

import streamlit as st

from rationale import access
from rationale.jobs.queue import Job, Queue, Status
from rationale.jobs.requests import Request
from rationale.reports.escaping import markdown
from rationale.ui.shell import messages
from rationale.ui.widgets import url
from rationale.ui.widgets.forms import duration
from rationale.workspace.workspace import Workspace

_ENDED_SHOWN = 6
_WAITING_SHOWN = 5


def show(workspace: Workspace, wanted: Callable[[Request], bool] = lambda task: True) -> bool:
    """Polls while any wanted job is active, and says whether one is."""
    if access.is_read_only():
        return False
    queue = Queue(workspace)

    def jobs() -> list[tuple[Job, Status]]:
        return [(job, job.status()) for job in queue.jobs() if wanted(job.order.task)]

    busy = any(status.active for _, status in jobs())

    @st.fragment(run_every=1 if busy else None)
    def watch() -> None:
        found = jobs()
        if busy != any(status.active for _, status in found):
            st.rerun()  # the whole page, since what the jobs made may now be shown
        with messages():
            queue.wake()
            _list(workspace, queue, found)

    watch()
    return busy


def _list(workspace: Workspace, queue: Queue, jobs: list[tuple[Job, Status]]) -> None:
    running = [pair for pair in jobs if pair[1].state == "running"]
    waiting = [pair for pair in jobs if pair[1].state == "queued"]
    ended = [pair for pair in reversed(jobs) if not pair[1].active]
    for job, status in [*running, *waiting[:_WAITING_SHOWN], *ended[:_ENDED_SHOWN]]:
        with st.container(border=True, key=f"job-{job.id}"):
            _heading(workspace, queue, job, status)
            if status.state == "running":
                _progress(job, status)
            elif status.message:
                (st.info if status.state == "done" else st.error)(markdown(status.message))
    with st.container(horizontal=True):
        if len(waiting) > 1 and st.button(f"Cancel all {len(waiting)} waiting jobs"):
            for job, _ in waiting:
                job.cancel()
            st.rerun()
        if len(ended) > 1 and st.button(
            f"Clear the {len(ended)} ended jobs", help="Their runs stay."
        ):
            for job, _ in ended:
                queue.forget(job)
            st.rerun()


def _heading(workspace: Workspace, queue: Queue, job: Job, status: Status) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        state = "cancelling" if status.active and job.cancelled else status.state
        st.markdown(f"**{markdown(str(job.order.task))}** · {state}", width="stretch")
        if status.active:
            st.button("Cancel", key=f"cancel-{job.id}", on_click=job.cancel)
        elif status.state != "done":
            if st.button("Resume", key=f"resume-{job.id}", help="From its last whole epoch."):
                queue.resume(job)
                st.rerun()
        elif (
            status.run
            and status.run in workspace.runs
            and st.button("Open in Compare", key=f"open-{job.id}")
        ):
            dataset = workspace.runs.open(status.run).record.dataset
            url.go("compare", {"dataset": dataset, "runs": status.run})
        elif job.order.task.kind == "import" and st.button("Open in Compare", key=f"open-{job.id}"):
            url.go("compare", {"dataset": job.order.task.name})


def _progress(job: Job, status: Status) -> None:
    left = ""
    if status.seconds_left is not None:
        bound = "at most" if status.stage == "Training" else "about"
        left = f": {status.share:.0%}, {bound} {duration(status.seconds_left)} left"
    st.progress(min(1.0, status.share), markdown(status.stage + left))
    if status.losses:
        from rationale.reports.charts import results as plots
        from rationale.ui.widgets import charts

        first, second = st.columns(2)
        with first:
            charts.show(plots.live_loss(status.losses, status.history), f"loss-{job.id}")
        with second:
            charts.show(plots.live_metrics(status.history), f"dev-{job.id}")
