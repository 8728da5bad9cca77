"""The few things that a supervisor should hear first, each tested, the largest effect first.

Where only one run scores words, or gives classes, findings say how it differs from people. Among
several systems, a finding must also set its system apart from another, for each of their seeds.
So runs that do not differ have none, and nor have the seeds of one system.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from rationale.analysis import passages, topics
from rationale.analysis.analysed import Analysed
from rationale.analysis.passages import Passage
from rationale.analysis.shortcuts import Shortcut
from rationale.analysis.topics import Share, Topic
from rationale.data import rewriting
from rationale.evaluation.glossary import METRICS, Floats
from rationale.evaluation.rules import Rule
from rationale.evaluation.significance import holm, interval_of_terms
from rationale.evaluation.words import Words
from rationale.workspace.run import Run

MOST = 7
LEVEL = 0.01  # for all the tests together: stricter than a table's, since nobody chose them
_LEAST_EFFECT = 0.1  # Cohen's h: 50% against 45%, or 6% against 4%
_MOST_OF_ONE = 3  # findings on one of many systems, so that the worst does not take them all
_FEW = 0.1  # a smaller share is written with a decimal
_MOST_ENUMERATED = 16  # documents
_NOTHING = 1e-12  # a rounding error

Systems = Sequence[Sequence[Run]]  # the seeds of each


@dataclass(frozen=True, kw_only=True)
class Finding:
    topic: str
    run: str | None  # its id
    sentence: str
    count: int
    total: int
    unit: str
    interval: tuple[float, float]  # at 95%, of the sentence's first number
    examples: list[Passage]
    split: str  # of the examples
    rule: Rule | None = None  # that marked the examples, if not the analysis' own
    phrase: str = ""  # of a shortcut
    is_length: bool = False  # `count` words form `total` spans; otherwise it is their share

    @property
    def support(self) -> str:
        low, high = (f"{end:.2f}" if self.is_length else percent(end) for end in self.interval)
        among = "words in" if self.is_length else "of"
        return f"{self.count:,} {among} {self.total:,} {self.unit}; 95% interval {low} to {high}"

    def __str__(self) -> str:
        return f"{self.sentence} ({self.support})"


class _Measured:
    """One run's value on a topic, and each document's part in its distance from the norm."""

    def __init__(self, words: Words, run: Run, topic: Topic) -> None:
        self.words, self.run, self.topic = words, run, topic
        self.terms = _by_document(words, topic.share)  # (documents, part and whole)
        nothing = self.terms * [0, 1]
        norm = _by_document(words, topic.expected) if topic.expected else nothing
        (part, whole), (usual_part, usual_whole) = self.terms.sum(axis=0), norm.sum(axis=0)
        self.exists = bool(whole and usual_whole)
        if self.exists:
            self.value, self.expected = part / whole, usual_part / usual_whole
            residuals = np.array([1, -(part + usual_part) / (whole + usual_whole)])
            self.parts = self.terms @ residuals / whole - norm @ residuals / usual_whole
            self.effect = _arcsine(self.value) - _arcsine(self.expected)
            self.side = 1 if self.effect > 0 or topic.only_excess else -1
            self.distance = self.side * self.effect


@dataclass(frozen=True)
class _Candidate:
    own: _Measured
    rival: _Measured | None
    effect: float
    p: float


def find(scored: Analysed, systems: Systems, titles: Mapping[str, str]) -> list[Finding]:
    """Return at most one finding of each family of topics, with Holm's correction over all."""
    by_claim: dict[str, dict[Run, _Measured]] = defaultdict(dict)
    for run in scored.runs:
        for words, topic in topics.of_run(scored, run):
            if (measured := _Measured(words, run, topic)).exists:
                by_claim[topic.claim][run] = measured
    tried = [each for own in by_claim.values() for each in _candidates(own, systems)]
    corrected = holm([each.p for each in tried])
    sure = [
        each
        for each, p in zip(tried, corrected, strict=True)
        if p < LEVEL and each.effect >= _LEAST_EFFECT
    ]
    chosen: dict[str, _Measured] = {}
    for each in sorted(sure, key=lambda each: -each.effect):
        told = sum(other.run == each.own.run for other in chosen.values())
        if told < _MOST_OF_ONE or len(systems) <= 2:
            chosen.setdefault(each.own.topic.family, each.own)
    found = []
    for own in list(chosen.values())[:MOST]:
        rivals = (each.rival for each in sure if each.own is own and each.rival)
        best = min(rivals, key=lambda each: abs(each.effect), default=None)
        found.append(_finding(scored, own, best, titles))
    return found


def _candidates(measured: Mapping[Run, _Measured], systems: Systems) -> Iterator[_Candidate]:
    """Yield a claim for each pair of systems, about the one that lies further from the norm.

    It takes the least effect and the largest p of its parts, since all of them must hold.
    """
    having = [[measured[run] for run in seeds] for seeds in systems if set(seeds) <= set(measured)]
    if len(having) == len(measured) == 1:
        yield from (_Candidate(m, None, m.distance, _p(m.parts)) for m in measured.values())
    for pair in combinations(having, 2):
        theirs, ours = sorted(pair, key=lambda seeds: seeds[0].distance)
        side, pairs = ours[0].side, list(product(ours, theirs))
        effects = [min(side * a.effect, side * (a.effect - b.effect)) for a, b in pairs]
        p = max(max(_p(a.parts), _p(a.parts - b.parts)) for a, b in pairs)
        yield _Candidate(ours[0], theirs[0], min(effects), p)


def _by_document(words: Words, share: Share) -> Floats:
    masks = (share.part, share.whole)
    return np.column_stack([np.add.reduceat(each, words.starts, dtype=float) for each in masks])


def _arcsine(share: float) -> float:
    return 2 * math.asin(math.sqrt(share))


def _p(differences: Floats) -> float:
    """Return how often the sum is as far from 0, if each document's sign is a toss of a coin.

    For a few documents every way is counted. For more, the normal limit needs no resampling.
    """
    differences, observed = differences[np.abs(differences) > _NOTHING], abs(differences.sum())
    if len(differences) > _MOST_ENUMERATED:
        return math.erfc(observed / math.sqrt(2 * differences @ differences))
    sums = np.zeros(1)
    for each in differences:
        sums = np.concatenate([sums + each, sums - each])
    return float(np.mean(np.abs(sums) >= observed - _NOTHING))


def percent(share: float) -> str:
    """Write a share in whole percent, or with a decimal near either end of the scale."""
    return f"{share:.1%}" if 0 < share < _FEW or 1 - _FEW / 10 < share < 1 else f"{share:.0%}"


def _interval(terms: Floats) -> tuple[float, float]:
    """Return the 95% interval of a share, from each document's part and whole."""
    return interval_of_terms(terms[:, None, None], METRICS["token_precision"]) or (0.0, 1.0)


def _finding(
    scored: Analysed, own: _Measured, rival: _Measured | None, titles: Mapping[str, str]
) -> Finding:
    topic = own.topic

    def said(share: float) -> str:
        return f"{1 / share:.1f}" if topic.is_length else percent(share)

    sentence = topic.claim.format(run=titles[own.run.id], value=said(own.value))
    if topic.norm:
        sentence += ", " + topic.norm.format(value=said(own.expected))
    if rival:
        sentence += f"; for {titles[rival.run.id]} it is {said(rival.value)}"
        if said(rival.expected) != said(own.expected):
            sentence += f" against {said(rival.expected)}"
    (count, total), (low, high) = own.terms.sum(axis=0), _interval(own.terms)
    if topic.is_length:
        (count, total), (low, high) = (total, count), (1 / high, 1 / max(low, 1 / total))
    return Finding(
        topic=topic.family,
        run=own.run.id,
        sentence=f"{sentence}.",
        count=int(count),
        total=int(total),
        unit=topic.unit,
        interval=(low, high),
        examples=passages.examples(own.words, topic.shown),
        split=scored.split,
        rule=topic.rule,
        is_length=topic.is_length,
    )


def of_shortcut(scored: Analysed, shortcut: Shortcut, titles: Mapping[str, str]) -> Finding:
    """Tell of a shortcut in the training split, the run that marks it most and any blind to it."""
    scored, phrase = replace(scored.without_budget(), only_annotated=False), shortcut.phrase
    covered = np.concatenate([rewriting.covered(each, [phrase]) for each in scored.words.documents])
    marks = {run.id: scored.marked(run).marks for run in scored.scoring()}
    shares = {id: covered[own].mean() for id, own in marks.items() if covered[own].any()}
    sentence, id = shortcut.sentence(scored.dataset.classes), None
    if shares:
        id = max(shares, key=shares.__getitem__)
        sentence += f" {titles[id]} puts {percent(shares[id])} of its marks on it."
    for run in scored.scoring() if covered.any() else ():
        if scored.marked(run).unread[covered].all():
            sentence += f" {titles[run.id]} never reads it."
    holds = np.arange(shortcut.class_size) < shortcut.documents
    places = [
        passages.within(segment, place.start, place.stop)
        for document in map(scored.dataset.split("train").find, shortcut.examples)
        for segment in document.segments
        for place in rewriting.find(segment, phrase)[:1]
    ]
    return Finding(
        topic="shortcut",
        run=id,
        sentence=sentence,
        count=shortcut.documents,
        total=shortcut.class_size,
        unit="documents",
        interval=_interval(np.column_stack([holds, np.ones(len(holds))])),
        examples=places[: passages.EXAMPLES],
        split="train",
        phrase=phrase,
    )
