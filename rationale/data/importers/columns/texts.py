"""Choose the columns of the text and of the query."""

from collections.abc import Sequence

from rationale.data.importers.choices import listed
from rationale.data.importers.columns import evidence, names
from rationale.data.importers.columns.sample import Sample
from rationale.data.importers.evidence.weighing import COPY, FITS

_MOST_CANDIDATES = 12
_CLEARLY = 0.12  # by how much more of its evidence must fit, for one text to beat another
_PAIRS = (["1", "2"], ["a", "b"], ["", "2"], ["0", "1"], ["left", "right"])


def own_texts(sample: Sample, free: Sequence[str]) -> list[str]:
    """Return the columns of prose that are not another's evidence."""
    prose = [column for column in free if sample.is_prose(column)]
    prose = sorted(prose, key=lambda c: not names.is_named(c, "text"))[:_MOST_CANDIDATES]

    def is_taken_from(column: str, other: str) -> bool:
        fit = sample.fit(column, other)
        return other != column and fit.form != COPY and fit.share >= FITS

    return [c for c in free if c in prose and not any(is_taken_from(c, o) for o in prose)]


def choose_text(sample: Sample, free: Sequence[str], texts: Sequence[str]) -> str:
    """Return the column that has a text's usual name, unless the content speaks against it."""
    named = sample.by_name("text", free)
    rivals = [each for each in texts if each != named and not _is_beside_the_point(each)]
    if named and not any(_beats(sample, free, texts, each, named) for each in rivals):
        return named
    candidates = rivals or list(texts)
    candidates = [c for c in candidates if not _is_split_copy(sample, c, candidates)]
    support = {column: _support(sample, free, column) for column in candidates}
    best = max(support.values(), default=0)
    for test in (
        lambda column: not _is_query(column, texts),
        lambda column: support[column] > best - _CLEARLY,
        lambda column: names.hints_at(column, "text"),
    ):
        candidates = list(filter(test, candidates)) or candidates
    if len(candidates) == 2 and _are_a_pair(sample, free, *candidates):
        return min(candidates, key=names.parts) if names.differences(candidates) else candidates[0]
    if not candidates:
        candidates = [column for column in free if names.hints_at(column, "text")]
    if len(candidates) != 1:
        cause = f"it is not clear which column holds the text. It has {listed(sample.columns)}."
        raise sample.unsure(f"{cause} Name it", "text_column", candidates)
    if len(names.parts(candidates[0])) > 3 and " " in candidates[0] and len(candidates[0]) > 30:
        cause = "its first row looks like a text, not a header. Add a header, or name the column"
        raise sample.unsure(cause, "text_column", candidates)
    return candidates[0]


def _beats(
    sample: Sample, free: Sequence[str], texts: Sequence[str], rival: str, named: str
) -> bool:
    if named not in texts:
        is_short = names.plain(named) in ("text", "tokens") and not sample.is_prose(named)
        return not is_short or _support(sample, free, rival) > 0
    if names.plain(named) == "text" or names.rank(rival, "query") is not None:
        return False
    is_sparse = 2 * len(sample.filled(named)) <= len(sample.filled(rival))
    return is_sparse or _support(sample, free, rival) > _support(sample, free, named) + _CLEARLY


def _is_beside_the_point(column: str) -> bool:
    has_role = names.rank(column, "label") is not None or names.hints_at(column, "remark")
    is_detail = names.hints_at(column, "detail") and not names.hints_at(column, "text")
    return has_role or is_detail


def _is_split_copy(sample: Sample, column: str, candidates: Sequence[str]) -> bool:
    """Tell whether the column is only a list of another's words, and no evidence counts them."""
    whole = [each for each in candidates if sample.text_kind(each) == "text"]
    if sample.text_kind(column) != "words" or not whole:
        return False
    return _support(sample, sample.columns, column) <= _support(sample, sample.columns, whole[0])


def _is_query(column: str, candidates: Sequence[str]) -> bool:
    if "hypothesis" in names.parts(column):
        return not any("premise" in names.parts(each) for each in candidates)
    return names.is_named(column, "query") and not names.hints_at(column, "evidence")


def _support(sample: Sample, free: Sequence[str], text: str) -> float:
    """Return how well the best evidence column fits this column as its text."""
    found = evidence.candidates(sample, free, text)
    return max((fit.share - _CLEARLY * 2 * bool(fit.rivals) for fit in found.values()), default=0)


def _are_a_pair(sample: Sample, free: Sequence[str], first: str, second: str) -> bool:
    """Tell whether two texts are numbered as a pair, or each has evidence of its own."""
    if sorted(names.differences([first, second]) or ()) in _PAIRS:
        return True
    own, other = (evidence.candidates(sample, free, text) for text in (first, second))
    return bool(own.keys() - other.keys()) and bool(other.keys() - own.keys())


def choose_query(
    sample: Sample, free: Sequence[str], texts: Sequence[str], text: str
) -> str | None:
    """Return a second text that is named as a query, or that makes a pair with the text."""
    others = [column for column in free if column in texts or names.plain(column) == "query"]
    others = [column for column in others if len(set(map(str, sample.filled(column)))) > 1]
    others = [column for column in others if sample.fit(column, text).form != COPY]
    named = [column for column in others if _is_query(column, [])]
    found = named or [column for column in others if _are_a_pair(sample, free, text, column)]
    if len(found) > 1:
        return sample.by_name("query", found)
    return found[0] if found else None
