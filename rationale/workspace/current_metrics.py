"""A run's figures as they stand today, after any correction of the evidence."""

from collections.abc import Sequence
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.evaluation.curves import UNIT, Curves, Range
from rationale.evaluation.metrics import Metrics, Outcome, judge_all, summarise
from rationale.workspace.run import Run


def can_judge(run: Run, dataset: Dataset | None, split: str) -> bool:
    """Whether the run's scores and the words that they belong to are both here."""
    theirs = None if dataset is None else dataset.fingerprints.get(split)
    same = theirs is not None and theirs.words == run.record.fingerprints[split].words
    return same and run.has_predictions(split)


def is_outdated(run: Run, dataset: Dataset | None, split: str) -> bool:
    """Whether the dataset has changed, and the run cannot be judged again."""
    return (
        dataset is not None and run.is_stale(dataset, split) and not can_judge(run, dataset, split)
    )


def _must_judge(run: Run, dataset: Dataset | None, split: str) -> bool:
    return dataset is not None and run.is_stale(dataset, split) and can_judge(run, dataset, split)


@lru_cache(maxsize=128)
def _judged(run: Run, dataset: Dataset, split: str) -> list[Outcome]:
    return judge_all(*run.aligned(dataset, split), run.record.rule)


def outcomes(run: Run, dataset: Dataset | None, split: str) -> Sequence[Outcome]:
    return _judged(run, dataset, split) if _must_judge(run, dataset, split) else run.outcomes(split)


def metrics(run: Run, dataset: Dataset | None, split: str, needed: str = "map") -> Metrics:
    """A run that was stored without the `needed` metric is judged again, if it can be."""
    lacking = needed not in run.metrics(split) and can_judge(run, dataset, split)
    if lacking or _must_judge(run, dataset, split):
        return summarise(_judged(run, dataset, split))
    return run.metrics(split)


@lru_cache(maxsize=128)
def _curves(run: Run, dataset: Dataset, split: str, span: Range) -> Curves | None:
    return Curves.of(*run.aligned(dataset, split), span)


def curves(
    run: Run, dataset: Dataset | None, split: str, span: Range | None = None
) -> Curves | None:
    stored = run.curves(split)
    span = span or (stored.span if stored else UNIT)
    if _must_judge(run, dataset, split) or (
        stored and stored.span != span and can_judge(run, dataset, split)
    ):
        return _curves(run, dataset, split, span)
    return stored
