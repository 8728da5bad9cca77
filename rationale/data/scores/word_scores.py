"""Turn one row's scores, for words, tokens or spans, into one score for each of our words.

Scores here cover the words of the text and then those of its query. NaN is a word without one.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from rationale.data.document import Document
from rationale.data.phrases import covers_words
from rationale.data.prediction import Scores
from rationale.data.scores import aligning
from rationale.data.scores.findings import Findings
from rationale.data.scores.names import QUOTED_TEXT, SPAN_SCORES, by_role, first_of, first_role
from rationale.data.tables.cells import BadRecordError, number, shorten, whole_number

_IN_A_SPAN = ("start", "end", "scores")
_LARGEST = 1e30
_RANKED_BY_CHANCE = 3  # so few scores often fall in order without having been sorted


def size(document: Document) -> int:
    return sum(map(len, document.segments))


def numbers(values: Any, count: int, of: str, *, padded: bool = False) -> Scores:
    """Return so many scores. null gives NaN, and padding of zeros or NaN is cut off."""
    if isinstance(values, list) and values and isinstance(values[0], list):
        values = [each for sentence in values for each in sentence]
    if not isinstance(values, list):
        raise BadRecordError(f"the scores {shorten(values)} are not a list.")
    if str in set(map(type, values)):
        if bad := [each for each in values if isinstance(each, str) and number(each) is None]:
            raise BadRecordError(f"the score {shorten(bad[0])} is not a number.")
        values = list(map(number, values))
    scores = np.array(values, np.float64)
    if padded and scores.ndim == 1 and not np.nan_to_num(scores[count:]).any():
        scores = scores[:count]
    if scores.shape != (count,):
        other = ", or give the system's tokens too" if of == "words" else ""
        raise BadRecordError(f"{count} {of} but {scores.size} scores. Give one for each{other}.")
    if any(values[index] is not None for index in np.flatnonzero(~(np.abs(scores) < _LARGEST))):
        raise BadRecordError("a score is NaN or infinite. Give null for a word that was not read.")
    return scores.astype(np.float32)


def unzipped(values: Any) -> tuple[list[str], list[Any]] | None:
    """Return the tokens and scores of a list of such pairs, or None if it is no such list."""
    values = list(values.items()) if isinstance(values, Mapping) else values
    if not isinstance(first_of(values), list | tuple) or any(len(each) != 2 for each in values):
        return None
    tokens, scores = map(list, zip(*values, strict=True))
    return (tokens, scores) if all(isinstance(token, str) for token in tokens) else None


def tokens_of(row: Mapping[str, Any]) -> list[str] | None:
    """Return the row's own tokens in a flat list, or None if it has none."""
    if pairs := unzipped(row.get("scores")):
        return pairs[0]
    given = row.get("tokens")
    given = given.split() if isinstance(given, str) else given
    if not isinstance(given, list) or not given:
        return None
    tokens = [token for each in given for token in (each if isinstance(each, list) else [each])]
    if not all(isinstance(token, str) for token in tokens):
        raise BadRecordError(
            "its tokens are not text. Give them as tokenizer.convert_ids_to_tokens does."
        )
    return tokens


def aligned(row: Mapping[str, Any], document: Document, findings: Findings) -> Scores:
    """Return the scores of a row that has one for each word, token or span."""
    pairs, tokens = unzipped(row.get("scores")), tokens_of(row)
    scores = pairs[1] if pairs else row.get("scores")
    found, words = np.full(size(document), np.nan, np.float32), len(document)
    if row.get("spans") or not scores:
        by_word = _of_spans(document, row["spans"], scores, tokens, findings)
        # Spans cover what stood out, and the rest was read too.
        found[:words] = np.where(np.isnan(by_word), np.nanmin([0, *by_word]), by_word)
    elif row.get("offsets") and _are_of_the_text(row["offsets"], tokens, document):
        found[:words] = _of_spans(document, row["offsets"], scores, tokens, findings)
    elif tokens:
        values = numbers(scores, len(tokens), "tokens", padded=True)
        found = _of_tokens(document, tokens, values, findings, row.get("unordered", False))
    else:
        found[:words] = numbers(scores, words, "words", padded=row.get("padded", False))
    if (tokens or row.get("offsets")) and len(bare := np.flatnonzero(np.isnan(found[:words]))):
        findings.add("words_without_score", document.id, len(bare), document.words[bare[0]])
    if (of_query := row.get("query_scores")) is not None:
        found[words:] = numbers(of_query, len(found) - words, "words of the query")
    return found


def _are_of_the_text(offsets: Sequence[Any], tokens: list[str] | None, document: Document) -> bool:
    """Tell whether to go by the offsets. Tokens in order that spell the text need none."""
    spans = [(each["start"], each["end"]) for each in map(_span, offsets)]
    # The pieces of one character share their offsets, and special tokens have empty ones.
    start_again = sum(start == 0 and end != 0 for (start, end), _ in groupby(spans)) > 1
    if start_again and not tokens:
        raise BadRecordError(
            "its offsets start at 0 more than once, as those of a pair of texts or of split words "
            "do. Give the tokens too, or offsets into the whole text."
        )
    filled = [span for span in spans if span[0] != span[1]]
    if not tokens or start_again or filled != sorted(filled):
        return not start_again
    return not aligning.by_tokens(document, tokens).is_whole


def _span(span: Any) -> dict[str, Any]:
    """Return a span's fields by their roles, with its offsets as whole numbers."""
    is_named = isinstance(span, Mapping)
    fields = by_role(span) if is_named else dict(zip(_IN_A_SPAN, span, strict=False))
    return fields | {name: whole_number(fields[name]) for name in ("start", "end")}


def _of_spans(
    document: Document, given: Sequence[Any], scores: Any, tokens: Any, findings: Findings
) -> Scores:
    """Spread the spans' scores over the words, if each span covers the text that it quotes."""
    spans = list(map(_span, given))
    quotes = tokens or [first_role(each, QUOTED_TEXT, None) for each in spans]
    places = aligning.by_characters(document, [(each["start"], each["end"]) for each in spans])
    for span, quote in zip(spans, quotes, strict=True):
        own = document.text[span["start"] : span["end"]]
        if quote and own and not aligning.covers(quote, own):
            raise BadRecordError(
                f"the offsets {span['start']}-{span['end']} cover {shorten(own)}, not "
                f"{shorten(quote)}. Count them in characters of the dataset's text."
            )
    findings.add("spans", document.id, len(spans))
    if not any(quotes) and all(each["end"] <= len(document) for each in spans):
        pieces = ((each["start"], each["end"]) for each in spans if each["start"] < each["end"])
        broken = sum(not covers_words(document.text, *each) for each in pieces)
        findings.add("spans_like_word_numbers", document.id, broken)
    scores = scores or [first_role(each, SPAN_SCORES, 1) for each in spans]
    return aligning.spread(numbers(scores, len(spans), "spans"), places, len(document))


def _of_tokens(
    document: Document, tokens: Sequence[str], scores: Scores, findings: Findings, unordered: bool
) -> Scores:
    alignment = aligning.by_tokens(document, tokens)
    found, lost = aligning.spread(scores, alignment.places, size(document)), alignment.lost
    if unordered or not alignment.is_whole:
        occurrences = aligning.by_vocabulary(document, tokens)
        absent = [token for token, each in zip(tokens, occurrences, strict=True) if not each]
        is_ranked = any(np.all(np.diff(each) <= 0) for each in (scores, np.abs(scores)))
        is_start = not lost and np.all(np.diff(np.isnan(found).astype(int)) >= 0)
        is_list = not absent and (bool(lost) or (is_ranked and not is_start))
        if unordered or (is_list and len(set(tokens)) == len(tokens)):
            places = [place for each in occurrences for place in each]
            repeated = np.repeat(scores, [len(each) for each in occurrences])
            found, lost = np.nan_to_num(aligning.spread(repeated, places, size(document))), absent
            findings.add("word_lists", document.id)
        elif lost and (is_list or (is_ranked and len(set(scores)) > _RANKED_BY_CHANCE)):
            raise BadRecordError(
                "its tokens are not in the text's order, and some come twice or are no words of "
                "it, so their places are unknown. Give them in order, or give their offsets."
            )
        lost_letters, letters = (len(aligning.spellings(each)[0]) for each in (lost, tokens))
        if len(lost) > len(tokens) / 2 or lost_letters > letters / 2:
            raise BadRecordError(
                f"{len(lost)} of its {len(tokens)} tokens are not in the text of {document.id}. "
                "Check the dataset, the split and the ids."
            )
    findings.add("tokens", document.id, len(tokens))
    findings.add("tokens_not_found", document.id, len(lost), lost[0] if lost else "")
    return found
