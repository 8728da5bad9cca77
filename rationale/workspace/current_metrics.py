"""The one route to a run's metrics: on today's evidence, and held out from its threshold."""

from collections.abc import Collection, Container, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Protocol

import numpy as np

from rationale.data.dataset import Dataset
from rationale.data.document import UNION, Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.curves import REVISION, UNIT, Curves, Range, grid
from rationale.evaluation.glossary import ERASER_METRICS, METRICS, QUERY_METRICS
from rationale.evaluation.metrics import Coverage, Metrics, Outcome, judge, judge_all, summarise
from rationale.evaluation.rules import GRID, Rule
from rationale.wording import plural
from rationale.workspace.run_record import RunRecord

_FOLLOW_THE_RULE = {name for name, metric in METRICS.items() if metric.follows_rule}
# The stored counts of words give the others.
_NEED_SCORES = _FOLLOW_THE_RULE & (ERASER_METRICS | QUERY_METRICS).keys()
_documents = partial(plural, noun="document")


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
    def fits(self, dataset: Dataset, split: str) -> bool: ...
    def is_stale(self, dataset: Dataset, split: str) -> bool: ...
    def check(self, dataset: Dataset, split: str) -> None: ...
    def predictions(self, split: str) -> Container[str]: ...
    def prediction(self, split: str, document: Document) -> Prediction: ...
    def aligned(self, dataset: Dataset, split: str) -> tuple[list[Document], list[Prediction]]: ...


class Measurement(Metrics):
    """Metrics by name, with the notices that belong wherever one of them is shown."""

    notices: tuple[str, ...] = ()  # whole sentences

    def __repr__(self) -> str:
        return "  # ".join([super().__repr__(), *self.notices])


def measure(
    run: StoredRun,
    dataset: Dataset | None,
    split: str,
    rule: Rule | None = None,
    needed: Collection[str] = ERASER_METRICS.keys(),
) -> Measurement:
    """Return a run's metrics under a rule, or its own, on the dataset's evidence as it is now.

    A rule is applied to the scores, where they and the dataset are here. Otherwise the stored
    metrics are given, but none if the evidence has changed since.
    A run that was stored without one of ERASER's metrics is measured again if that is `needed`.
    """
    found = run.stored_metrics(split)
    has_scores = dataset is not None and run.has_predictions(split)
    if rule is not None and (has_scores or rule != run.record.rule):
        found = _under_rule(run, dataset, split, rule)
    elif rule is None and _can_hold_out(run, dataset, split):
        found = _summary(run, dataset, split, None)
    else:
        lacking = any(name in ERASER_METRICS and name not in found for name in needed)
        if _must_judge(run, dataset, split) or (lacking and can_judge(run, dataset, split)):
            found = _summary(run, dataset, split, run.record.rule)
        if rule is None and is_tuned_on(run.record, split):
            found = found | dict.fromkeys(_FOLLOW_THE_RULE & found.keys())
    result = Measurement(dict.fromkeys(found) if is_outdated(run, dataset, split) else found)
    result.notices = notices(run, dataset, split, rule)
    return result


def check_rule(run: StoredRun, rule: Rule) -> None:
    """Refuse a threshold outside the range of the run's scores."""
    low, high = run.record.score_range
    if rule.kind == "threshold" and rule != run.record.rule and not low <= rule.value <= high:
        raise RationaleError(
            f"The threshold cannot be {rule.value:g}. Give one from {low:g} to {high:g}, the "
            "range of this run's scores."
        )


def _under_rule(run: StoredRun, dataset: Dataset | None, split: str, rule: Rule) -> Metrics:
    check_rule(run, rule)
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
    if rule is None and _can_hold_out(run, dataset, split):
        return _judged(run, dataset, split, None)
    if rule not in (None, run.record.rule) or _must_judge(run, dataset, split):
        return _judged(run, dataset, split, rule or run.record.rule)
    if is_outdated(run, dataset, split) or not run.has_outcomes(split):
        return ()
    if rule is None and is_tuned_on(run.record, split):
        return [_without_marks(each) for each in run.outcomes(split)]
    return run.outcomes(split)


def _without_marks(outcome: Outcome) -> Outcome:
    query = outcome.query and _without_marks(outcome.query)
    return replace(outcome, marked=None, hits=None, marked_spans=None, span_hits=None, query=query)


def curves(
    run: StoredRun, dataset: Dataset | None, split: str, span: Range | None = None
) -> Curves | None:
    """Return the counts at every threshold and k, with thresholds over `span` if it can."""
    stored = run.curves(split)
    span = span or (stored.span if stored else UNIT)
    other_span = stored is not None and stored.span != span and can_judge(run, dataset, split)
    must = other_span or _must_judge(run, dataset, split)
    return _curves(run, dataset, split, span) if must else stored


@lru_cache(maxsize=2048)
def coverage(run: StoredRun, dataset: Dataset | None, split: str) -> Coverage | None:
    """Return how much of the split the run scored, or None if that was not recorded."""
    found, is_whole = run.coverage(split), run.shipped and not run.record.scored_first
    if found is None and not is_whole and run.has_outcomes(split):
        found = Coverage.of(run.outcomes(split))
    # Stored coverage may lack the count of queries without scores.
    has_changed = dataset is not None and run.is_stale(dataset, split)
    recount = run.record.task.has_query or (has_changed and can_judge(run, dataset, split))
    if recount and (judged := outcomes(run, dataset, split, run.record.rule)):
        found = Coverage.of(judged, found.in_split if found else None)
    if found and dataset is not None and run.fits(dataset, split):
        return replace(found, in_split=len(dataset.split(split)))
    return found


def notices(
    run: StoredRun, dataset: Dataset | None, split: str, rule: Rule | None = None
) -> tuple[str, ...]:
    """Return what belongs beside the metrics that `measure` gives for the same arguments."""
    if dataset is not None and is_outdated(run, dataset, split):
        if not run.fits(dataset, split):
            return ("Not measured, since it scored other words than this dataset has.",)
        return ("Not measured, since the evidence has changed and its scores are not kept.",)
    found = gaps(run, dataset, split)
    if (covered := coverage(run, dataset, split)) and covered.without_class:
        found.append(f"It gives no class for {_documents(covered.without_class)}: counted wrong.")
    if dataset is not None and (changes := evidence_changes(dataset, split)):
        found.append(f"Measured with {changes}.")
    elif dataset is not None and run.is_stale(dataset, split):
        found.append("Measured again, since the evidence has changed.")
    return (*found, *_threshold_notices(run, dataset, split, rule), *run.record.notices)


def gaps(run: StoredRun, dataset: Dataset | None, split: str) -> list[str]:
    """Say what the run left out of the split. With any gap it is partial, and stands apart."""
    if (covered := coverage(run, dataset, split)) is None:
        return []
    found = []
    if covered.in_split is None and covered.documents == run.record.scored_first:
        found.append(f"It scored only the first {_documents(covered.documents)}.")
    elif covered.documents < (covered.in_split or 0):
        found.append(f"It scored only {covered.documents:,} of {covered.in_split:,} documents.")
    if covered.without_scores:
        found.append(f"It has no word scores for {_documents(covered.without_scores)}.")
    if covered.without_query_scores:
        found.append(f"It has no query scores for {_documents(covered.without_query_scores)}.")
    return found


def _threshold_notices(
    run: StoredRun, dataset: Dataset | None, split: str, rule: Rule | None
) -> list[str]:
    """Say how the marks are counted on the split that chose the run's threshold."""
    if rule not in (None, run.record.rule) or not is_tuned_on(run.record, split):
        return []
    if rule is not None:
        return [f"Its threshold was chosen on {split}. Judge its marks on test."]
    if _can_hold_out(run, dataset, split):
        return [f"The metrics of {split} mark each document by a threshold chosen on the others."]
    return [
        f"Metrics of marked words are left out on {split}, which chose its threshold. Holding "
        "documents out needs its scores, the dataset and two documents with evidence."
    ]


def is_tuned_on(record: RunRecord, split: str) -> bool:
    """Return whether this split's evidence chose the run's threshold."""
    is_own_dev = split == "dev" and record.trained_on in (None, record.dataset)
    return record.rule_tuned_on_dev and is_own_dev


def _can_hold_out(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    if not (is_tuned_on(run.record, split) and can_judge(run, dataset, split)):
        return False
    return sum(bool(each.evidence) for each in outcomes(run, dataset, split, run.record.rule)) > 1


def evidence_changes(dataset: Dataset, split: str) -> str:
    """Say how the user has changed a split's evidence, or return "" if it is as it came."""
    corrected = len(dataset.splits[split].corrected) if split in dataset.splits else 0
    changes = [f"corrections to {_documents(corrected)}"] if corrected else []
    if dataset.reference != UNION:
        changes.append(f"{dataset.annotator_name(dataset.reference.strip('()'))} as the reference")
    return " and ".join(changes)


def can_judge(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    """Return whether the run's scores and the words that they belong to are both here."""
    return dataset is not None and run.fits(dataset, split) and run.has_predictions(split)


def is_outdated(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    """Return whether the dataset has changed, and the run cannot be measured again."""
    changed = dataset is not None and run.is_stale(dataset, split)
    return changed and not can_judge(run, dataset, split)


def _must_judge(run: StoredRun, dataset: Dataset | None, split: str) -> bool:
    if dataset is None or not can_judge(run, dataset, split):
        return False
    stored = run.curves(split)
    # A test holds the shipped runs' metrics to today's arithmetic.
    old_arithmetic = stored is not None and stored.revision < REVISION and not run.shipped
    return old_arithmetic or run.is_stale(dataset, split)


@lru_cache(maxsize=128)
def _judged(run: StoredRun, dataset: Dataset, split: str, rule: Rule | None) -> list[Outcome]:
    """Judge the run's scores. With no rule, each document's threshold comes from the others.

    After a correction, only the edited documents are judged again.
    """
    if rule is not None and (unedited := dataset.unedited) is not None:
        is_complete = ERASER_METRICS.keys() <= run.stored_metrics(split).keys()
        is_stored = is_complete and run.has_outcomes(split) and not run.record.task.has_query
        before = (outcomes if is_stored else _judged)(run, unedited, split, rule)
        again = {each.id: each for each in judge_all(*_edited(run, dataset, split), rule)}
        return [again.get(each.id, each) for each in before]
    scored, predictions = run.aligned(dataset, split)
    if rule is not None:
        return judge_all(scored, predictions, rule)
    return list(map(judge, scored, predictions, held_out_rules(run, dataset, split).values()))


@lru_cache(maxsize=128)
def held_out_rules(run: StoredRun, dataset: Dataset, split: str) -> dict[str, Rule]:
    """Return by document id the threshold with the best token F1 on all the other documents.

    There are none unless this split chose the run's threshold, and documents can be held out.
    """
    if not _can_hold_out(run, dataset, split):
        return {}
    (scored, predictions), span = run.aligned(dataset, split), run.record.score_range
    hits, marked_and_evidence = np.zeros((2, len(scored), len(GRID)))  # (documents, thresholds)
    for row, (document, prediction) in enumerate(zip(scored, predictions, strict=True)):
        if own := Curves.of([document], [prediction], span):
            hits[row] = own.hits["threshold"]
            marked_and_evidence[row] = np.add(own.marked["threshold"], own.evidence)
    of_others = np.maximum(marked_and_evidence.sum(axis=0) - marked_and_evidence, 1)
    f1 = 2 * (hits.sum(axis=0) - hits) / of_others
    best = grid("threshold", span)[f1.argmax(axis=1)].tolist()
    return {each.id: Rule("threshold", value) for each, value in zip(scored, best, strict=True)}


@lru_cache(maxsize=2048)
def _summary(run: StoredRun, dataset: Dataset, split: str, rule: Rule | None) -> Metrics:
    return summarise(_judged(run, dataset, split, rule))


@lru_cache(maxsize=128)
def _curves(run: StoredRun, dataset: Dataset, split: str, span: Range) -> Curves | None:
    unedited = dataset.unedited
    if unedited is None or (before := curves(run, unedited, split, span)) is None:
        return Curves.of(*run.aligned(dataset, split), span)
    documents, predictions = _edited(run, dataset, split)
    originals = [unedited.split(split).find(each.id) for each in documents]
    found = before.plus(Curves.of(originals, predictions, span), -1)
    found = found.plus(Curves.of(documents, predictions, span))
    return found if found.words else None


def _edited(
    run: StoredRun, dataset: Dataset, split: str
) -> tuple[list[Document], list[Prediction]]:
    """Return those of the run's documents that the user has edited, with its predictions."""
    run.check(dataset, split)
    scored = run.predictions(split)
    documents = [each for each in dataset.split(split).edited.values() if each.id in scored]
    return documents, [run.prediction(split, each) for each in documents]
