"""The text that the reader types. It lives in the URL, with the document that it began as."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

import streamlit as st

from rationale.data.dataset import About, Dataset, Split
from rationale.data.document import Document
from rationale.data.edits import Edit
from rationale.errors import RationaleError
from rationale.operations.text_scoring import MAX_WORDS, Answer, Scorer, typed_document
from rationale.ui.messages import Empty
from rationale.ui.try_text.examples import examples_for
from rationale.ui.widgets import sidebar, url
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SCORING = "Scoring. The first text loads the model, which may download it."
_OFFERED = 2000  # documents
_QUOTED_WORDS = 20  # a text that keeps more of a corpus document stays under its licence
_REMEMBERED = 64  # answers
_OF_A_TEXT = ("words", "marks")
_typed = lru_cache(maxsize=16)(typed_document)


@dataclass(frozen=True, kw_only=True)
class Draft:
    document: Document
    about: About
    before: Document | None = None  # the text that this one is an edit of


def choose_text(workspace: Workspace, dataset_id: str) -> Draft:
    """Draw the boxes for a text of this dataset's task, and return what is in them."""
    about, dataset = workspace.about(dataset_id), workspace.stored_dataset(dataset_id)
    source_dataset, source = _source(workspace)
    if dataset is not None:
        _offer_documents(dataset)
    if source_dataset is not None:
        sidebar.require_consent(source_dataset.about)
    original = ("", "") if source is None else (_as_typed(source.text), _as_typed(source.query))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = _box(about.query_name, "query", original[1]) if about.has_query else None
        text = _box("Your text", "text", original[0], labelled=about.has_query)
        # Leaving a box is enough to score it, and a press does that.
        st.button("Score", type="primary", on_click=_forget_failures)
    with st.container(horizontal=True, gap="xsmall"):
        for example in examples_for(dataset_id):
            view = dict.fromkeys(("source", *_OF_A_TEXT)) | example._asdict()
            st.button(example.query or example.text, on_click=url.put, kwargs=view)
    if not text or query == "":
        wanted = f"the {about.query_name.lower()} and the text" if about.has_query else "a text"
        raise Empty(f"Type {wanted} and press Score, or start from a document in the sidebar.")
    own = About(title="Try a text", query_name=about.query_name, **asdict(about.task))
    if source_dataset is None or source is None:
        return _following_on(Draft(document=_typed(text, query), about=own))
    # A label and evidence belong to their dataset's task. Under another, only the words remain.
    same_task = dataset is not None and source_dataset.id == dataset.id
    if same_task and (text, query or "") == original:
        return _following_on(Draft(document=source, about=about))
    document, licensed = _typed(text, query), source_dataset.about
    edit = Edit.between(source, document)
    if edit.is_small or len(edit.kept) > _QUOTED_WORDS:
        own = replace(own, restricted=licensed.restricted, licence=licensed.licence)
        own = replace(own, credit=licensed.credit, content_warning=licensed.content_warning)
    if same_task and edit.is_small:
        document = replace(edit.carry_evidence(), id=f"{source.id}, edited")
        own = replace(own, evidence_name="Evidence, carried over")
        return _following_on(Draft(document=document, about=own, before=source))
    return _following_on(Draft(document=document, about=own))


def _box(label: str, name: str, original: str, *, labelled: bool = True) -> str:
    return url.text(
        label,
        name,
        default=original,
        resets=_OF_A_TEXT,
        widget=st.text_area,
        placeholder=f"Type or paste up to {MAX_WORDS:,} words, then press Score or Ctrl+Enter.",
        label_visibility="visible" if labelled else "collapsed",
        height=96 if labelled else 68,
    )


def _as_typed(text: str | None) -> str:
    """Return the text as a browser's box gives it back."""
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")


def _source(workspace: Workspace) -> tuple[Dataset | None, Document | None]:
    """Return the dataset and the document that the URL's `source` names, as DATASET/DOCUMENT."""
    dataset_id, _, id = (url.get("source") or "").partition("/")
    dataset = workspace.stored_dataset(dataset_id) if id else None
    if dataset is None or id not in _offered(dataset).positions:
        return None, None
    return dataset, _offered(dataset).find(id)


def _offered(dataset: Dataset) -> Split:
    return dataset.splits.get("dev") or max(dataset.splits.values(), key=len)


def _offer_documents(dataset: Dataset) -> None:
    ids = islice(_offered(dataset).ids, _OFFERED)
    titles = {"": "None"} | {f"{dataset.id}/{id}": id for id in ids}
    with st.sidebar:
        url.choose("Start from a document", "source", titles, resets=("text", "query", *_OF_A_TEXT))


def _following_on(draft: Draft) -> Draft:
    """Return the draft as an edit of the last text, if most words of each are in both."""
    last: Draft | None = st.session_state.get("draft")
    if last is not None and digest(last.document) == digest(draft.document):
        draft = replace(draft, before=last.before)
    elif last is not None:
        kept = Edit.between(last.document, draft.document).kept
        if 2 * len(kept) > max(len(last.document), len(draft.document)):
            draft = replace(draft, before=last.document)
    st.session_state["draft"] = draft
    return draft


def digest(document: Document) -> str:
    """Return a name for all that a prediction depends on."""
    read = [(part.text, part.word_starts.tobytes()) for part in document.segments]
    return hashlib.sha256(repr(read).encode()).hexdigest()[:16]


def _answers() -> dict[tuple[str, str], Answer | RationaleError]:
    """Return the session's answers by text and run, so that none is made or paid for twice."""
    answers: dict[tuple[str, str], Any] = st.session_state.setdefault("answers", {})
    return answers


def _forget_failures() -> None:
    answers = _answers().items()
    st.session_state["answers"] = {key: each for key, each in answers if isinstance(each, Answer)}


def known(runs: Sequence[Run], document: Document) -> dict[Run, Answer | RationaleError]:
    """Return the answer, or the failure, of each run that has been given this text."""
    answers, text = _answers(), digest(document)
    return {run: answers[text, run.id] for run in runs if (text, run.id) in answers}


def score_next(workspace: Workspace, runs: Sequence[Run], document: Document) -> bool:
    """Make one more pass over the text, and return False if every run has had it already."""
    found, answers = known(runs, document), _answers()
    missing = [run for run in runs if run not in found]
    if not missing:
        return False
    with st.spinner(_SCORING):
        found |= Scorer(workspace).answer_some(missing, document)
    for run, answer in found.items():  # those of this text go to the end, and are dropped last
        answers.pop((digest(document), run.id), None)
        answers[digest(document), run.id] = answer
    for key in list(answers)[:-_REMEMBERED]:
        del answers[key]
    return True
