"""Find the phrases that give a class away, and those on which a run spends its marks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rationale.analysis.word_row import EDGE, WordRow
from rationale.data import rewriting
from rationale.data.dataset import Dataset
from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.evaluation.words import FUNCTION_WORDS, Integers

# A shortcut stands in this share of a class, and this many times less often in the others.
_LARGE_SHARE, _TIMES_RARER = 0.15, 6
_TIMES_RARER_IF_PLAIN = 20  # style alone makes "as a" five times rarer in weaker essays
_FEWEST_DOCUMENTS = 8
_SIGNIFICANCE = 0.05  # for all the phrases that were tried, together
_MARKED = 0.2  # a word that people mark this often is evidence
_LONGEST_SEED = 4  # words that are counted together; longer phrases are grown from these
_FORMULA = 3  # so many words in a fixed order are a formula, whichever words they are
_MOST_TOLD = 3
_WORDS_TRIED, _MOST_LISTED, _FEWEST_RELIED_ON = 60, 10, 3  # for each class
_PLAIN_WORDS = {*FUNCTION_WORDS.split(), *".,;:!?()'\"`‘’“”-–—。、，", "--", "...", "''", "``"}


@dataclass(frozen=True, kw_only=True)
class Shortcut:
    phrase: str
    label: int
    documents: int  # of the class's training documents, those that hold it
    class_size: int
    other_share: float  # of the other classes' documents
    possible: bool  # nobody has marked evidence in its documents, so only the user can tell
    examples: tuple[str, ...]  # ids in the training split

    @property
    def share(self) -> float:
        return self.documents / self.class_size

    def sentence(self, classes: Sequence[str]) -> str:
        where = (
            f"it stands in {self.share:.0%} of the training documents labelled "
            f"{classes[self.label]} and in {self.other_share:.0%} of the others"
        )
        if self.possible:
            return f"“{self.phrase}” may be a shortcut: {where}. Is it a real reason for the label?"
        return f"“{self.phrase}” is a shortcut: {where}, and people do not mark it."


@lru_cache(maxsize=16)
def find_shortcuts(dataset: Dataset) -> list[Shortcut]:
    """Return the shortcuts of the training split, the likeliest first.

    Those that evidence confirms come first, then formulas and words in a fixed place, then words
    that no document repeats, as it would a word of its topic.
    """
    train = dataset.splits.get("train")
    row = WordRow([each for each in train.documents if each.label is not None] if train else [])
    labels = np.array([each.label for each in row.documents], np.intp)
    sizes = np.bincount(labels)
    if np.count_nonzero(sizes) < 2 or not (seeds := _seeds(row, labels, sizes)):
        return []
    marks = [each.evidence for each in row.segments]
    evidence = row.joined(marks)
    # People's silence says something only in documents where they marked something else.
    judged = row.joined([None if each is None else np.ones_like(each) for each in marks])
    judged &= np.isin(row.document, row.holders(np.flatnonzero(evidence)))
    taken, found = np.zeros(len(row.codes), bool), []
    for label, starts, length in seeds:
        starts = starts[labels[row.document[starts]] == label]
        told = starts[taken[starts[:, None] + np.arange(length)].any(axis=1)]
        if len(row.holders(told)) > len(row.holders(starts)) / 2:
            continue
        places = row.grown(starts, length, evidence)
        taken[places] = True
        seen = places[judged[places[:, 0]]]
        possible = len(seen) < min(_FEWEST_DOCUMENTS, len(places) / 2)
        if len(seen) and evidence[seen].mean(axis=0).max() >= _MARKED:
            continue
        holders = row.holders(places[:, 0])
        own = holders[labels[holders] == label]
        shortcut = Shortcut(
            phrase=row.text(places),
            label=label,
            documents=len(own),
            class_size=int(sizes[label]),
            other_share=(len(holders) - len(own)) / int(len(labels) - sizes[label]),
            possible=possible,
            examples=tuple(row.documents[each].id for each in own[:3]),
        )
        at_edge = (row.codes[places[:, 0] - 1] == EDGE) | (row.codes[places[:, -1] + 1] == EDGE)
        is_free = places.shape[1] < _FORMULA and at_edge.mean() < 0.5
        times = _TIMES_RARER_IF_PLAIN if _is_plain(row, places) else _TIMES_RARER
        if shortcut.share >= times * shortcut.other_share:
            repeats = is_free and len(places) > len(holders)
            gap = shortcut.share - shortcut.other_share
            found.append(((possible, is_free, repeats, -gap), shortcut))
    return [shortcut for _, shortcut in sorted(found, key=lambda pair: pair[0])]


def notices(dataset: Dataset, ignored: Sequence[str] = ()) -> list[str]:
    """Return a sentence on each of the likeliest shortcuts that is not ignored already."""
    sentences, advice = [], "To train without it, give it to the option ignore."
    for each in find_shortcuts(dataset):
        segments = dataset.split("train").find(each.examples[0]).segments
        unread = (
            rewriting.covered(segment, ignored)[place].any()
            for segment in segments
            for place in rewriting.find(segment, each.phrase)
        )
        if not any(unread):
            sentences.append(f"{each.sentence(dataset.classes)} {advice}")
    return sentences[:_MOST_TOLD]


def _is_plain(row: WordRow, places: Integers) -> bool:
    """Tell whether a phrase is only a function word or a punctuation mark, or two."""
    words = [row.vocabulary[each].replace("’", "'") for each in row.phrase(places)]
    return len(words) < _FORMULA and _PLAIN_WORDS.issuperset(words)


def _seeds(row: WordRow, labels: Integers, sizes: Integers) -> list[tuple[int, Integers, int]]:
    """Return the label, starts and length of the shortest phrases that give a class away.

    A phrase is counted only if its parts are frequent in some class (Apriori).
    """
    starts = np.flatnonzero(row.codes != EDGE)
    phrases, seeds, tried = row.codes[starts], [], 0
    for length in range(1, _LONGEST_SEED + 1):
        pairs = np.sort(phrases * len(labels) + row.document[starts])
        phrase, document = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(labels))
        cells = (phrases.max(initial=0) + 1) * len(sizes)
        # (phrases, classes): the documents that hold each
        counts = np.bincount(phrase * len(sizes) + labels[document], minlength=cells)
        counts = counts.reshape(-1, len(sizes))
        totals = counts.sum(axis=1, keepdims=True)
        frequent = counts >= np.maximum(_LARGE_SHARE * sizes, _FEWEST_DOCUMENTS)
        rarer = counts * (len(labels) - sizes) >= _TIMES_RARER * (totals - counts) * sizes
        tried += int(frequent.sum())
        for each, label in np.argwhere(frequent & rarer):
            from scipy.special import bdtrc  # slow to import, and most data never gets here

            chance = bdtrc(counts[each, label] - 1, totals[each, 0], sizes[label] / len(labels))
            seeds.append((chance, int(label), starts[phrases == each], length))
        kept = (frequent.any(axis=1) & ~(frequent & rarer).any(axis=1))[phrases]
        starts, phrases = starts[kept], phrases[kept]
        joins = np.flatnonzero(np.diff(starts) == 1)
        longer = phrases[joins] * len(counts) + phrases[joins + 1]
        starts, phrases = starts[joins], np.unique(longer, return_inverse=True)[1]
    seeds.sort(key=lambda seed: seed[0])
    return [seed[1:] for seed in seeds if seed[0] * tried < _SIGNIFICANCE]


@dataclass(frozen=True, kw_only=True)
class Reliance:
    phrase: str
    label: int  # the run's verdict, or the true label if it gives none
    share: float  # of the words that the run marks in the documents with that label
    documents: tuple[str, ...]  # the ids of those in which it marks the phrase


_word_row = lru_cache(maxsize=4)(WordRow)  # all runs share it


def relies_on(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    mark: Callable[[Document, Prediction], Marks],
) -> list[Reliance]:
    """Return the whole phrases that take most of a run's marks, the largest share first.

    `mark` gives the rationale of one segment.
    """
    row, marks, verdicts = _word_row(tuple(documents)), [], []
    for document, prediction in zip(documents, predictions, strict=True):
        segments = zip(document.segments, prediction.segments, strict=False)
        marks += [None if own.scores is None else mark(each, own) for each, own in segments]
        verdicts.append(document.label if prediction.label is None else prediction.label)
    found, marked = [], row.joined(marks)
    for label in {each for each in verdicts if each is not None}:
        inside = (np.array(verdicts) == label)[row.document] & (row.codes != EDGE)
        own = sorted(_relied_on(row, marked & inside, inside, label), key=lambda each: -each.share)
        found += own[:_MOST_LISTED]
    return sorted(found, key=lambda each: -each.share)


def _relied_on(row: WordRow, marked: Marks, inside: Marks, label: int) -> Iterator[Reliance]:
    """Yield the phrases round the most marked words, if they are marked more often than others."""
    positions, taken = np.flatnonzero(marked), np.zeros(len(marked), bool)
    codes, totals = row.codes[positions], np.bincount(row.codes[inside])
    counts = np.bincount(codes)
    for code in np.argsort(-counts, kind="stable")[:_WORDS_TRIED]:
        starts = positions[codes == code]
        starts = starts[~taken[starts]]
        is_favoured = counts[code] * totals.sum() > totals[code] * len(positions)
        if not is_favoured or len(row.holders(starts)) < _FEWEST_RELIED_ON:
            continue
        places = row.grown(starts, 1)
        places = places[marked[places].any(axis=1) & ~taken[places].any(axis=1)]
        if len(places) >= _FEWEST_RELIED_ON and not _is_plain(row, places):
            taken[places] = True
            yield Reliance(
                phrase=row.text(places),
                label=label,
                share=float(marked[np.unique(places)].sum() / len(positions)),
                documents=tuple(row.documents[each].id for each in row.holders(places[:, 0])),
            )
