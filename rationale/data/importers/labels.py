"""Turn a file's labels into classes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from rationale.data.class_matching import abstains, meaning, named, plain, same_class
from rationale.data.importers.record import Account
from rationale.data.tables.questions import ChoiceNeededError, listed
from rationale.data.task import Task

MAX_CLASSES = 1000
_MOST_WORDS = 8  # of a label, on average; longer ones are free text
_DENIAL = re.compile(r"(?:not|non|no|un|in)[ _-]?(.+)")
_JOINED = re.compile(r"\s*[#|;,]\s*")  # what stands between the labels of one document
_NO_LABEL = ("-", "?", "n/a", "nan", "null")
_ANSWERS = ({"yes", "no"}, {"true", "false"}, {"1", "0", "-1"}, {"spam", "ham"}, {"real", "fake"})
_FRACTION = re.compile(r"-?\d*[.,]\d+")


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """Return the commonest spelling of each label."""
    return {plain(label): label for label, _ in reversed(Counter(labels).most_common())}


# The classes, and the number of each plain label. A label that is missing stands for "no label".
Numbered = tuple[tuple[str, ...], Mapping[str, int]]


def classes(labels: dict[str, str], with_evidence: Collection[str], account: Account) -> Numbered:
    """Return the classes of the labels, given as `spellings`.

    `with_evidence` holds the labels that any document with evidence has.
    """
    if known := account.header.get("classes"):
        numbers = {str(number): number for number in range(len(known))}
        if unknown := sorted(labels.keys() - numbers.keys()):
            cause = f"The label {unknown[0]} is none of its {len(known)} classes."
            raise ChoiceNeededError(cause, "label_column")
        if account.format == "rationale" or account.choices.positive is None:
            return tuple(known), numbers
        labels = {label: known[int(label)] for label in labels}
    parts = {label: list(filter(None, _JOINED.split(name))) for label, name in labels.items()}
    single = spellings(part for each in parts.values() for part in each)
    is_joined = any(
        len(each) > 1 and labels.keys() & set(map(plain, each)) for each in parts.values()
    )
    account.labels = sorted((single if is_joined else labels).values(), key=_order)
    if (chosen := account.choices.positive) is not None:
        if is_joined and plain(chosen) in single:
            ones = {label for label in labels if plain(chosen) in map(plain, parts[label])}
            name = single[plain(chosen)]
            numbers = {label: int(label in ones) for label in _given(labels)}
            return (f"not {name}", name), numbers
        found = _called(chosen, labels)
        if not found and not (meaning(chosen) is not None and _is_two_sided(labels)):
            raise _needs_positive(f"No document has the label {chosen}", account)
        return _one_against_the_rest(_with_negatives(labels, found, account), found, account)
    if account.choices.negative is not None:
        raise _needs_positive("Negative labels need a positive one. Choose it", account)
    labels = _given(labels) or labels
    if _is_two_sided(labels):
        return _one_against_the_rest(labels, {k for k in labels if meaning(k) == 1}, account)
    if is_joined:
        raise _needs_positive("Some documents have several labels. Choose the positive", account)
    is_prose = len(" ".join(labels).split()) > _MOST_WORDS * len(labels)
    if len(labels) > MAX_CLASSES or is_prose or any(map(_FRACTION.fullmatch, labels)):
        cause = f"over {MAX_CLASSES:,}" if len(labels) > MAX_CLASSES else "ratings or free text"
        advice = "Group them into classes, or name another field."
        message = f"The labels {listed(account.labels)} are {cause}. {advice}"
        raise ChoiceNeededError(message, "label_column")
    ordered = sorted(labels, key=_order)
    if len(labels) > 2:
        return tuple(map(labels.__getitem__, ordered)), {k: n for n, k in enumerate(ordered)}
    positive = _likely_positive(ordered, with_evidence, account)
    account.counted[f"The positive label is {labels[positive]}."] = 0
    return _one_against_the_rest(labels, {positive}, account)


def _given(labels: dict[str, str]) -> dict[str, str]:
    """Return the labels without the signs for a missing one. Beside "+", a "-" is a label."""
    missing = set(_NO_LABEL) - ({"-"} if "+" in labels else set())
    return {key: name for key, name in labels.items() if key not in missing}


def _called(name: str, labels: dict[str, str]) -> set[str]:
    """Return the labels that the user means: by name, by meaning, or by number in an export."""
    if (position := named(name, list(labels.values()))) is not None:
        return {list(labels)[position]}
    if _is_two_sided(_given(labels)):
        return {label for label in labels if same_class(label, name)}
    return {plain(name)} & labels.keys()


def _with_negatives(labels: dict[str, str], positive: set[str], account: Account) -> dict[str, str]:
    """Return the positive labels and the negative ones. Any other is no label."""
    account.found["positive"] = next((labels[each] for each in positive), None)
    if (chosen := account.choices.negative) is not None:
        found = [_called(name, labels) - positive for name in chosen]
        if not found or not all(found):
            message = f"The negative labels must be other labels of {listed(account.labels)}"
            raise ChoiceNeededError(f"{message}.", "negative")
        return {key: name for key, name in labels.items() if key in positive.union(*found)}
    others = {key: plain(name) for key, name in _given(labels).items() if key not in positive}
    others = {k: name for k, name in others.items() if not abstains(name)} or others
    for one in (plain(labels[each]) for each in positive):
        opposites = [key for key, name in others.items() if _are_opposites(one, name, labels)]
        if opposites and len(others) > 1:
            names = [labels[each] for each in others]
            raise ChoiceNeededError(
                f"Beside {one} and its opposite there are further labels. Name the negative ones, "
                f"of {listed(names)}; any other counts as no label.",
                "negative",
                names,
                negative=tuple(labels[each] for each in opposites),
            )
    return {key: name for key, name in labels.items() if key in positive or key in others}


def _are_opposites(first: str, second: str, labels: Collection[str]) -> bool:
    """Tell whether two labels are yes and no, or X and "not X", which leave room for no third."""
    is_denial = (found := _DENIAL.fullmatch(second)) is not None and found[1] == first
    is_scale = second.isdecimal() and "2" in labels
    return is_denial or (not is_scale and any({first, second} <= each for each in _ANSWERS))


def _order(label: str) -> tuple[float, str]:
    return int(label[:18]) if re.fullmatch(r"-?\d+", label) else float("inf"), label.casefold()


def _is_two_sided(labels: Collection[str]) -> bool:
    return None not in map(meaning, labels) and not {"0", "-1"} <= set(labels)


def _likely_positive(pair: list[str], with_evidence: Collection[str], account: Account) -> str:
    """Return the X of X and "not X", or the only label that has evidence. Otherwise ask."""
    denied = [
        found[1] for label in pair if (found := _DENIAL.fullmatch(label)) and found[1] in pair
    ]
    holding = [label for label in pair if label in with_evidence]
    if len(pair) == 2 and (denied or len(holding) == 1):
        return (denied or holding)[0]
    raise _needs_positive("Choose the positive label, which the evidence is to speak for", account)


def _needs_positive(cause: str, account: Account) -> ChoiceNeededError:
    message = f"{cause}. The labels are {listed(account.labels)}."
    best = None if account.choices.positive else account.labels[-1]
    return ChoiceNeededError(message, "positive", account.labels, positive=best)


def _one_against_the_rest(labels: dict[str, str], positive: set[str], account: Account) -> Numbered:
    ones = [labels[each] for each in sorted(positive)]
    zeros = [labels[each] for each in sorted(labels.keys() - positive)]
    if len(zeros) > 1 and account.choices.negative is None:
        account.counted[f"{{}} labels count as negative: {listed(zeros)}."] = len(zeros)
    account.found["positive"], account.negative = ones[0] if ones else None, zeros
    are_numbers = set(map(plain, labels.values())) <= {"0", "1", "-1", "true", "false"}
    if not ones or (are_numbers and meaning(ones[0]) == 1):  # numbers name nothing
        names = Task.classes
    else:
        names = (zeros[0] if len(zeros) == 1 else f"not {ones[0]}", ones[0])
    return names, {label: int(label in positive) for label in labels}
