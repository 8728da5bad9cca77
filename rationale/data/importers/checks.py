"""Look at what was read before it is stored, and refuse what cannot be what the user meant."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rationale.data.importers import names
from rationale.data.importers.columns.layout import A_WORD_A_ROW
from rationale.data.importers.evidence.proof import MOSTLY
from rationale.data.importers.merging import Entry
from rationale.data.importers.record import Account, Record
from rationale.data.tables.cells import shorten
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

_PATH = re.compile(
    r"(\w{2,8}://|\.{0,2}/\w|[A-Za-z]:\\)\S*|[^\s]*\w\.(txt|html?|pdf|json|docx?|md|xml)",
    re.IGNORECASE,
)
_FIRST = 50  # records
_ENOUGH = 3  # documents, to say what most of them are like


def without_paths(records: Iterator[Record], account: Account) -> Iterator[Record]:
    """Return the records, unless the first have the names of files in place of texts."""
    first = list(islice(records, _FIRST))
    paths = [each.text for each in first if each.text and _PATH.fullmatch(each.text.strip()[:2000])]
    if 2 * len(paths) > len(first) and account.choices.text_column is None:
        raise ChoiceNeededError(
            f"the texts are paths or addresses, such as {shorten(paths[0])}, so the file lacks the "
            "documents themselves. Export it with its texts, or name the field that holds them.",
            "text_column",
        )
    return chain(first, records)


def result(entries: Sequence[Entry], account: Account) -> None:
    choices, chosen = account.choices, account.choices.evidence_column
    is_layer = account.format == "webanno" and chosen not in (None, NO_FIELD)
    if is_layer and not account.found.get("evidence_column"):
        raise ChoiceNeededError(f"it has no layer {chosen}.", "evidence_column")
    known = {label.casefold() for label in account.span_labels}
    for label in choices.evidence_labels or ():
        if label.casefold() not in known:
            cause = f"it has no span label {label}. It has {listed(account.span_labels) or 'none'}."
            raise ChoiceNeededError(cause, "evidence_labels")
    single = sum(len(entry.document) == 1 for entry in entries)
    is_named = account.format != "table" or names.rank(account.found["text_column"] or "", "text")
    are_words = single >= max(_ENOUGH, MOSTLY * len(entries))
    if are_words and not is_named and choices.text_column is None:
        cause = f"nearly every document would be one word. {A_WORD_A_ROW}"
        raise ChoiceNeededError(cause, "text_column")
