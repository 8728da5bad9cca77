"""Match another's labels to a dataset's classes: by name, or as the user says. Never by order."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from rationale.errors import RationaleError

_MEANINGS = {
    **dict.fromkeys(("1", "+1", "true", "yes", "pos", "positive"), 1),
    **dict.fromkeys(("0", "-1", "false", "no", "neg", "negative"), 0),
}
_ABSTENTION = re.compile(
    r"un(sure|certain|clear|known|decided|determined|labell?ed)|not.sure|maybe|ambiguous|n/a|\?+|"
    r"skip(ped)?|abstain(ed)?|refus(ed?|al)|no.answer|time(d.)?out|"
    r".*(?<![a-z])(can.?t|can.?not|could.?not|do.?n.?t|do.not|unable.to)."
    r"(tell|say|decide|know|determine|classify|answer|help)\b.*"
)
# What a script writes where a call went wrong. Each can also be a class, as "error" often is.
_FAILURE = re.compile(r"(\w+[ _-]?)?error(:.*)?|fail(ed|ure)|invalid|null|nan")
_SHORTEST_ABBREVIATION = 3  # "neu" stands for "neutral"
_NUMBER = re.compile(r"(?:label_)?([-+]?\d+)")  # transformers calls an unnamed label LABEL_0
_JOINING = re.compile(r"(?<=[^\W\d])[\s_-]+(?=\w)|(?<=\w)[\s_-]+(?=[^\W\d])")


@lru_cache(maxsize=4096)
def plain(label: str) -> str:
    """Return a label without letter case or a closing full stop, and 1.0 as 1."""
    label = unicodedata.normalize("NFKC", label).strip().casefold().rstrip(".") or label
    label = label.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    whole, _, fraction = label.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdecimal() and not fraction.strip("0") else label


def meaning(label: str) -> int | None:
    """Return 1 or 0 for a label such as "yes" or "negative", and None for any other."""
    return _MEANINGS.get(plain(label))


def same_class(first: str, second: str) -> bool:
    has_meaning = meaning(first) is not None
    return plain(first) == plain(second) or (has_meaning and meaning(first) == meaning(second))


def abstains(label: str) -> bool:
    """Tell whether a label, such as "unsure", declines to name a class."""
    return bool(_ABSTENTION.fullmatch(plain(label)))


def is_number(label: str) -> bool:
    """Tell whether a label is a mere number, such as 3 or LABEL_3."""
    return bool(_NUMBER.fullmatch(plain(label)))


def named(name: str, candidates: Sequence[str]) -> int | None:
    """Return the position of the one candidate with this name, or None.

    Case and the signs that join words do not count. A word may be abbreviated, as "pos" is.
    """
    for is_same in (str.__eq__, _spelled_alike, _abbreviated):
        if found := [n for n, each in enumerate(candidates) if is_same(name, each)]:
            return found[0] if len(found) == 1 else None
    return None


def _spelled_alike(first: str, second: str) -> bool:
    return _JOINING.sub("", plain(first)) == _JOINING.sub("", plain(second))


def _abbreviated(first: str, second: str) -> bool:
    short, long = sorted((plain(first), plain(second)), key=len)
    if len(short) < _SHORTEST_ABBREVIATION or not long.isalpha():
        return False
    # "hatefree" and "toxicless" extend a name too, and mean its opposite.
    return long.startswith(short) and not long.endswith(("free", "less"))


class LabelMatcher:
    """`given` is the user's word: the other side's label by class, or several with | between."""

    def __init__(self, classes: Sequence[str], given: Mapping[str, str] | None = None) -> None:
        self.classes = classes
        self.given: dict[str, int] = {}
        for name, labels in (given or {}).items():
            for label in (labels, *labels.split("|")):
                if self.given.setdefault(label, self.own(name)) != self.own(name):
                    raise RationaleError(f"The label {label} is given twice. Give it to one class.")

    def own(self, name: str) -> int:
        """Return the class that the user means by one of the dataset's own names."""
        if (found := named(name, self.classes)) is None:
            known = ", ".join(self.classes)
            raise RationaleError(f"The dataset has no class {name}. Choose one of {known}.")
        return found

    @property
    def has_rest(self) -> bool:
        """Whether the first of two classes is all that is not the second."""
        return len(self.classes) == 2 and self.classes[0] == f"not {self.classes[1]}"

    @property
    def singles_out(self) -> bool:
        """Whether class 1 of two is meant to stand against all of a model's other labels."""
        return self.has_rest or (len(self.classes) == 2 and 1 in self.given.values())

    def find(self, label: str) -> int | None:
        """Return the class that one label stands for, or None if nothing says which."""
        for theirs, ours in self.given.items():
            if _spelled_alike(label, theirs) or _number(label) == _number(theirs) != "":
                return ours
        found = self._by_number(label) if is_number(label) else self._by_name(label)
        return None if found in self.given.values() else found

    def _by_name(self, label: str) -> int | None:
        found, meanings = named(label, self.classes), list(map(meaning, self.classes))
        if found is None and meanings in ([0, 1], [1, 0]) and meaning(label) is not None:
            return meanings.index(meaning(label))
        return found

    def _by_number(self, label: str) -> int | None:
        """Find a class that is called by this number, unless the two sides count differently."""
        numbers = list(map(_number, self.classes))
        if any(_number(theirs) not in ("", numbers[ours]) for theirs, ours in self.given.items()):
            return None
        if (found := named(label, self.classes)) is not None:
            return found
        from_zero = set(numbers) == set(map(str, range(len(numbers))))  # as LABEL_0 counts
        return numbers.index(_number(label)) if from_zero and _number(label) in numbers else None

    def match(self, labels: Sequence[str]) -> list[int | None]:
        """Return the class of each of a model's labels, which are all that it has.

        Of two labels for two classes, one settles the other.
        """
        found = list(map(self.find, labels))
        is_whole = None not in found and len(labels) == len(self.classes)
        if not is_whole:  # the 1 of labels 0 and 1 is not the 1 of classes 1 and 2
            found = [
                None if is_number(label) and each not in self.given.values() else each
                for label, each in zip(labels, found, strict=True)
            ]
        found = [each if found.count(each) == 1 else None for each in found]
        known = [each for each in found if each is not None]
        if len(labels) == len(self.classes) == 2 and len(known) == 1:
            return [1 - known[0] if each is None else each for each in found]
        return found

    def among(self, used: Collection[str]) -> "LabelMatcher":
        """Return the matcher for a file whose rows use these labels, which need not be classes.

        If they are two, and the user has named one, the other is the other class, unless it
        declines to answer or may stand for a failure.
        """
        labels = [
            label
            for name, label in {plain(each): each for each in used}.items()
            if self.find(label) is not None or not (abstains(name) or _FAILURE.fullmatch(name))
        ]
        if len(labels) != 2 or not (self.given or self.has_rest):
            return self
        wider = LabelMatcher(self.classes)
        pairs = zip(labels, self.match(labels), strict=True)
        wider.given = self.given | {label: each for label, each in pairs if each is not None}
        return wider


def likeliest(labels: Sequence[int], probabilities: Sequence[float] | None) -> int:
    """Return the most probable of these labels, or the first if there are no probabilities."""
    return max(labels, key=lambda label: probabilities[label] if probabilities else 0)


def _number(label: str) -> str:
    found = _NUMBER.fullmatch(plain(label))
    return found[1] if found else ""
