"""Choose a run and a document on which SANA's controls have something to show."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rationale.sana import targets
from rationale.wording import plural
from rationale.workspace.run import Run

_SEVERAL = 3  # marked words, so that some can be decayed while others stay
_CLEAR = 0.75  # the probability of a verdict that the model is not torn about
_FITS_THE_SCREEN = 250  # words


class Merit(NamedTuple):
    """What makes a document a telling example, the most important first."""

    marks_several: bool
    is_clearly_right: bool
    is_short: bool
    effect: float  # the largest of a marked word
    marked_words: int  # by the target


def has_traces(run: Run) -> bool:
    return bool(run.record.options.get("traced_documents")) and run.record.explains is None


def best_run(runs: Iterable[Run], split: str) -> Run:
    """Return the run with the most telling example, of those that used SANA if any did."""
    kinds = {
        run: ("epsilon" in run.record.options, not run.record.varies_only_size) for run in runs
    }
    wanted = [run for run, kind in kinds.items() if kind == max(kinds.values())]
    return max(wanted, key=lambda run: list(_merits(run, split).values()))


def describe_accuracy(run: Run, split: str) -> str:
    accuracy = run.metrics(split)["document_accuracy"] if split in run.record.fingerprints else None
    return "" if accuracy is None else f"It classifies {accuracy:.0%} of {split} rightly."


def documents(run: Run, split: str) -> dict[str, str]:
    """Return the ids of the traced documents, each with a note, the most telling first."""
    return {
        id: f"the target marks {plural(merit.marked_words, 'word')}" if merit.marked_words else ""
        for id, merit in _merits(run, split).items()
    }


@lru_cache(maxsize=32)
def _merits(run: Run, split: str) -> dict[str, Merit]:
    """Return the merit of each traced document, the highest first."""
    if not run.has_predictions(split):
        return {}
    predictions, merits = run.predictions(split), {}
    wrong = {each.id for each in run.outcomes(split) if each.is_right is False}
    for id in predictions.having(targets.SHIFT):
        prediction = predictions[id]
        effects, target = (
            np.abs(prediction.arrays[targets.SHIFT]),
            prediction.arrays.get(targets.TARGET),
        )
        marked = effects if target is None else effects[targets.marked(target)]
        merits[id] = Merit(
            marks_several=len(marked) >= _SEVERAL,
            is_clearly_right=id not in wrong and max(prediction.probabilities or [0]) >= _CLEAR,
            is_short=len(effects) <= _FITS_THE_SCREEN,
            effect=marked.max(initial=0),
            marked_words=0 if target is None else len(marked),
        )
    return dict(sorted(merits.items(), key=lambda each: each[1], reverse=True))
