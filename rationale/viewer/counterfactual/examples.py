"""Choose a run and a document on which SANA's controls have something to show."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from rationale.data.dataset import Dataset
from rationale.sana import targets
from rationale.wording import plural
from rationale.workspace import current_metrics
from rationale.workspace.run import Run

_SEVERAL = 3  # marked words, so that some can be decayed while others stay
_FITS_THE_SCREEN = 250  # words


def has_traces(run: Run) -> bool:
    return bool(run.record.options.get("traced_documents")) and run.record.explains is None


def best_run(runs: Iterable[Run], dataset: Dataset | None) -> Run:
    """Return a run that used SANA and learned something. Of those, the first with a word list."""

    def merit(run: Run) -> tuple[bool, ...]:
        record, (accuracy, guessing) = run.record, _accuracy(run, dataset)
        used_sana, whole = "epsilon" in record.options, not record.varies_only_size
        return used_sana, (accuracy or 0) > guessing, whole, "word_list" in record.options

    return max(runs, key=merit)


def describe_accuracy(run: Run, dataset: Dataset | None) -> str:
    accuracy, guessing = _accuracy(run, dataset)
    if accuracy is None:
        return ""
    warning = "" if accuracy > guessing else " That is no better than always giving one class."
    notices = (
        current_metrics.measure(run, dataset, split, needed=()).notices for split in _splits(run)
    )
    said = f"It classifies {accuracy:.0%} of {' and '.join(_splits(run))} rightly.{warning}"
    return " ".join([said, *dict.fromkeys(notice for each in notices for notice in each)])


def _splits(run: Run) -> list[str]:
    return [split for split in run.record.fingerprints if split != "train"]


@lru_cache(maxsize=256)
def _accuracy(run: Run, dataset: Dataset | None) -> tuple[float | None, float]:
    """Return the accuracy over dev and test, and that of always giving the commonest class."""
    outcomes = [
        each
        for split in filter(run.has_outcomes, _splits(run))
        for each in current_metrics.outcomes(run, dataset, split)
        if each.label is not None
    ]
    if not outcomes:
        return None, 0
    commonest = max(Counter(each.label for each in outcomes).values())
    return sum(bool(each.is_right) for each in outcomes) / len(outcomes), commonest / len(outcomes)


@lru_cache(maxsize=16)
def documents(run: Run, dataset: Dataset, split: str) -> dict[str, str]:
    """Return the ids of the traced documents, each with a note, the best examples first.

    A good example is classified rightly, fits the screen, and has several marked words, of which
    one matters to the prediction.
    """
    run.check(dataset, split)
    predictions, whole = run.predictions(split), dataset.split(split)
    notes, merits = {}, {}
    for id in predictions.having(targets.SHIFT):
        prediction = predictions[id]
        effects = np.abs(prediction.arrays[targets.SHIFT])
        notes[id] = ""
        if targets.TARGET in prediction.arrays:
            effects = effects[targets.marked(prediction.arrays[targets.TARGET])]
            notes[id] = f"the target marks {plural(len(effects), 'word')}"
        is_right = whole.labels[whole.positions[id]] in (None, prediction.label)
        is_short = len(prediction.arrays[targets.SHIFT]) <= _FITS_THE_SCREEN
        merits[id] = min(len(effects), _SEVERAL), is_right, is_short, effects.max(initial=0)
    return {id: notes[id] for id in sorted(merits, key=merits.__getitem__, reverse=True)}
