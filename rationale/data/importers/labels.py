"""Turn a file's labels into 0 and 1."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from rationale.errors import RationaleError

_MEANINGS = {
    **dict.fromkeys(("1", "+1", "true", "yes", "pos", "positive"), 1),
    **dict.fromkeys(("0", "-1", "false", "no", "neg", "negative"), 0),
}
_LISTED = 12


def plain(label: str) -> str:
    """Letter case and a closing full stop make no difference, and 1.0 is 1."""
    label = unicodedata.normalize("NFKC", label).strip().casefold().rstrip(".") or label
    whole, _, fraction = label.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdecimal() and not fraction.strip("0") else label


def same_class(first: str, second: str) -> bool:
    first, second = plain(first), plain(second)
    return first == second or _MEANINGS.get(first, 2) == _MEANINGS.get(second, 3)


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """The commonest spelling of each label."""
    return {plain(label): label for label, _ in reversed(Counter(labels).most_common())}


def positives(labels: dict[str, str], chosen: str | None) -> set[str]:
    """Which of the labels, given as `spellings`, become 1."""
    if chosen is not None and plain(chosen) in labels:
        return {plain(chosen)}
    two_sided = labels.keys() <= _MEANINGS.keys() and not {"0", "-1"} <= labels.keys()
    if two_sided and (chosen is None or plain(chosen) in _MEANINGS):
        return {label for label in labels if same_class(label, chosen or "1")}
    listed = ", ".join(sorted(labels.values())[:_LISTED]) + ", …" * (len(labels) > _LISTED)
    cause = "Choose the positive label" if chosen is None else f"No document has the label {chosen}"
    raise RationaleError(f"{cause} (--positive). The labels are {listed}.")


def classes(labels: dict[str, str], positive: set[str]) -> tuple[str, str]:
    """The names of 0 and 1. Numbers name nothing."""
    ones = [labels[each] for each in sorted(positive)]
    zeros = [labels[each] for each in sorted(labels.keys() - positive)]
    if not ones or (
        labels.keys() <= {"0", "1", "-1", "true", "false"} and same_class(ones[0], "1")
    ):
        return "negative", "positive"
    return zeros[0] if len(zeros) == 1 else f"not {ones[0]}", ones[0]
