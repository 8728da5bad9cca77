"""What the live view is told of one document."""

import hashlib

import numpy as np

from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.task import predicted_class
from rationale.errors import RationaleError
from rationale.models.variants import VARIANTS
from rationale.models.variants.supervision import ENTITIES, SENTIWORDNET, Sana
from rationale.sana import targets
from rationale.workspace.run import Run
from rationale.workspace.stored import Part

_LIST_TITLES = {SENTIWORDNET: "SentiWordNet", ENTITIES: "named entities"}
_SIMULATED_ROUNDS = 5


class Trace(Part):
    """The lists of numbers run over the words that were read."""

    subject: str  # differs between runs and between texts
    words: list[str]
    gaps: list[str]
    query: str  # with its name, or empty
    classes: tuple[str, ...]
    label: int | None
    watched: int  # label 1 of two classes, or the predicted one of more
    probability: float  # of the watched class
    attention: list[float]
    shift: list[float]  # its size is the effect; with two classes, it is that of `probability`
    vote: list[float] | None  # with these, any set of words can be removed; else one at a time
    target: list[float] | None
    target_note: str
    decays: list[int] | None  # None if no rounds were recorded, so that they are simulated
    rounds: int
    decay: float
    epsilon: float
    as_quantile: bool

    @classmethod
    def of(
        cls,
        document: Document,
        run: Run,
        prediction: Prediction,
        about: About,
        *,
        typed: bool = False,
    ) -> "Trace":
        read = len(document) - (0 if prediction.unread is None else int(prediction.unread.sum()))
        arrays = {name: values[:read].tolist() for name, values in prediction.arrays.items()}
        if targets.SHIFT not in arrays or prediction.probabilities is None:
            raise RationaleError(f"The run {run.id} gave no attention here. Choose another run.")
        record, options = run.record, vars(Sana()) | run.record.options
        rounds = (len(record.history) - 1) // int(options["epochs_per_round"])
        recorded = targets.DECAYS in arrays and rounds > 0 and not (typed or record.trained_on)
        two_classes = about.task.has_two_classes
        watched = 1 if two_classes else predicted_class(prediction.probabilities)
        text = repr((run.id, document.id, document.text, document.query))
        return cls(
            subject=hashlib.sha256(text.encode()).hexdigest()[:16],
            words=document.words,
            gaps=document.gaps,
            query=f"{about.query_name}: {document.query}" if document.query else "",
            classes=about.classes,
            label=document.label,
            watched=watched,
            probability=prediction.probabilities[watched],
            attention=arrays[targets.ATTENTION],
            shift=arrays[targets.SHIFT],
            # The text's votes do not add up to the prediction if a query votes too.
            vote=arrays.get(targets.VOTE) if two_classes and not document.query else None,
            target=arrays.get(targets.TARGET),
            target_note=_target_note(run, targets.TARGET in arrays),
            decays=np.array(arrays[targets.DECAYS], int).tolist() if recorded else None,
            rounds=min(rounds, targets.MAX_ROUNDS) if recorded else _SIMULATED_ROUNDS,
            decay=float(options["decay"]),
            epsilon=float(options["epsilon"]),
            as_quantile=bool(options["epsilon_as_quantile"]),
        )


def _target_note(run: Run, found: bool) -> str:
    variant = VARIANTS.get(run.record.variant)
    if variant is None or variant.supervision is None:
        return "What its attention was trained towards." if found else "This run had no target."
    if not found:
        return "Its word list, teacher or evidence is not on this machine."
    if variant.uses_word_labels:
        return "From the marked evidence: supervised."
    source = _LIST_TITLES.get(str(run.record.options.get("word_list")), variant.supervision.title)
    return f"From {source}; not human evidence."
