"""e-SNLI: a premise and a hypothesis, with the words in both that decide their relation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from rationale.data import words
from rationale.data.corpora.corpus import GITHUB, Corpus, Splits
from rationale.data.corpora.files import plain_or_gzipped, rows
from rationale.data.dataset import About, Split
from rationale.data.document import SPLITS, Document, Span
from rationale.data.sampling import shuffled
from rationale.errors import RationaleError

_PUBLISHER = f"{GITHUB}OanaMariaCamburu/e-SNLI/7b585a3f077fdea899780eb0473940522ae44a2e/dataset/"
_FOLDER = "e-snli"
_FILES = {
    "train": ("esnli_train_1.csv", "esnli_train_2.csv"),
    "dev": ("esnli_dev.csv",),
    "test": ("esnli_test.csv",),
}
_EVERY_FILE = [file for files in _FILES.values() for file in files]
_EXCERPT = "assigned_samples_training.csv"
_CLASSES = ("entailment", "neutral", "contradiction")
# Annotators clicked on what stands between spaces, so a star also encloses punctuation.
_STARRED = re.compile(r"\*[^\w\s]*(\w\S*?|\S+?)[^\w\s]*\*(?!\S)")
_TASK = (
    "Does the premise entail the hypothesis, contradict it, or neither? The evidence is "
    "the words that decide it, in both sentences."
)


def _read(corpora: Path) -> Splits:
    folder = corpora / _FOLDER
    if all(plain_or_gzipped(folder / file).is_file() for file in _EVERY_FILE):
        # Half a million pairs take far less memory as a table than as documents.
        return {
            split: Split.of(_pairs(folder / file for file in files))
            for split, files in _FILES.items()
        }
    by_class = sorted(shuffled(_pairs([folder / _EXCERPT])), key=lambda pair: pair.label or 0)
    return {split: shuffled(by_class[n :: len(SPLITS)]) for n, split in enumerate(SPLITS)}


def _pairs(paths: Iterable[Path]) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for path in paths:
        for place, row in rows(path, "pairID", "gold_label", "Sentence1", "Sentence2"):
            if row["gold_label"] not in _CLASSES:
                raise RationaleError(
                    f"{place}: gold_label must be one of {', '.join(_CLASSES)}. Fetch it again."
                )
            seen[row["pairID"]] += 1
            id = row["pairID"] + (f"-{seen[row['pairID']]}" if seen[row["pairID"]] > 1 else "")
            premise, hypothesis = (_sentence(id, row, f"Sentence{number}") for number in (1, 2))
            hypothesis = replace(hypothesis, label=_CLASSES.index(row["gold_label"]))
            yield hypothesis.with_segments([hypothesis, premise])


def _sentence(id: str, row: dict[str, str], column: str) -> Document:
    """Return one sentence of a pair. Marks made on another wording of it are counted, not used."""
    document, left_out = words.from_text(id, row[column].strip() or "(empty)"), 0
    for number in (1, 2, 3):
        marked, annotator = row.get(f"{column}_marked_{number}"), f"annotator {number}"
        if marked and marked != "NA":
            spans = _starred_spans(document.text, marked, annotator)
            left_out += spans is None
            document = document if spans is None else words.annotate(document, annotator, spans)
    return replace(document, metadata={"rationales left out": left_out}) if left_out else document


def _starred_spans(text: str, marked: str, annotator: str) -> list[Span] | None:
    """Return the spans of the text that are starred in its marked copy, or None if they differ."""
    offsets = [match.start() for match in re.finditer(r"[^\s*]", text)]
    if _letters(marked) != _letters(text):
        return None
    spans = []
    for match in _STARRED.finditer(marked):
        first, stop = (len(_letters(marked[:bound])) for bound in match.span(1))
        if first < stop:
            spans.append(Span(start=offsets[first], end=offsets[stop - 1] + 1, annotator=annotator))
    return spans


def _letters(text: str) -> str:
    return re.sub(r"[\s*]", "", text)


E_SNLI = Corpus(
    name="e-snli",
    about=About(
        title="e-SNLI",
        description=_TASK,
        prompt=_TASK,
        classes=_CLASSES,
        evidence_classes=(0, 1, 2),
        has_query=True,
        query_name="Premise",
        preset="words",
        credit="Camburu et al. 2018",
        licence="MIT licence.",
    ),
    files={f"{_FOLDER}/{file}": _PUBLISHER + file for file in _EVERY_FILE},
    read=_read,
    counts={"train": 549_367, "dev": 9842, "test": 9824},
    excerpt_files=(f"{_FOLDER}/{_EXCERPT}",),
    excerpt_counts=dict.fromkeys(SPLITS, 30),
    comparability=(
        "Where the splits have 30 pairs each, they are a sample of the publisher's training "
        "pairs, and compare with no published result."
    ),
)
