"""Retrain on the annotations in the background, and show what that changed."""

import streamlit as st

from rationale.actions.train import Train
from rationale.data.dataset import Dataset
from rationale.data.document import UNION
from rationale.evaluation.held_out import FEWEST_DOCUMENTS
from rationale.jobs.queue import Queue, Task
from rationale.models.variants.self_setting import GUIDED
from rationale.operations import annotating, training
from rationale.reports.escaping import markdown
from rationale.ui.widgets import queue, url
from rationale.wording import plural
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, dataset: Dataset, annotator: str) -> None:
    jobs = Queue(workspace)

    def retrains(task: Task) -> bool:
        wanted = (dataset.id, GUIDED.name)
        return task.kind == Train.command and (task.get("dataset"), task.get("variant")) == wanted

    own = [job for job in jobs.jobs() if retrains(job.order.task)]
    annotated = bool(dataset.split(annotating.SPLIT).annotators)
    busy = any(job.status().active for job in own)
    if annotating.is_left_out(dataset, annotator):
        _offer_union(workspace, dataset)
    elif st.button("Retrain with the annotations", disabled=busy or not annotated, width="stretch"):
        recipe = annotating.retraining(workspace, dataset)
        training.check_trainable(dataset, recipe)
        jobs.submit(Train.of(recipe))
        st.rerun()
    if own and own[-1].status().state != "done":
        queue.show(workspace, retrains, brief=True)
    runs = annotating.learning_runs(workspace, dataset)
    if runs and runs[-1].record.variant == GUIDED.name:
        before = runs[-2] if len(runs) > 1 else None
        _estimate(runs[-1], before)
        _offer_comparing(runs[-1], before)
    else:
        st.caption(
            "Mark a few documents, and then retrain. You can go on annotating meanwhile. "
            "An estimate here will tell you whether more annotations would help."
        )


def _offer_union(workspace: Workspace, dataset: Dataset) -> None:
    name = markdown(dataset.annotator_name(dataset.reference))
    st.info(f"Only the marks of {name} count as evidence. To retrain with yours, count everyone's.")
    if st.button("Count everyone's marks", width="stretch", help="On every page, and in training."):
        workspace.corrections.choose_reference(dataset, UNION)
        st.rerun()


def _estimate(run: Run, before: Run | None) -> None:
    count = plural(len(run.record.annotated_documents), "document")
    st.markdown(f"**The latest run**, guided by {count}")
    estimate = annotating.estimate_of(run)
    if estimate is None:
        st.caption(f"An estimate needs {FEWEST_DOCUMENTS} documents with evidence.")
        return
    st.markdown(f"Cross-validated MAP: {estimate.map}. **{estimate.advice}**")
    earlier = before and annotating.estimate_of(before)
    st.caption(
        "MAP says how well the scores rank your marks first, in documents that were held out. "
        f"{estimate.reason}"
        + (f" The run before had {earlier.map} on {earlier.documents}." if earlier else "")
    )


def _offer_comparing(run: Run, before: Run | None) -> None:
    if before is None:
        queue.link_to_compare(run, "Open it in Compare")
        return
    st.caption("What changed on dev? Read the documents on which the runs differ most.")
    if st.button("Compare the two runs", width="stretch"):
        view = {"dataset": run.record.dataset_id, "split": "dev", "order": "disagreement"}
        url.go("compare", view | {"runs": f"{before.id},{run.id}"})
