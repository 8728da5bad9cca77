"""Look at what was read before it is stored, and refuse what cannot be what the user meant."""

import re
from collections.abc import Sequence

from rationale.data.importers.choices import NO_COLUMN, ChoiceNeededError, listed
from rationale.data.importers.columns import names
from rationale.data.importers.merging import Entry
from rationale.data.importers.record import Reading, Record, shorten

_PATH = re.compile(
    r"(\w{2,8}://|\.{0,2}/\w|[A-Za-z]:\\)\S*|[^\s]*\w\.(txt|html?|pdf|json|docx?|md|xml)",
    re.IGNORECASE,
)
_WORD_TAG = re.compile(r"[BI]-\S+")
_ENOUGH = 3  # documents, to say what most of them are like


def texts_are_not_paths(first: Sequence[Record], name: str, reading: Reading) -> None:
    paths = [each.text for each in first if each.text and _PATH.fullmatch(each.text.strip()[:2000])]
    if 2 * len(paths) > len(first) and reading.choices.text_column is None:
        raise ChoiceNeededError(
            f"{name}: the texts are paths or addresses, such as {shorten(paths[0])}, so the file "
            "lacks the documents themselves. Export it with its texts, or name the column that "
            "holds them (--text-column).",
            "text_column",
        )


def result(entries: Sequence[Entry], name: str, reading: Reading) -> None:
    _span_labels_exist(name, reading)
    _documents_are_not_words(entries, name, reading)
    _evidence_is_not_everything(entries, name, reading)


def _span_labels_exist(name: str, reading: Reading) -> None:
    chosen = reading.choices.evidence_column
    if (
        reading.format == "webanno"
        and chosen not in (None, NO_COLUMN)
        and not reading.found.get("evidence_column")
    ):
        message = f"{name} has no layer {chosen}. It has {listed(reading.columns)}."
        raise ChoiceNeededError(message, "evidence_column")
    known = {label.casefold() for label in reading.span_labels}
    for label in reading.choices.evidence_labels or ():
        if label.casefold() not in known:
            message = (
                f"{name} has no span label {label}. It has {listed(reading.span_labels) or 'none'}."
            )
            raise ChoiceNeededError(message, "evidence_labels")


def _documents_are_not_words(entries: Sequence[Entry], name: str, reading: Reading) -> None:
    single = sum(len(entry.document) == 1 for entry in entries)
    has_tags = any(_WORD_TAG.fullmatch(label) for entry in entries for label in entry.labels)
    is_suspect = (has_tags or not reading.text_is_named) and reading.choices.text_column is None
    if is_suspect and single >= max(_ENOUGH, 0.8 * len(entries)):
        raise ChoiceNeededError(
            f"{name}: nearly every document would be one word. If each line is a word of a longer "
            "text, save it as CoNLL, with an empty line after each sentence. Otherwise name the "
            "column of the texts (--text-column).",
            "text_column",
        )


def _evidence_is_not_everything(entries: Sequence[Entry], name: str, reading: Reading) -> None:
    column = reading.found.get("evidence_column")
    if column is None or reading.choices.evidence_column or reading.format == "doccano":
        return
    if names.rank(column, "evidence") is not None:
        return
    marks = (entry.document.evidence for entry in entries)
    if len(entries) >= _ENOUGH and all(each is not None and each.all() for each in marks):
        raise ChoiceNeededError(
            f"{name}: {column} would make every word evidence. Name it if that is right, or else "
            f'another column, or "{NO_COLUMN}" (--evidence-column).',
            "evidence_column",
        )
