"""Offer one document after another, and store each mark as it is made."""

from functools import partial

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import Document, Marks
from rationale.errors import RationaleError
from rationale.models.variants.self_setting import Guided
from rationale.operations import annotating
from rationale.operations.annotating import SPLIT, UNNAMED
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.widgets import evidence, url
from rationale.viewer.scene import Scene
from rationale.workspace.layer import Annotation
from rationale.workspace.workspace import Workspace


def choose_annotator(workspace: Workspace, dataset: Dataset) -> str | None:
    """Return the id of the link's annotator, or else of the latest, if there has been one."""
    layer = workspace.corrections.read(dataset)
    names = layer.annotator_names
    latest = [*names, *(each.annotator for each in layer.annotations)]
    id = url.get("annotator") if url.get("annotator") in names else next(reversed(latest), None)
    name = names.get(id or "", UNNAMED)

    def named() -> None:
        if not (typed := st.session_state["annotator-name"].strip()):
            return
        try:
            if id and name == UNNAMED and typed not in names.values():
                workspace.corrections.rename_annotator(dataset, id, typed)
            url.put(annotator=workspace.corrections.add_annotator(dataset, typed))
        except RationaleError as error:
            st.error(markdown(str(error)))

    if id:
        url.assume(annotator=id)
    st.session_state["annotator-name"] = "" if name == UNNAMED else name
    st.sidebar.text_input(
        "Your name",
        key="annotator-name",
        on_change=named,
        placeholder=UNNAMED,
        help="It is stored with your marks. Another name starts another annotator.",
    )
    return id


def choose_documents(workspace: Workspace, dataset: Dataset, annotator: str | None) -> list[str]:
    """Return the ids of the documents on offer, in their order."""
    titles = {str(label): name for label, name in enumerate(dataset.classes)}
    with st.sidebar:
        chosen = url.several(
            "Offer documents labelled",
            "labels",
            titles,
            default=[str(label) for label in dataset.task.evidence_classes],
            resets=["doc"],
            help="Choose the classes whose documents can hold evidence.",
        )
        again = url.flag("Also offer documents that have evidence", "again")
        st.caption("Training documents come in a random order. Each mark is saved at once.")
    own = annotating.work_of(workspace.corrections.read(dataset), annotator)
    return annotating.offered(dataset, own, list(map(int, chosen)), again=again)


def show(workspace: Workspace, dataset: Dataset, annotator: str | None, order: list[str]) -> None:
    work = annotating.work_of(workspace.corrections.read(dataset), annotator)
    if not order:
        raise Empty(
            "No training document of the chosen classes lacks evidence. To annotate your own "
            "texts, import them with their labels. To mark these as a further annotator, switch "
            "on “Also offer documents that have evidence”.",
            "datasets",
        )
    id = url.get("doc")
    if id is None or id not in order:
        id = annotating.next_to_do(order, work) or order[-1]
        url.put(doc=id)
    document = dataset.split(SPLIT).find(id)
    _progress(work, len(order))
    _buttons(workspace, dataset, document, annotator, order, work)
    evidence.show(
        _scene(dataset, document, work.get(id)),
        key="annotate",
        subject={"dataset": dataset.id, "doc": id, "annotator": annotator or ""},
        on_mark=partial(_store, workspace),
        marking=True,
        marksQuery=True,
        warned=True,
        advice="Drag over the words that show why the document has its label. By keyboard: Tab "
        "to the text, move with the arrows, and mark with Space.",
    )


def _progress(work: dict[str, Annotation], on_offer: int) -> None:
    skipped = sum(each.spans is None for each in work.values())
    done, left = len(work) - skipped, on_offer - len(work)
    aim = min(Guided.annotated_size, done + left)
    text = f"**{done} annotated**, {skipped} skipped, {left:,} left."
    if done < aim:
        text += f" {aim} is a good first aim."
    st.progress(min(1.0, done / aim) if aim else 1.0, text)


def _buttons(
    workspace: Workspace,
    dataset: Dataset,
    document: Document,
    annotator: str | None,
    order: list[str],
    work: dict[str, Annotation],
) -> None:
    id, stored = document.id, work.get(document.id)
    following, position = annotating.next_to_do(order, work, id), order.index(id)
    has_marks = stored is not None and bool(stored.spans or stored.query_spans)

    def finish(marks: Marks | None, query_marks: Marks | None) -> None:
        who = annotator or workspace.corrections.add_annotator(dataset, UNNAMED)
        workspace.corrections.annotate(dataset, SPLIT, id, who, marks, query_marks)
        url.put(doc=following or id)

    # A key names its document, so that a second quick click cannot act on the next one.
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Previous",
            key=f"previous-{id}",
            shortcut="P",
            disabled=position == 0,
            on_click=lambda: url.put(doc=order[position - 1]),
        )
        st.button(
            "Next document",
            key=f"next-{id}",
            shortcut="N",
            type="primary",
            disabled=following is None,
            on_click=lambda: url.put(doc=following),
        )
        st.button(
            "No evidence",
            key=f"none-{id}",
            shortcut="E",
            disabled=has_marks,
            on_click=finish,
            args=annotating.marks_in(document, None),
        )
        st.button(
            "Skip",
            key=f"skip-{id}",
            shortcut="S",
            disabled=has_marks,
            on_click=finish,
            args=(None, None),
        )
    label = "no label" if document.label is None else dataset.classes[document.label]
    st.markdown(f"{markdown(id)} is labelled **{markdown(label)}**. {_state(stored, has_marks)}")


def _state(stored: Annotation | None, has_marks: bool) -> str:
    if stored is None:
        return "Not annotated yet."
    if has_marks:
        return "Your marks are saved."
    return "You skipped it." if stored.spans is None else "You found no evidence in it."


def _scene(dataset: Dataset, document: Document, stored: Annotation | None) -> Scene:
    """Return the document with this annotator's marks alone."""

    def marked(part: Scene, marks: Marks) -> Scene:
        positions = marks.nonzero()[0].tolist()
        return part.having(evidence=positions, evidence_name="Your marks", details={})

    text, query = annotating.marks_in(document, stored)
    scene = marked(Scene.of_text(document, dataset.about, []), text)
    if scene.query is None or query is None:
        return scene
    return scene.having(query=marked(scene.query, query))


def _store(workspace: Workspace, mark: evidence.Mark) -> None:
    dataset = mark.subject["dataset"]
    annotating.change_marks(
        workspace,
        dataset,
        mark.subject["doc"],
        mark.subject["annotator"] or workspace.corrections.add_annotator(dataset, UNNAMED),
        range(mark.start, mark.stop),
        marked=mark.action == "mark",
        in_query=mark.in_query,
    )
