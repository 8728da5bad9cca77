"""Prodigy's `db-out`: an answer a line. Answers with one `_input_hash` are of one document."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rationale.data.class_matching import same_class
from rationale.data.importers.columns import labels
from rationale.data.importers.columns.sample import Sample
from rationale.data.importers.evidence import spans
from rationale.data.importers.record import (
    ANNOTATOR,
    UNNAMED,
    Account,
    Fields,
    GivenSpan,
    Record,
    plain_fields,
)
from rationale.data.tables.cells import BadRecordError, Row, scalar, shorten, whole_number
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

_ONE_SPAN = ("ner", "spans")  # the interfaces that ask about one span of a text at a time
_OWN = ("text", "tokens", "spans", "label", "accept", "answer", "id", "options")


def read(rows: Callable[[], Iterator[Row]], account: Account) -> Iterator[Record]:
    """Yield the accepted answers, and the rejections that say that a label does not apply."""
    sample = Sample(((place, _with_meta(row)) for place, row in rows()), account)
    roles = ("text", "query", "label", "id", "annotator")
    columns = {role: chosen[0] for role in roles if (chosen := sample.chosen(f"{role}_column"))}
    account.found |= {"text_column": "text"} | {f"{k}_column": v for k, v in columns.items()}
    asked, denied = _asked(rows(), account)
    for place, row in rows():
        with account.at(place):
            answer = row.get("answer", "accept")
            is_denial = answer == "reject" and _is_yes_or_no(row) and str(row["label"]) in denied
            if len(asked) > 1 and _is_yes_or_no(row) and str(row["label"]) not in denied:
                account.counted["Left out {} answers about other labels."] += 1
            elif answer == "accept" or is_denial:
                flat = sample.fields(_with_meta(row))
                chosen_cells = {role: flat.get(column) for role, column in columns.items()}
                record = _record(place, row, chosen_cells, account, is_denial)
                others = (name for name in row if name[:1] != "_" and name != "meta")
                account.left_out.update(set(others).difference(_OWN, columns.values()))
                yield record
            else:
                account.counted["Left out {} answers that were not accepted."] += 1


def _with_meta(row: Fields) -> dict[str, Any]:
    own = {name: cell for name, cell in row.items() if name != "tokens"}
    return {**row["meta"], **own} if isinstance(row.get("meta"), dict) else own


def _asked(rows: Iterator[Row], account: Account) -> tuple[set[str], set[str]]:
    """Return the labels that were put to a yes or no, and those whose "no" is the negative one."""
    seen = {
        (str(row["label"]), row.get("answer") == "reject", "_view_id" in row)
        for _, row in rows
        if _is_yes_or_no(row)
    }
    asked = {label for label, _, _ in seen}
    came_with_labels = len(asked) > 1 and not any(has_view for _, _, has_view in seen)
    if came_with_labels or not any(is_rejected for _, is_rejected, _ in seen):
        return set(), set()
    account.labels = sorted(asked)
    positive = account.choices.positive or ""
    if not (denied := {each for each in asked if len(asked) == 1 or same_class(each, positive)}):
        cause = (
            f"its answers say yes or no to several labels: {listed(account.labels)}. Choose one."
        )
        raise ChoiceNeededError(cause, "positive", account.labels, positive=account.labels[0])
    return asked, denied


def _is_yes_or_no(row: Fields) -> bool:
    """Tell whether the annotator was shown one label, to accept or to reject."""
    is_plain = "_view_id" not in row and "accept" not in row and "tokens" not in row
    return bool(row.get("label")) and (row.get("_view_id") == "classification" or is_plain)


def _record(place: str, row: Fields, chosen: Fields, account: Account, is_denial: bool) -> Record:
    tokens, text = row.get("tokens"), chosen["text"] if "text" in chosen else row["text"]
    if not isinstance(text, str):
        raise BadRecordError(f"its text {shorten(text)} is not one string. Export it again.")
    given = [f"not {row['label']}"] if is_denial else row.get("accept") or row.get("label")
    given = None if account.choices.label_column == NO_FIELD else chosen.get("label", given)
    key = scalar(row.get("_input_hash"))
    annotator = chosen.get("annotator", row.get("_annotator_id") or row.get("_session_id"))
    made = Record(
        place=place,
        id=scalar(chosen.get("id", row.get("id"))) or key,
        key=key or text,
        text=text,
        offsets=tokens and _offsets(tokens, text),
        labels=labels.in_cell(given, account),
        annotator=scalar(annotator) or ANNOTATOR,
        metadata=plain_fields(row["meta"]) if isinstance(row.get("meta"), dict) else {},
        is_part=row.get("_view_id") in _ONE_SPAN,
    )
    if query := scalar(chosen.get("query")):
        made.query = Record(place=place, text=query)
    if "spans" in row or tokens:
        # The spans of a rejected label are what the annotator did not agree with.
        own = () if is_denial else row.get("spans") or ()
        made.evidence[made.annotator] = [span for each in own for span in _spans(each, made)]
    return made


def _offsets(tokens: Sequence[Fields], text: str) -> list[tuple[int, int]]:
    offsets = [(whole_number(each["start"]), whole_number(each["end"])) for each in tokens]
    for token, (start, end) in zip(tokens, offsets, strict=True):
        if token.get("text", text[start:end]) != text[start:end]:
            raise BadRecordError(
                f"the token {shorten(token['text'])} is not at {start}-{end} of the text, which "
                "has changed since it was annotated. Export it again."
            )
    return offsets


def _spans(span: Fields, record: Record) -> list[GivenSpan]:
    """Return a span by its tokens, whose last is included, if its characters agree with them."""
    if not record.offsets or "token_start" not in span:
        return spans.spans([span])[0]
    first, last = whole_number(span["token_start"]), whole_number(span["token_end"])
    start, end = record.offsets[first][0], record.offsets[last][1]
    if "start" in span and not start <= whole_number(span["start"]) < record.offsets[first][1]:
        raise BadRecordError(f"a span starts at {span['start']}, but its first token at {start}.")
    return [
        GivenSpan(start, whole_number(span.get("end", end)), scalar(span.get("label")) or UNNAMED)
    ]
