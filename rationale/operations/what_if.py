"""Rewrite a phrase in documents, and find the verdicts that flip. Only calling it needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rationale import access
from rationale.data import rewriting, words
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.spacing import Spacing
from rationale.errors import RationaleError
from rationale.operations.text_scoring import TORCH
from rationale.progress import Progress, silent
from rationale.systems import kinds
from rationale.systems.adapting import Adapted
from rationale.systems.system import Use
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_DOCUMENTS_AT_ONCE = 32


@dataclass(frozen=True)
class Edit:
    """Delete `old`, replace it with `new`, or without `old` append `new` to the text."""

    old: str = ""
    new: str = ""

    def __post_init__(self) -> None:
        if not (self.old + self.new).strip():
            raise RationaleError("The phrase is empty. Give some words.")
        for each in rewriting.PLACEHOLDERS:
            if each in self.new:
                raise RationaleError(f"{each} only matches words. To add one, write it out.")

    @cached_property
    def _new_words(self) -> Document | None:
        return words.from_text("new", self.new) if self.new.strip() else None

    def of(self, document: Document) -> Document:
        """Return the edited document, or itself if it does not hold the phrase."""
        new = self._new_words
        if not self.old.strip():
            return rewriting.rewritten(document, [slice(len(document), len(document))], new)
        return document.changed(lambda s: rewriting.rewritten(s, rewriting.find(s, self.old), new))


@dataclass(frozen=True)
class Change:
    original: Document
    edited: Document
    before: Prediction
    after: Prediction


@dataclass(frozen=True, kw_only=True)
class Effect:
    run: Run
    why_not: str = ""  # why the run cannot answer; it then has no documents
    documents: int = 0
    changes: Sequence[Change] = ()
    accuracy_before: float | None = None  # on the documents with a label
    accuracy_after: float | None = None

    @property
    def changed(self) -> int:
        return len(self.changes)

    @property
    def flips(self) -> list[Change]:
        """The changes of verdict. A missing verdict is none."""
        pairs = (({each.before.label, each.after.label}, each) for each in self.changes)
        return [each for labels, each in pairs if len(labels - {None}) == 2]


def why_not(workspace: Workspace, run: Run) -> str:
    """Return why the run cannot give a verdict on an edited text, or "" if it can."""
    can = kinds.abilities(workspace, run)
    no_class = f"The run {run.id} gives no class, so no verdict can flip. Choose a classifier."
    return can.why_not or ("" if can.probabilities else no_class)


def what_if(
    workspace: Workspace,
    runs: Sequence[Run],
    split: str,
    edit: Edit,
    document: str | None = None,
    progress: Progress = silent,
) -> list[Effect]:
    """Return the edit's effect on each run, in one document or in all that the run scored.

    The verdicts before are the stored ones, so only the documents that changed are read.
    """
    from rationale.training.device import memory_explained

    reasons = {run: why_not(workspace, run) for run in runs}
    with TORCH, memory_explained():
        systems = {run: _classifier(workspace, run, split) for run in runs if not reasons[run]}
        before = {
            run: _verdicts(workspace, run, system, split, document, progress)
            for run, system in systems.items()
        }
        effects = {}
        # The runs on the same documents share the encoder's passes.
        for documents in dict.fromkeys(map(tuple, before.values())):
            own = {run: each for run, each in systems.items() if tuple(before[run]) == documents}
            edited = {old: new for old in documents if (new := edit.of(old)) is not old}
            found = _predict([*own.values()], [*edited.values()], progress)
            for run, predictions in zip(own, found, strict=True):
                was, after = before[run], dict(zip(edited, predictions, strict=True))
                effects[run] = Effect(
                    run=run,
                    documents=len(documents),
                    changes=[Change(old, new, was[old], after[old]) for old, new in edited.items()],
                    accuracy_before=_accuracy(was),
                    accuracy_after=_accuracy(was | after),
                )
    return [effects.get(run) or Effect(run=run, why_not=reasons[run]) for run in runs]


def _classifier(workspace: Workspace, run: Run, split: str) -> Adapted:
    """Open the model that gives the run's verdicts, to read a few documents as it read them all."""
    source = Spacing.of(workspace.dataset(run.record.dataset_id).split(split).documents)
    model = kinds.open_as_made(workspace, kinds.model_of(workspace, run), Use())
    return Adapted(model, run.record.adaptation, source)


def _verdicts(
    workspace: Workspace, run: Run, system: Adapted, split: str, id: str | None, progress: Progress
) -> dict[Document, Prediction]:
    """Return the predictions for the documents as they are: stored, or else made now."""
    dataset = workspace.dataset(run.record.dataset_id, progress)
    whole, stored = dataset.split(split), {}
    if split in run.record.fingerprints and run.has_predictions(split):
        stored = dict(zip(*run.aligned(dataset, split), strict=True))
    if id is not None:
        own = {each: prediction for each, prediction in stored.items() if each.id == id}
        return own or {(document := whole.find(id)): system.predict([document])[0]}
    if stored:
        return stored
    access.require_writing("Scoring a whole split")  # it fills the feature cache
    scored = system.score_splits({split: whole.documents}, progress).predictions[split]
    return dict(zip(whole.documents, scored, strict=True))


def _predict(
    systems: Sequence[Adapted], documents: Sequence[Document], progress: Progress
) -> list[list[Prediction]]:
    from rationale.systems.shared_passes import predict_in_turn

    found: list[list[Prediction]] = [[] for _ in systems]
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        progress("Scoring the edited documents", start, len(documents))
        for turn in predict_in_turn(systems, documents[start : start + _DOCUMENTS_AT_ONCE], silent):
            for index, predictions in turn.items():
                found[index] += predictions
    return found


def _accuracy(predictions: dict[Document, Prediction]) -> float | None:
    labels = [(document.label, each.label) for document, each in predictions.items()]
    right = [truth == verdict for truth, verdict in labels if None not in (truth, verdict)]
    return sum(right) / len(right) if right else None
