"""Watch the queue: progress, curves, time left, cancel and resume."""

from collections.abc import Callable, Sequence
from typing import NoReturn

import streamlit as st

from rationale import access
from rationale.jobs.queue import Job, Queue, Request, Status, Task
from rationale.reports.escaping import markdown
from rationale.systems.wording import duration
from rationale.ui.messages import messages
from rationale.ui.widgets import url
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SHOWN = 4  # of the waiting jobs, and of the ended ones, until the reader asks for all

Jobs = list[tuple[Job, Status]]


def submit(workspace: Workspace, *requests: Request) -> None:
    """Queue the requests, except those that are under way already, as after a double click."""
    queue = Queue(workspace)
    active = [job.order.task for job in queue.jobs() if job.status().active]
    if new := [each for each in requests if each.stored() not in active]:
        queue.submit(*new)
    st.toast("Started. It goes on if you leave this page." if new else "That is under way already.")


def show(workspace: Workspace, wanted: Callable[[Task], bool]) -> bool:
    """List the wanted jobs, keep the list fresh, and return whether any of them is active."""
    return _watch(workspace, lambda job: wanted(job.order.task), _list)


def show_one(workspace: Workspace, job: Job) -> bool:
    """Keep one job's card fresh, without its charts, and return whether the job is active."""

    def draw(workspace: Workspace, queue: Queue, jobs: Jobs) -> None:
        for each, status in jobs:
            _card(workspace, queue, each, status.model_copy(update={"losses": []}))

    return _watch(workspace, lambda each: each.id == job.id, draw)


def _watch(
    workspace: Workspace,
    wanted: Callable[[Job], bool],
    draw: Callable[[Workspace, Queue, Jobs], None],
) -> bool:
    if access.is_read_only():
        return False
    queue = Queue(workspace)

    def jobs() -> Jobs:
        return [(job, job.status()) for job in queue.jobs() if wanted(job)]

    busy = any(status.active for _, status in jobs())

    @st.fragment(run_every=1 if busy else None)
    def watch() -> None:
        found = jobs()
        with messages():
            queue.wake()
            draw(workspace, queue, found)
        # Only after drawing, or a click that came just as the last job ended would be lost.
        if busy != any(status.active for _, status in found):
            st.rerun()  # the whole page, since what the jobs made may now be shown

    watch()
    return busy


def _list(workspace: Workspace, queue: Queue, jobs: Jobs) -> None:
    running = [pair for pair in jobs if pair[1].state == "running"]
    waiting = [pair for pair in jobs if pair[1].state == "queued"]
    ended = [pair for pair in reversed(jobs) if not pair[1].active]
    for job, status in [*running, *waiting[:_SHOWN], *ended[:_SHOWN]]:
        _card(workspace, queue, job, status)
    if further := waiting[_SHOWN:] + ended[_SHOWN:]:
        key = f"further-jobs-{jobs[0][0].id}"
        if st.toggle("Show all jobs", key=key, help=f"There are {len(further)} more."):
            for job, status in further:
                _card(workspace, queue, job, status)
    done = [job for job, status in ended if status.state == "done"]
    with st.container(horizontal=True):
        if len(waiting) > 1 and st.button("Cancel all waiting jobs"):
            for job, _ in waiting:
                job.cancel()
            st.rerun()
        if len(done) > 1 and st.button("Clear the finished jobs", help="Their runs stay."):
            for job in done:
                queue.forget(job)
            st.rerun()


def _card(workspace: Workspace, queue: Queue, job: Job, status: Status) -> None:
    with st.container(border=True, key=f"job-{job.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            state = "cancelling" if status.active and job.cancelled else status.state
            st.markdown(f"**{markdown(job.title)}** · {state}", width="stretch")
            if status.active:
                st.button("Cancel", key=f"cancel-{job.id}", on_click=job.cancel)
            elif status.state == "done":
                _lead_to_result(workspace, job, status)
            else:
                resuming = "A training goes on from its last whole epoch."
                if st.button("Resume", key=f"resume-{job.id}", help=resuming):
                    queue.resume(job)
                    st.rerun()
                st.button("Dismiss", key=f"dismiss-{job.id}", on_click=queue.forget, args=(job,))
        if status.state == "running":
            _progress(job, status)
        elif status.message:
            (st.info if status.state == "done" else st.error)(markdown(status.message))


def _lead_to_result(workspace: Workspace, job: Job, status: Status) -> None:
    if status.run and status.run in workspace.runs:
        run = workspace.runs.open(status.run)
        if run.record.sweep and st.button("Open the sweep's chart", key=f"sweep-{job.id}"):
            chosen = {"dataset": run.record.dataset_id, "runs": run.id}
            url.go("results", {"tab": "curves", "along": "sweeps", **chosen})
        if st.button("Open in Compare", key=f"open-{job.id}"):
            open_in_compare([run])
    elif job.order.task.kind == "data import" and st.button(
        "Open in Compare", key=f"open-{job.id}"
    ):
        url.go("compare", {"dataset": job.order.task.get("name")})


def open_in_compare(runs: Sequence[Run]) -> NoReturn:
    """Open runs of one dataset in Compare, on a split that the first has scored."""
    split = next((name for name in ("dev", "test") if runs[0].has_predictions(name)), "train")
    ids = ",".join(run.id for run in runs)
    url.go("compare", {"dataset": runs[0].record.dataset_id, "split": split, "runs": ids})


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
            charts.show(
                plots.live_loss(status.losses, status.history), f"loss-{job.id}", downloads=False
            )
        with second:
            charts.show(plots.live_metrics(status.history), f"dev-{job.id}", downloads=False)
