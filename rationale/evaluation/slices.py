"""Cut a split's words into slices, and measure a run on each, with an interval."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from rationale.data.document import EMPTY_SPAN, Marks
from rationale.evaluation.glossary import Metric
from rationale.evaluation.significance import interval_of_terms
from rationale.evaluation.words import KINDS, Integers, Marked, Words

Slices = dict[str, Marks]

_WINDOW = 512
_MAX_SLICES = 20
_MAX_DISTINCT_NUMBERS = 8


def slicings(
    words: Words, classes: tuple[str, ...], subwords: Sequence[int] | None
) -> dict[str, Callable[[], Slices]]:
    """Return the ways to cut this split. `subwords` holds each document's length for an encoder."""
    labels = [None if each.label is None else classes[each.label] for each in words.documents]
    ways: dict[str, Callable[[], Slices]] = {
        "Kind of word": lambda: _by_code(words.kind, KINDS),
        "Document length": partial(_by_length, words, subwords),
        "Position in the document": partial(_by_position, words),
        "Position in the sentence": partial(_by_sentence_position, words),
        "Evidence density": partial(_by_density, words),
        "Label": partial(_by_document, words, labels),
    }
    for key in sorted({key for each in words.documents for key in each.metadata}):
        ways[f"Metadata: {key}"] = partial(_by_metadata, words, key)
    return ways


def _by_code(codes: Integers, names: Sequence[str]) -> Slices:
    masks = {name: codes == code for code, name in enumerate(names)}
    return {name: mask for name, mask in masks.items() if mask.any()}


def _by_document(words: Words, values: Sequence[str | None]) -> Slices:
    """Slice by a value of each document, with the rarest of very many values put together."""
    shown = [value or "not given" for value in values]
    names = sorted(name for name, _ in Counter(sorted(shown)).most_common(_MAX_SLICES))
    codes = np.array([names.index(each) if each in names else len(names) for each in shown])
    return _by_code(codes[words.document], [*names, "all other values"])


def _by_length(words: Words, subwords: Sequence[int] | None) -> Slices:
    unit, lengths = ("words", words.lengths) if subwords is None else ("subwords", subwords)
    beyond = (np.array(lengths) > _WINDOW).astype(np.intp)
    return _by_code(beyond[words.document], [f"{s} {_WINDOW} {unit}" for s in ("within", "beyond")])


def _by_position(words: Words) -> Slices:
    fifths = 5 * words.position // words.lengths[words.document]
    return _by_code(fifths, [f"{20 * fifth}–{20 * fifth + 20}%" for fifth in range(5)])


def _by_sentence_position(words: Words) -> Slices:
    firsts = np.concatenate(
        [
            each.sentence_starts + start
            for each, start in zip(words.documents, words.starts, strict=True)
        ]
    )
    sizes = np.diff(firsts, append=len(words.document))
    position = np.arange(len(words.document)) - np.repeat(firsts, sizes)
    size = np.repeat(sizes, sizes)
    codes = np.select([position == 0, position == size - 1], [0, 4], 1 + 3 * position // size)
    return _by_code(codes, ["first word", "early", "middle", "late", "last word"])


def _by_density(words: Words) -> Slices:
    density = np.bincount(words.document, words.evidence) / words.lengths
    codes = np.digitize(density, [0, 0.05, 0.1, 0.2], right=True)
    names = ["no evidence", "up to 5%", "5–10%", "10–20%", "over 20%"]
    return _by_code(codes[words.document], names)


def _by_metadata(words: Words, key: str) -> Slices:
    values = [each.metadata.get(key) for each in words.documents]
    # Python's own numbers, since an id may be an integer too large for NumPy.
    numbers = [value for value in values if isinstance(value, int | float) and value == value]
    if len(numbers) < len(values) or len(set(numbers)) <= _MAX_DISTINCT_NUMBERS:
        return _by_document(words, [None if value is None else str(value) for value in values])
    ordered = sorted(numbers)
    quartiles = [ordered[(len(ordered) - 1) * quarter // 4] for quarter in (1, 2, 3)]
    quarters = np.array([bisect_left(quartiles, number) for number in numbers])
    slices = {}
    for quarter in np.unique(quarters):
        members = [numbers[index] for index in np.flatnonzero(quarters == quarter)]
        ends = (
            f"{n:.10g}" if isinstance(n, float) else str(n) for n in (min(members), max(members))
        )
        slices["–".join(ends)] = (quarters == quarter)[words.document]
    return slices


def by_error_type(words: Words) -> Slices:
    """Return the evidence words of each annotated type, the commonest first."""
    masks: Slices = defaultdict(lambda: np.zeros(len(words.document), bool))
    for document, start in zip(words.documents, words.starts, strict=True):
        for span in document.reference_spans:
            if span.type and span.type != EMPTY_SPAN:
                masks[span.type][start : start + len(document)][document.words_of(span)] = True
    return dict(sorted(masks.items(), key=lambda item: -item[1].sum()))


def size(words: Words, mask: Marks) -> dict[str, int]:
    documents, evidence = np.unique(words.document[mask]), words.evidence & mask
    return {"Documents": len(documents), "Words": int(mask.sum()), "Evidence": int(evidence.sum())}


def measure(
    words: Words, mask: Marks, run: Marked, metric: Metric
) -> tuple[float | None, tuple[float, float] | None]:
    """Return a run's value on a slice, or None for a ratio of nothing, and its 95% interval."""
    present = words.sum_by_document(mask, mask) > 0
    counted = {"evidence": words.evidence, "hits": run.hits(words), "marked": run.marks}
    columns = {key: words.sum_by_document(each, mask)[present] for key, each in counted.items()}
    terms = metric.terms(columns)
    value = metric.value(columns) if terms[..., 1].any() else None
    return value, interval_of_terms(terms[:, None], metric)
