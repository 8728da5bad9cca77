"""What differs between two runs, and whether two seeds of one system differ as much."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import permutations
from typing import Any

import numpy as np

from rationale.analysis import passages
from rationale.analysis.analysed import Analysed
from rationale.analysis.passages import Passage
from rationale.data.document import Marks
from rationale.evaluation.metrics import Outcome, answered
from rationale.evaluation.words import Words
from rationale.systems.wording import CHANGE_NO_RESULT
from rationale.workspace import current_metrics
from rationale.workspace.run import Run

Differences = dict[str, tuple[Any, Any]]  # by name, the values before and after

TITLES = {
    "verdicts-mended": "Verdicts that became right",
    "verdicts-broken": "Verdicts that became wrong",
    "verdicts-changed": "Other verdicts that flipped",
    "spans-mended": "Spans of evidence newly found",
    "spans-broken": "Spans of evidence no longer found",
    "false-spans-mended": "False spans no longer marked",
    "false-spans-broken": "False spans newly marked",
}
_OF_DATA = {"training_documents", "training_evidence", "annotated_documents"}


@dataclass(frozen=True, kw_only=True)
class Count:
    name: str
    title: str
    count: int
    among_seeds: tuple[int, int] | None  # the least and the most between two seeds of one system
    examples: list[Passage]
    words: Words = field(repr=False, compare=False)  # of all documents, annotated or not
    mask: Marks = field(repr=False, compare=False)  # those that changed


@dataclass(frozen=True, kw_only=True)
class Changes:
    settings: Differences
    data: Differences  # the training texts and the evidence are given by their fingerprints
    counts: list[Count]

    def plain(self) -> dict[str, Any]:
        counts = [
            {name: getattr(each, name) for name in ("name", "title", "count", "among_seeds")}
            | {"examples": list(map(asdict, each.examples))}
            for each in self.counts
        ]
        return {"settings": self.settings, "data": self.data, "counts": counts}


def between(scored: Analysed, before: Run, after: Run, systems: Sequence[Sequence[Run]]) -> Changes:
    """Compare two of the analysed runs. `systems` holds the seeds of both, for their spread."""
    scored = replace(scored, only_annotated=False)
    seeds = [[run for run in each if _covers(scored, run)] for each in systems]
    pairs = [pair for each in seeds for pair in permutations(each, 2)]
    others = [_changed(scored, *pair) for pair in pairs if set(pair) != {before, after}]
    counts = []
    for name, mask in _changed(scored, before, after).items():
        usual = [int(scored.words.firsts(each[name]).sum()) for each in others if name in each]
        counts.append(
            Count(
                name=name,
                title=TITLES[name],
                count=int(scored.words.firsts(mask).sum()),
                among_seeds=(min(usual), max(usual)) if usual else None,
                examples=passages.examples(scored.words, mask),
                words=scored.words,
                mask=mask,
            )
        )
    return Changes(
        settings=_differing(_settings(before), _settings(after)),
        data=_differing(_data(before, scored.split), _data(after, scored.split)),
        counts=counts,
    )


def _covers(scored: Analysed, run: Run) -> bool:
    """Return whether a seed has a verdict or scores for each of the analysed documents."""
    if scored.split not in run.record.fingerprints or not run.fits(scored.dataset, scored.split):
        return False
    return scored.documents.keys() <= answered(_outcomes(scored, run))


def _outcomes(scored: Analysed, run: Run) -> Sequence[Outcome]:
    """Return the outcomes, which a seed keeps even where it does not keep its scores."""
    return current_metrics.outcomes(run, scored.dataset, scored.split, run.record.rule)


def _changed(scored: Analysed, before: Run, after: Run) -> dict[str, Marks]:
    """Return the words of the documents and of the spans that changed, by the names of TITLES."""
    words, pair = scored.words, (before, after)
    labels = np.array([each.label for each in words.documents], float)
    verdicts = ({each.id: each.predicted for each in _outcomes(scored, run)} for run in pair)
    old, new = (np.array([own[each.id] for each in words.documents], float) for own in verdicts)
    both = ~np.isnan(old + new)
    flipped = both & (old != new)
    by_document = {
        "verdicts-mended": flipped & (new == labels),
        "verdicts-broken": flipped & (old == labels),
        "verdicts-changed": flipped & (old != labels) & (new != labels),
    }
    found = {name: each[words.document] for name, each in by_document.items() if both.any()}
    if not (words.evidence.any() and all(run.has_predictions(scored.split) for run in pair)):
        return found
    if len(replace(scored, runs=pair).scoring()) < len(pair):
        return found
    first, second = (scored.marked(run).marks & words.annotated for run in pair)
    was_found, is_found = (words.touched(words.evidence, marks) for marks in (first, second))
    return found | {
        "spans-mended": is_found & ~was_found,
        "spans-broken": was_found & ~is_found,
        "false-spans-mended": first & ~words.touched(first, words.evidence | second),
        "false-spans-broken": second & ~words.touched(second, words.evidence | first),
    }


def _settings(run: Run) -> dict[str, Any]:
    record = run.record
    found = record.model.model_dump(mode="json", exclude={"options", "plugin", *_OF_DATA})
    found |= {"variant": record.variant, "cut_off": str(record.rule)}
    if record.explains:
        found["explains"] = record.explains.run
    options = record.model.options | record.options
    return found | {name: value for name, value in options.items() if name not in CHANGE_NO_RESULT}


def _data(run: Run, split: str) -> dict[str, Any]:
    record = run.record
    return record.model.model_dump(include=_OF_DATA) | {
        "trained_on": record.trained_on or record.dataset,
        f"{split}_evidence": record.fingerprints[split].evidence,
        f"{split}_documents": len(run.predictions(split)),
    }


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> Differences:
    pairs = {name: (before.get(name), after.get(name)) for name in {**before, **after}}
    return {name: (old, new) for name, (old, new) in pairs.items() if old != new}
