"""Offer one document after another, and store each mark as it is made."""

from functools import partial

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.models.variants.self_setting import Guided
from rationale.operations import annotating
from rationale.operations.annotating import SPLIT, Work
from rationale.reports.escaping import markdown
from rationale.ui.compare import correcting
from rationale.ui.messages import Empty
from rationale.ui.widgets import evidence, url
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace

_OF = "of:"  # before an annotator's id, among the choices of what to offer


def choose_documents(dataset: Dataset, annotator: str) -> set[str]:
    """Return the ids of the documents on offer."""
    others = [id for id in dataset.split(SPLIT).annotators if id != annotator]
    offers = {"new": "Documents that nobody has annotated", "all": "All documents"}
    offers |= {_OF + id: f"The documents of {dataset.annotator_name(id)}" for id in others}
    with st.sidebar:
        offer = url.choose(
            "Offer",
            "offer",
            offers,
            resets=["doc"],
            help="To measure agreement, take another person's documents. Their marks stay hidden.",
        )
        if offer.startswith(_OF):
            return annotating.annotated_by(dataset, offer.removeprefix(_OF))
        chosen = url.several(
            "With these labels",
            "labels",
            {str(label): name for label, name in enumerate(dataset.classes)},
            default=[str(label) for label in dataset.task.evidence_classes],
            resets=["doc"],
            help="Choose the classes whose documents can hold evidence.",
        )
    return annotating.of_classes(dataset, list(map(int, chosen)), again=offer == "all")


def show(workspace: Workspace, dataset: Dataset, annotator: str, offered: set[str]) -> None:
    work, id = annotating.work_of(workspace, dataset, annotator), url.get("doc") or ""
    # The open document stays, even if someone else has annotated it meanwhile.
    order = annotating.in_order(dataset, offered | work.done | {id})
    if not order:
        raise Empty(
            "Every training document of the chosen classes is annotated. To annotate your own "
            "texts, import them with their labels. To mark these as a further annotator, choose "
            "them under “Offer”.",
            "datasets",
        )
    if id not in order:
        id = annotating.next_to_do(order, work.done) or order[-1]
        url.put(doc=id)
    document = dataset.split(SPLIT).find(id)
    _progress(work, len(set(order) - work.done))
    _buttons(workspace, dataset, document, annotator, order, work)
    name = f"Marks of {dataset.annotator_name(annotator)}"
    marks = annotating.marks_in(document, annotator)
    evidence.show(
        Scene.of_text(document, dataset.about).with_evidence(name, marks, details={}),
        key="annotate",
        subject={"dataset": dataset.id, "split": SPLIT, "doc": id, "annotator": annotator},
        on={"mark": partial(correcting.store, workspace)},
        marking=True,
        warned=True,
        advice="Drag over the words that show why the document has its label. By keyboard: Tab "
        "to the text, move with the arrows, and mark with Space.",
    )


def _progress(work: Work, left: int) -> None:
    done = len(work.annotated)
    aim = min(Guided.annotated_size, done + left)
    text = f"**{done} annotated**, {len(work.skipped)} skipped, {left:,} left."
    if done < aim:
        text += f" {aim} is a good first aim."
    st.progress(min(1.0, done / aim) if aim else 1.0, text)


def _buttons(
    workspace: Workspace,
    dataset: Dataset,
    document: Document,
    annotator: str,
    order: list[str],
    work: Work,
) -> None:
    id = document.id
    following, position = annotating.next_to_do(order, work.done, id), order.index(id)
    has_marks = any(marks.any() for marks in annotating.marks_in(document, annotator))

    def finish(skipped: bool) -> None:
        try:
            annotating.leave_unmarked(workspace, dataset.id, id, annotator, skipped=skipped)
            url.put(doc=following or id)
        except RationaleError as error:
            st.toast(markdown(str(error)))

    buttons = [  # each with its shortcut, whether it is disabled, and what it does
        ("Previous", "P", position == 0, lambda: url.put(doc=order[position - 1])),
        ("Next document", "N", following is None, lambda: url.put(doc=following)),
        ("No evidence", "E", has_marks, lambda: finish(skipped=False)),
        ("Skip", "S", has_marks, lambda: finish(skipped=True)),
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, shortcut, disabled, act in buttons:
            st.button(
                title,
                key=f"{shortcut}-{id}",  # so that a second quick click cannot act on the next one
                shortcut=shortcut,
                type="primary" if shortcut == "N" else "secondary",
                disabled=disabled,
                on_click=act,
            )
    label = "no label" if document.label is None else dataset.classes[document.label]
    st.markdown(f"{markdown(id)} is labelled **{markdown(label)}**. {_state(id, work, has_marks)}")


def _state(id: str, work: Work, has_marks: bool) -> str:
    if id in work.annotated:
        return "Your marks are saved." if has_marks else "You found no evidence in it."
    return "You skipped it." if id in work.skipped else "Not annotated yet."
