"""The one route to a run's metrics. It follows corrections, and says what a reader must know."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from rationale.data.dataset import Dataset
from rationale.data.document import UNION, Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.curves import REVISION, UNIT, Curves, Range
from rationale.evaluation.glossary import ERASER_METRICS, QUERY_METRICS
from rationale.evaluation.metrics import Coverage, Metrics, Outcome, judge_all, summarise
from rationale.evaluation.rules import Rule
from rationale.workspace.run_record import RunRecord

# The metrics that follow the decision rule, but not from the stored counts of words.
_NEED_SCORES = (ERASER_METRICS | QUERY_METRICS).keys() - {"auprc", "query_auprc", "query_map"}


class StoredRun(Protocol):
    """What is read here of a `Run`, whose own `metrics` and `evaluate` call this module."""

    @property
    def record(self) -> RunRecord: ...
    @property
    def shipped(self) -> bool: ...
    def __hash__(self) -> int: ...
    def stored_metrics(self, split: str) -> Metrics: ...
    def coverage(self, split: str) -> Coverage | None: ...
    def has_outcomes(self, split: str) -> bool: ...
    def curves(self, split: str) -> Curves | None: ...
    def outcomes(self, split: str) -> Sequence[Outcome]: ...
    def has_predictions(self, split: str) -> bool: ...
    def is_stale(self, dataset: Dataset, split: str) -> bool: ...
    def aligned(self, dataset: Dataset, split: str) -> tuple[list[Document], list[Prediction]]: ...


class Measurement(Metrics):
    """Metrics by name, with the notices that belong wherever one of them is shown."""

    notices: tuple[str, ...] = ()  # whole sentences
    is_partial: bool = False  # it covers only part of the split, so do not rank it with others
    is_outdated: bool = False  # it is of evidence that has changed since

    def __repr__(self) -> str:
        return "  # ".join([super().__repr__(), *self.notices])


def measure(
    run: StoredRun,
    dataset: Dataset | None,
    split: str,
    rule: Rule | None = None,
    needed: Collection[str] = ERASER_METRICS.keys(),
) -> Measurement:
    """Return a run's metrics under a rule, or its own, recomputed if the evidence was corrected.

    A rule is applied to the scores, where they and the dataset are here.
    Without the dataset, or for a run that keeps no scores, they are the ones that were stored.
    A run that was stored without one of ERASER's metrics is measured again if that is `needed`.
    """
    has_scores = dataset is not None and run.has_predictions(split)
    if rule is None or (rule == run.record.rule and not has_scores):
        found = run.stored_metrics(split)
        lacking = any(name in ERASER_METRICS and name not in found for name in needed)
        if _must_judge(run, dataset, split) or (lacking and can_judge(run, dataset, split)):
            found = _summary(run, dataset, split, run.record.rule)
    else:
        found = _under_rule(run, dataset, split, rule)
    result = Measurement(found)
    result.is_outdated = is_outdated(run, dataset, split)
    covered = coverage(run, dataset, split)
    missing = _missing_documents(covered, run.record) if covered else []
    result.is_partial = bool(missing)
    if covered and covered.without_class:
        missing.append(f"It gives no class for {documents(covered.without_class)}: counted wrong.")
    result.notices = (*missing, *_evidence_notices(run, dataset, split), *run.record.notices)
    return result


def _under_rule(run: StoredRun, dataset: Dataset | None, split: str, rule: Rule) -> Metrics:
    low, high = run.record.score_range
    if rule.kind == "threshold" and rule != run.record.rule and not low <= rule.value <= high:
        raise RationaleError(
            f"The threshold cannot be {rule.value:g}. Give one from {low:g} to {high:g}, the "
            "range of this run's scores."
        )
    if dataset is not None and run.has_predictions(split):
        return _summary(run, dataset, split, rule)
    stored, counted = run.stored_metrics(split), run.curves(split)
    if counted is None:
        return stored
    if (counts := counted.at(rule)) is None:
        raise RationaleError(
            f"Without its scores and its dataset, {run.record.id} can be evaluated in hundredths "
            f"only. Round the value, or run: rationale data get {run.record.dataset}"
        )
    return stored | dict.fromkeys(_NEED_SCORES & stored.keys()) | counts.token_metrics()


def outcomes(
    run: StoredRun, dataset: Dataset | None, split: str, rule: Rule | None = None
) -> Sequence[Outcome]:
    """Return the outcome on each document, from which `measure` follows, if the run keeps them."""
    if rule not in (None, run.record.rule) or _must_judge(run, dataset, split):
        return _judged(run, dataset, split, rule or run.record.rule)
    return run.outcomes(split) if run.has_outcomes(split) else ()


def curves(
    run: StoredRun, dataset: Dataset | None, split: str, span: Range | None = None
) -> Curves | None:
    """Return the counts at every threshold and k, with thresholds over `span` if it can."""
    stored = run.curves(split)
    span = span or (stored.span if stored else UNIT)
    other_span = stored is not None and stored.span != span and can_judge(run, dataset, split)
    must = other_span or _must_judge(run, dataset, split)
    return _curves(run, dataset, split, span) if must else stored


def coverage(run: StoredRun, dataset: Dataset | None, split: str) -> Coverage | None:
    """Return how much of the split the run scored, or None if that was not recorded."""
    judged = _must_judge(run, dataset, split)
    found = Coverage.of(outcomes(run, dataset, split)) if judged else run.coverage(split)
    if found and dataset is not None and _has_words(run, dataset, split):
        return replace(found, in_split=len(dataset.split(split)))
    return found


def _missing_documents(covered: Coverage, record: RunRecord) -> list[str]:
    notices = []
    if covered.in_split is None and covered.documents == record.options.get("scored_size"):
        notices.append(f"It scored only the first {documents(covered.documents)}.")
    elif covered.documents < (covered.in_split or 0):
        notices.append(f"It scored only {covered.documents:,} of {covered.in_split:,} documents.")
    if covered.without_scores:
        lacking = documents(covered.without_scores)
        notices.append(f"It has no word scores for {lacking}, which the word metrics leave out.")
    return notices


def _evidence_notices(run: StoredRun, dataset: Dataset | None, split: str) -> list[str]:
    if dataset is None:
        return []
    if is_outdated(run, dataset, split):
        return [outdated_notice(run, dataset, split)]
    changes = evidence_changes(dataset, split)
    if changes:
        return [f"Measured with {changes}."]
    changed = run.is_stale(dataset, split)
    return ["Measured again, since the evidence has changed."] if changed else []


def outdated_notice(run: StoredRun, dataset: Dataset, split: str) -> str:
    if not _has_words(run, dataset, split):
        return "It scored an earlier version of this dataset, with other words."
    changes = evidence_changes(dataset, split)
    since = f", without {changes}" if changes else ""
    return f"Measured on the earlier evidence{since}, since not all of its scores are kept."


def evidence_changes(dataset: Dataset, split: str) -> str:
    """Say how the user has changed a split's evidence, or return "" if it is as it came."""
    corrected = len(dataset.splits[split].corrected) if split in dataset.splits else 0
    changes = [f"corrections to {documents(corrected)}"] if corrected else []
    if dataset.reference != UNION:
        changes.append(f"{dataset.reference.strip('()')} as the reference")
    return " and ".join(changes)


def documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"


def can_judge(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    """Return whether the run's scores and the words that they belong to are both here."""
    return dataset is not None and _has_words(run, dataset, split) and run.has_predictions(split)


def is_outdated(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    """Return whether the dataset has changed, and the run cannot be measured again."""
    changed = dataset is not None and run.is_stale(dataset, split)
    return changed and not can_judge(run, dataset, split)


def _has_words(run: StoredRun, dataset: Dataset, split: str) -> bool:
    ours, theirs = run.record.fingerprints.get(split), dataset.fingerprints.get(split)
    return ours is not None and theirs is not None and ours.words == theirs.words


def _must_judge(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    if dataset is None or not can_judge(run, dataset, split):
        return False
    stored = run.curves(split)
    # A test holds the shipped runs' metrics to today's arithmetic.
    old_arithmetic = stored is not None and stored.revision < REVISION and not run.shipped
    return old_arithmetic or run.is_stale(dataset, split)


@lru_cache(maxsize=128)
def _judged(run: StoredRun, dataset: Dataset, split: str, rule: Rule) -> list[Outcome]:
    return judge_all(*run.aligned(dataset, split), rule)


@lru_cache(maxsize=2048)
def _summary(run: StoredRun, dataset: Dataset, split: str, rule: Rule) -> Metrics:
    return summarise(_judged(run, dataset, split, rule))


@lru_cache(maxsize=128)
def _curves(run: StoredRun, dataset: Dataset, split: str, span: Range) -> Curves | None:
    return Curves.of(*run.aligned(dataset, split), span)
