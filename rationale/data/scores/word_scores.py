"""Turn one row's scores, for words, tokens or spans, into one score for each of our words.

Scores here cover the words of the text and then those of its query. NaN is a word without one.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from rationale.data.document import Document
from rationale.data.importers.record import BadRecordError, whole_number
from rationale.data.prediction import Scores
from rationale.data.scores import aligning
from rationale.data.scores.explainers import renamed
from rationale.data.scores.findings import Findings

_LARGEST = 1e30
_RANKED_BY_CHANCE = 3  # so few scores often fall in order without having been sorted


def size(document: Document) -> int:
    return len(document) + len(document.query_part or ())


def numbers(values: Any, count: int, of: str, *, padded: bool = False) -> Scores:
    """Return so many scores. null gives NaN, and padding of zeros or NaN is cut off."""
    if isinstance(values, list) and values and isinstance(values[0], list):
        values = [each for sentence in values for each in sentence]
    scores = np.array(values, np.float64)
    if padded and scores.ndim == 1 and not np.nan_to_num(scores[count:]).any():
        scores = scores[:count]
    if scores.shape != (count,):
        advice = "Give one score for each" + ", or give the system's tokens too" * (of == "words")
        raise BadRecordError(f"{count} {of} but {scores.size} scores. {advice}.")
    if any(values[index] is not None for index in np.flatnonzero(~(np.abs(scores) < _LARGEST))):
        raise BadRecordError("a score is NaN or infinite. Give null for a word that was not read.")
    return scores.astype(np.float32)


def unzipped(values: Any) -> tuple[list[str], list[Any]] | None:
    """Return the tokens and scores of a list of such pairs, or None if it is no such list."""
    if isinstance(values, Mapping):
        values = list(values.items())
    if not isinstance(values, list) or not values:
        return None
    if isinstance(values[0], Mapping):
        values = [
            (each.get("tokens", each.get("text")), each["scores"]) for each in map(renamed, values)
        ]
    if not all(isinstance(each, list | tuple) and len(each) == 2 for each in values):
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
    found = np.full(size(document), np.nan, np.float32)
    has_offsets = bool(row.get("offsets")) and not _start_again(row["offsets"])
    if row.get("offsets") and not has_offsets and not tokens:
        raise BadRecordError(
            "its offsets start at 0 more than once, as those of a pair of texts or of split words "
            "do. Give the tokens too, or offsets into the whole text."
        )
    if has_offsets:
        found[: len(document)] = _of_spans(document, row["offsets"], scores)
    elif row.get("spans") or not isinstance(scores, list | dict) or not scores:
        by_word = _of_spans(document, row["spans"], scores if isinstance(scores, list) else None)
        # Spans cover what stood out, and the rest was read too.
        found[: len(document)] = np.where(np.isnan(by_word), np.nanmin([0, *by_word]), by_word)
    elif tokens:
        values = numbers(scores, len(tokens), "tokens", padded=True)
        found = _of_tokens(document, tokens, values, findings, row.get("unordered", False))
    else:
        padded = row.get("padded", False)
        found[: len(document)] = numbers(scores, len(document), "words", padded=padded)
    if tokens or row.get("offsets"):
        bare = np.flatnonzero(np.isnan(found[: len(document)]))
        example = document.words[bare[0]] if len(bare) else ""
        findings.add("words_without_score", document.id, len(bare), example)
    if (of_query := row.get("query_scores")) is not None:
        if document.query_part is None:
            raise BadRecordError("it has query_scores, but the document has no query.")
        found[len(document) :] = numbers(of_query, len(document.query_part), "words of the query")
    return found


def _start_again(offsets: Sequence[Any]) -> bool:
    spans = [tuple(each[:2]) for each in offsets if not isinstance(each, Mapping)]
    # The pieces of one character share their offsets, and special tokens have empty ones.
    return sum(start == 0 and end != 0 for (start, end), _ in groupby(spans)) > 1


def _of_spans(document: Document, spans: Sequence[Any], scores: Any) -> Scores:
    spans = [
        (each["start"], each["end"], _score_of(each)) if isinstance(each, Mapping) else each
        for each in spans
    ]
    scores = [[*each, 1][2] for each in spans] if scores is None else scores
    bounds = [(whole_number(each[0]), whole_number(each[1])) for each in spans]
    places = aligning.by_characters(document, bounds)
    return aligning.spread(numbers(scores, len(spans), "spans"), places, len(document))


def _score_of(span: Mapping[str, Any]) -> Any:
    fields = renamed(span)
    return next((fields[n] for n in ("scores", "confidence", "probability") if n in fields), 1)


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
    findings.add("tokens_not_found", document.id, len(lost), lost[0] if lost else "")
    return found
