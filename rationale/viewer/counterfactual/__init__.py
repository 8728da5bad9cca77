"""SANA's live view: what it is told of one document, and its JavaScript and CSS."""

from functools import cache
from pathlib import Path

import numpy as np

from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.variants import find_variant
from rationale.models.variants.supervision import ENTITIES, SENTIWORDNET, Sana
from rationale.sana import targets
from rationale.workspace.run import Run
from rationale.workspace.stored import Part

_FOLDER = Path(__file__).parent
_LIST_TITLES = {SENTIWORDNET: "SentiWordNet", ENTITIES: "named entities"}
_SIMULATED_ROUNDS = 5


class Trace(Part):
    """The lists of numbers run over the words that were read."""

    words: list[str]
    gaps: list[str]
    classes: tuple[str, ...]
    label: int | None
    probability: float
    attention: list[float]
    shift: list[float]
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
        record, options = run.record, vars(Sana()) | run.record.options
        recorded = targets.DECAYS in arrays and not typed and record.trained_on is None
        rounds = (len(record.history) - 1) // int(options["epochs_per_round"])
        return cls(
            words=document.words,
            gaps=document.gaps,
            classes=about.classes,
            label=document.label,
            probability=prediction.probability or 0,
            attention=arrays[targets.ATTENTION],
            shift=arrays[targets.SHIFT],
            vote=arrays.get(targets.VOTE),
            target=arrays.get(targets.TARGET),
            target_note=_target_note(run, targets.TARGET in arrays),
            decays=np.array(arrays[targets.DECAYS], int).tolist() if recorded else None,
            rounds=min(rounds, targets.MAX_ROUNDS) if recorded else _SIMULATED_ROUNDS,
            decay=float(options["decay"]),
            epsilon=float(options["epsilon"]),
            as_quantile=bool(options["epsilon_as_quantile"]),
        )


def _target_note(run: Run, found: bool) -> str:
    variant = find_variant(run.record.variant)
    if variant.supervision is None:
        return "This run was trained without one."
    if not found:
        return "Its word list, teacher or evidence is not at hand."
    if variant.uses_word_labels:
        return "From the marked evidence: supervised."
    source = _LIST_TITLES.get(str(run.record.options.get("word_list")), variant.supervision.title)
    return f"From {source}; not human evidence."


@cache
def script() -> str:
    files = (_FOLDER.parent / "evidence" / "dom.js", _FOLDER / "model.js", _FOLDER / "view.js")
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


@cache
def style() -> str:
    return (_FOLDER / "view.css").read_text(encoding="utf-8")
