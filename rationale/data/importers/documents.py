"""Make a record into a document: its words, and each annotator's marks on them."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rationale.data import words
from rationale.data.document import EMPTY_SPAN, Document, Marks, Span
from rationale.data.importers.evidence.forms import UNMARKED
from rationale.data.importers.formats import native
from rationale.data.importers.record import UNNAMED, Account, GivenSpan, Record, Tags
from rationale.data.tables import cells
from rationale.data.tables.cells import BadRecordError, check_span, shorten

MAX_CHARACTERS = 1_000_000  # of a document
MAX_NAME = 1000  # characters of an id, a label or an annotator's name
_LONGEST_WORD = 5000  # spaCy's time grows with the square of a run of signs
_TOO_LONG = re.compile(rf"(?<!\S)\S{{{_LONGEST_WORD + 1}}}")
_MARKED = ("1", "1.", "1.0", "i", "b", "true")


def document(record: Record, id: str, account: Account) -> Document:
    for name in (id, *record.labels, *record.evidence):
        if len(name) > MAX_NAME:
            raise BadRecordError(
                f"the id, label or annotator {shorten(name)} is longer than {MAX_NAME:,} "
                "characters. Check that each column has the right role."
            )
    if record.whole is not None:
        return _encodable(native.document(record.whole), record)
    made, kept = _words(record, id)
    annotations, spans = {}, []
    for annotator, given in record.evidence.items():
        if isinstance(given, Tags):
            annotations[annotator] = _from_tags(given, kept, account)
            continue
        before = np.append(0, kept.cumsum()) if any(mark.in_words for mark in given) else kept[:0]
        own = [(mark, _span(made, before, mark, annotator, account)) for mark in given]
        account.span_labels.update(mark.label for mark in given if mark.label != EMPTY_SPAN)
        counted = [span for mark, span in own if _counts(mark.label, account)]
        annotations[annotator] = words.annotate(made, annotator, counted).annotations[annotator]
        spans += counted
    query = None if record.query is None else document(record.query, id, account)
    made = replace(made, annotations=annotations, spans=tuple(spans), metadata=record.metadata)
    return _encodable(made if query is None else made.with_segments([made, query]), record)


def _encodable(made: Document, record: Record) -> Document:
    """Refuse half a character, which the JSON within a cell can hold too."""
    details = (span.type or "" for span in made.spans)
    fields = map(str, chain(*made.metadata.items()))
    texts = [made.text, *record.labels, *made.annotations, *details, *fields]
    if cells.SURROGATE.search("".join(texts)):
        raise BadRecordError(cells.HALF_A_CHARACTER)
    return made


def _words(record: Record, id: str) -> tuple[Document, Marks]:
    """Return the document, and which of the given words it keeps: white space alone is no word."""
    if record.sentences is not None:
        given = list(chain(*record.sentences))
        _check_length(record.content)
        kept = np.fromiter(map(bool, map(str.strip, given)), bool, len(given))
        sentences = [list(filter(str.strip, each)) for each in record.sentences]
        made = words.from_sentences(id, sentences)
        if record.flat:
            made = replace(made, sentence_starts=words.sentence_starts(sentences[0]))
        return made, kept
    if not isinstance(text := record.text, str):
        raise BadRecordError("its text is missing.")
    _check_length(text)
    offsets = record.offsets
    if not offsets and any(isinstance(each, Tags) for each in record.evidence.values()):
        offsets = [match.span() for match in re.finditer(r"\S+", text)]  # a label for each of these
    if not offsets:
        if _TOO_LONG.search(text) and _TOO_LONG.search(words.spaced(text)):
            raise BadRecordError(f"it holds over {_LONGEST_WORD:,} characters without a space.")
        made = words.from_text(id, text.encode("utf-8", "replace").decode())
        return replace(made, text=text), np.ones(len(made), bool)
    bounds = np.array(offsets, np.int32)
    if (np.diff([0, *bounds.ravel(), len(text)]) < 0).any():
        raise BadRecordError("its tokens are out of order, or lie outside the text.")
    kept = np.array([bool(text[start:end].strip()) for start, end in offsets])
    starts, ends = bounds[kept].T.copy()
    sentence_starts = words.sentence_starts([text[a:b] for a, b in zip(starts, ends, strict=True)])
    return Document(
        id=id, text=text, word_starts=starts, word_ends=ends, sentence_starts=sentence_starts
    ), kept


def _check_length(text: str) -> None:
    if not text.strip():
        raise BadRecordError("it has no words. Give it a text, or remove it.")
    if len(text) > MAX_CHARACTERS:
        raise BadRecordError(f"it is longer than {MAX_CHARACTERS:,} characters. Split it.")


def _counts(label: str, account: Account) -> bool:
    wanted = account.choices.evidence_labels
    return wanted is None or label.casefold() in map(str.casefold, wanted)


@lru_cache(maxsize=4096)
def _label_of(tag: object) -> str | None:
    text = str(tag).strip()
    if text.lower() in UNMARKED:
        return None
    is_whole = isinstance(tag, str | int) or (isinstance(tag, float) and tag.is_integer())
    if not is_whole or text.startswith("-"):
        raise BadRecordError(f"the word label {shorten(tag)} is neither 0, 1 nor a tag.")
    return UNNAMED if text.lower() in _MARKED else re.sub(r"^[BIESLUbieslu]-", "", text)


def _from_tags(tags: Tags, kept: Marks, account: Account) -> Marks:
    if len(tags.values) != len(kept):
        raise BadRecordError(
            f"{len(kept)} words but {len(tags.values)} labels. Give one label for each word."
        )
    marked = {}
    for tag, count in Counter(tags.values).items():
        is_chosen = str(tag) in (account.choices.evidence_labels or ())  # as 0 may be
        if (label := str(tag) if is_chosen else _label_of(tag)) is not None:
            account.span_labels[label] += count
        marked[tag] = label is not None and _counts(label, account)
    return np.asarray(np.fromiter(map(marked.__getitem__, tags.values), bool, len(kept))[kept])


def _span(
    made: Document, before: NDArray[Any], mark: GivenSpan, annotator: str, account: Account
) -> Span:
    """Return the mark in characters. `before` counts the kept words before each given word."""
    start, end = mark.start, mark.end
    if mark.in_words:
        if not 0 <= start <= end < len(before) or (start < end and before[start] == before[end]):
            raise BadRecordError(f"the span {start}-{end} lies outside {len(before) - 1} words.")
        first, stop = before[start], before[end]
        start = int(made.word_starts[first]) if first < len(made) else len(made.text)
        end = int(made.word_ends[stop - 1]) if first < stop else start
    elif mark.quote is not None and not _covers(made.text, start, end, mark.quote):
        start, end = _repaired(made.text, mark)
        account.counted["Moved {} spans to where their own text stands."] += 1
    check_span(start, end, len(made.text))
    label = None if mark.label.casefold() == UNNAMED else mark.label
    return Span(start=start, end=end, annotator=annotator, type=label, correction=mark.correction)


def _covers(text: str, start: int, end: int, quote: str) -> bool:
    # Label Studio writes a line break within a span as \n.
    forms = ("".join(each.split()) for each in (quote, quote.replace("\\n", "")))
    return 0 <= start <= end <= len(text) and "".join(text[start:end].split()) in forms


def _repaired(text: str, mark: GivenSpan) -> tuple[int, int]:
    """Return where the quote stands, if that is certain."""
    quote = mark.quote or ""
    for counted in _other_counts(text):
        start, end = np.searchsorted(counted, [mark.start, mark.end]).tolist()
        if _covers(text, start, end, quote):
            return start, end
    if quote and text.count(quote) == 1:
        return text.index(quote), text.index(quote) + len(quote)
    raise BadRecordError(
        f"the span {mark.start}-{mark.end} should cover {shorten(quote)}, but covers "
        f"{shorten(text[max(0, mark.start) : mark.end])} of a text of {len(text)} characters."
    )


@lru_cache(maxsize=1)
def _other_counts(text: str) -> list[NDArray[Any]]:
    """Return each character's offset in UTF-16 units, with line breaks as one or two, or both."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    wide = (codes > 0xFFFF).astype(int)
    before_feed = ((codes == 13) & (np.roll(codes, -1) == 10)).astype(int)
    bare_feed = ((codes == 10) & (np.roll(codes, 1) != 13)).astype(int)
    extras = (wide, -before_feed, wide - before_feed, bare_feed, wide + bare_feed)
    return [np.concatenate([[0], np.cumsum(1 + extra)]) for extra in extras]
