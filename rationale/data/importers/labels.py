"""Turn a file's labels into classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from rationale.data.importers.choices import ChoiceNeededError, listed
from rationale.data.importers.record import Reading
from rationale.data.task import Task

MAX_CLASSES = 100
_MEANINGS = {
    **dict.fromkeys(("1", "+1", "true", "yes", "pos", "positive"), 1),
    **dict.fromkeys(("0", "-1", "false", "no", "neg", "negative"), 0),
}
_VERDICTS = re.compile(
    r"pos|neg|positiv[eo]?|negativ[eo]?|good|bad|spam|ham|toxic|hate.*|offensive|entailment|"
    r"contradiction|supports?|refutes?|fake|real|(in)?correct"
)
_DENIAL = re.compile(r"(?:not|non|no|un|in)[ _-]?(.+)")
_JOINED = re.compile(r"\s*[#|;,]\s*")  # what stands between the labels of one document
_NO_LABEL = ("-", "?", "n/a", "nan", "null")
_FRACTION = re.compile(r"-?\d*[.,]\d+")


@lru_cache(maxsize=4096)
def plain(label: str) -> str:
    """Return a label without letter case or a closing full stop, and 1.0 as 1."""
    label = unicodedata.normalize("NFKC", label).strip().casefold().rstrip(".") or label
    whole, _, fraction = label.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdecimal() and not fraction.strip("0") else label


def meaning(label: str) -> int | None:
    """Return 1 or 0 for a label such as "yes" or "negative", and None for any other."""
    return _MEANINGS.get(plain(label))


def same_class(first: str, second: str) -> bool:
    has_meaning = meaning(first) is not None
    return plain(first) == plain(second) or (has_meaning and meaning(first) == meaning(second))


def are_verdicts(values: Iterable[str]) -> bool:
    """Tell whether a few distinct values are words that labels are known to use."""
    distinct = set(map(plain, values))
    return len(distinct) < 6 and any(map(_VERDICTS.fullmatch, distinct))


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """Return the commonest spelling of each label."""
    return {plain(label): label for label, _ in reversed(Counter(labels).most_common())}


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    numbers: Mapping[str, int]  # by plain label; one that is missing stands for "no label"


def classes(labels: dict[str, str], with_evidence: Collection[str], reading: Reading) -> Classes:
    """Return the classes of the labels, given as `spellings`.

    `with_evidence` holds the labels that any document with evidence has.
    """
    if known := reading.header.get("classes"):
        numbers = {str(number): number for number in range(len(known))}
        if unknown := sorted(labels.keys() - numbers.keys()):
            raise ChoiceNeededError(f"The label {unknown[0]} is none of its {len(known)} classes.")
        if reading.format == "rationale" or reading.choices.positive is None:
            return Classes(tuple(known), numbers)
        labels = {label: known[int(label)] for label in labels}
    parts = {label: _JOINED.split(spelling) for label, spelling in labels.items()}
    single = spellings(part for each in parts.values() for part in each if part)
    is_joined = any(
        len(each) > 1 and labels.keys() & set(map(plain, each)) for each in parts.values()
    )
    reading.labels = sorted((single if is_joined else labels).values(), key=_order)
    if (chosen := reading.choices.positive) is not None:
        found = {key for key, name in labels.items() if plain(chosen) in (key, plain(name))}
        if is_joined and plain(chosen) in single:
            ones = {label for label in labels if plain(chosen) in map(plain, parts[label])}
            name = single[plain(chosen)]
            return Classes((f"not {name}", name), {label: int(label in ones) for label in labels})
        if not found and _is_two_sided(labels) and meaning(chosen) is not None:
            found = {label for label in labels if same_class(label, chosen)}
        elif not found:
            raise _needs_positive(f"No document has the label {chosen}", reading)
        return _one_against_the_rest(labels, found, reading)
    labels = {key: name for key, name in labels.items() if key not in _NO_LABEL} or labels
    if _is_two_sided(labels):
        return _one_against_the_rest(labels, {k for k in labels if meaning(k) == 1}, reading)
    if is_joined:
        raise _needs_positive(
            "Some documents have several labels. Choose the positive label", reading
        )
    if len(labels) > MAX_CLASSES or any(map(_FRACTION.fullmatch, labels)):
        raise ChoiceNeededError(
            f"The labels {listed(reading.labels)} are ratings or free text, not at most "
            f"{MAX_CLASSES} classes. Group them into classes, or name another column "
            "(--label-column).",
            "label_column",
        )
    ordered = sorted(labels, key=_order)
    if len(labels) > 2:
        return Classes(
            tuple(map(labels.__getitem__, ordered)), {k: n for n, k in enumerate(ordered)}
        )
    positive = _likely_positive(ordered, with_evidence, reading)
    reading.note(f"The positive label is {labels[positive]}. To choose the other, use --positive.")
    return _one_against_the_rest(labels, {positive}, reading)


def _order(label: str) -> tuple[float, str]:
    return int(label[:18]) if re.fullmatch(r"-?\d+", label) else float("inf"), label.casefold()


def _is_two_sided(labels: Collection[str]) -> bool:
    return all(each in _MEANINGS for each in labels) and not {"0", "-1"} <= set(labels)


def _likely_positive(pair: list[str], with_evidence: Collection[str], reading: Reading) -> str:
    """Return the label that the evidence speaks for. If both have evidence, only the user knows."""
    denied = [
        found[1] for label in pair if (found := _DENIAL.fullmatch(label)) and found[1] in pair
    ]
    holding = [label for label in pair if label in with_evidence]
    if len(pair) == 2 and (denied or len(holding) < 2):
        return (denied or holding or pair[1:])[0]
    raise _needs_positive("Choose the positive label, which the evidence is to speak for", reading)


def _needs_positive(cause: str, reading: Reading) -> ChoiceNeededError:
    message = f"{cause} (--positive). The labels are {listed(reading.labels)}."
    return ChoiceNeededError(message, "positive", reading.labels)


def _one_against_the_rest(labels: dict[str, str], positive: set[str], reading: Reading) -> Classes:
    ones = [labels[each] for each in sorted(positive)]
    zeros = [labels[each] for each in sorted(labels.keys() - positive)]
    if len(zeros) > 1:
        reading.counted[f"{{}} labels count as negative: {listed(zeros)}."] = len(zeros)
    reading.found["positive"] = ones[0] if ones else None
    are_numbers = set(map(plain, labels.values())) <= {"0", "1", "-1", "true", "false"}
    if not ones or (are_numbers and meaning(ones[0]) == 1):  # numbers name nothing
        names = Task.classes
    else:
        names = (zeros[0] if len(zeros) == 1 else f"not {ones[0]}", ones[0])
    return Classes(names, {label: int(label in positive) for label in labels})
