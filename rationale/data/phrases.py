"""Find a phrase in a text. A word that is added, dropped or changed is never a match."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

Place = tuple[int, int]  # in characters, with the end excluded

QUOTATION_MARKS = "\"'`´‘’‚‛“”„‟«»‹›「」『』"
QUOTED = re.compile(r'["“]([^"“”\n]+)["”]')
_BETWEEN_QUOTES = re.compile(r"c?(?:\W|\band\b)*+")  # R writes a list as c("a", "b")
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese and Korean: a phrase may end at any letter.
_UNSPACED = re.compile(
    "[\u0e00-\u11ff\u1780-\u17ff\u3040-\u30ff\u3400-\ud7af\U00020000-\U0003ffff]"
)
_REST_OF_A_SYLLABLE = re.compile("[\u1160-\u11ff]")  # in decomposed Korean
_ACCENT = re.compile("[\u0300-\u036f]")
# Signs within a number, and a denial's ending: "5" is not in "3.5", nor "can" in "can't".
_UNBROKEN = re.compile(r"\d+(?:\.\d+|,\d{3}\b)+|n['’]t\b", re.I)
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = set("aeiouy")
# In letters. A shorter word is one such change away from too many others.
_SHORTEST_RESPELLED, _SHORTEST_MISTYPED = 6, 7

# These three are matched against an outline of the text: see `_Outline`.
_WITHIN_A_WORD = re.compile(r"[a-z0_][a-z0]|\S_")
_TERM = re.compile(r"[a-z0][a-z0_]*(?=n't\b)|[a-z0][a-z0_]*|'+|[^ _]_*")
_WORD = re.compile(r"-?0+(?:\.0+)*|[a-z][a-z_]*(?: n't\b|'[a-z_]+| '(?:s|m|d|re|ve|ll)\b)*|#_*")


class _Outline(dict[int, str]):
    """Map each character to one that stands for its kind, for `str.translate`.

    The kinds are a to z for letters, 0 for digits, _ for what belongs to the character before,
    a space, ' for quotation marks, - for dashes, a full stop for punctuation, and # for the rest.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character.isspace() or character == "\N{ZERO WIDTH SPACE}" or category == "Cc":
            kind = " "
        elif category[0] == "M" or category == "Cf" or _REST_OF_A_SYLLABLE.match(character):
            kind = "_"
        elif character.isalnum() and not _UNSPACED.match(character):
            letter = character.lower() if character.isascii() else "a"
            kind = "0" if character.isdecimal() else letter
        elif character in QUOTATION_MARKS:
            kind = "'"
        elif category == "Pd":
            kind = "-"
        else:
            kind = "." if character in ".,;:!?()*…。、，！？" else "#"
        self[code] = kind
        return kind


_OUTLINE = _Outline()


class PhraseFinder:
    """Finds phrases in one text. `word_starts` are further offsets at which words may part."""

    def __init__(self, text: str, word_starts: Container[int] = ()) -> None:
        self.text, self._word_starts = text, word_starts

    def __contains__(self, phrase: str) -> bool:
        return bool(self.places(phrase))

    def places(
        self, phrase: str, *, near: int | None = None, inside_words: bool = False
    ) -> list[Place]:
        """Return where the phrase stands as whole words, in order or nearest to `near` first.

        If it stands nowhere exactly, letter case, spacing, the kind of quotation marks or dashes,
        ligatures and the encoding of accents do not count. `inside_words` is a last resort.
        """
        if not (phrase := phrase.strip()):
            return []
        anywhere = [(start, start + len(phrase)) for start in _occurrences(self.text, phrase)]
        exact = [place for place in anywhere if all(map(self.is_edge, place))]
        found = exact if exact and near is None else sorted({*exact, *self._loosely(phrase)})
        found = [place for place in found if self._inside_terms.isdisjoint(place)]
        found = anywhere if inside_words and not found else found
        return _nearest_first(found, near)

    def respelled(self, phrase: str, *, near: int | None = None) -> list[Place]:
        """Return where the phrase's words stand, whatever their punctuation and spelling."""
        wanted, (words, places) = _cut(phrase, _WORD)[0], self._words
        if not wanted:
            return []
        found = [
            (places[first][0], places[first + len(wanted) - 1][1])
            for first, word in enumerate(words[: max(len(words) - len(wanted) + 1, 0)])
            if word[:1] == wanted[0][:1]
            and all(_is_same_word(each, words[first + n]) for n, each in enumerate(wanted))
        ]
        return _nearest_first(found, near)

    def split(self, cell: str) -> list[str]:
        """Return the phrases of a cell. A sign parts them only if the text lacks it there."""
        if cell in self:
            return [cell]
        quoted = QUOTED.findall(cell) if _BETWEEN_QUOTES.fullmatch(QUOTED.sub(" ", cell)) else []
        if quoted and all(each in self for each in quoted):
            return quoted
        for signs in (r"[|\n]", r"[;\n]", r"[,;|\n]", r"[/;|\n]"):
            phrases = [each.strip() for each in re.split(signs, cell) if each.strip()]
            for unquoted in (phrases, [each.strip(QUOTATION_MARKS) for each in phrases]):
                if all(each in self for each in unquoted):
                    return unquoted
        phrases = re.split(r"[|\n]" if "|" in cell else r"[;\n]", cell)
        return [each.strip() for each in phrases if each.strip()]

    def is_edge(self, offset: int) -> bool:
        """Say whether a phrase may begin or end here, so that "art" is not found in "party"."""
        pair = self.text[max(offset - 1, 0) : offset + 1].translate(_OUTLINE)
        return not _WITHIN_A_WORD.fullmatch(pair) or offset in self._word_starts

    def _loosely(self, phrase: str) -> Iterator[Place]:
        wanted, (joined, starts, places) = _cut(phrase, _TERM)[0], self._terms
        for start in _occurrences(joined, f" {' '.join(wanted)} ") if wanted else ():
            first = bisect_left(starts, start)
            yield places[first][0], places[first + len(wanted) - 1][1]

    @cached_property
    def _inside_terms(self) -> set[int]:
        """The offsets at which a phrase would cut a number or a denial short."""
        found = _UNBROKEN.finditer(self.text)
        inside = (at for each in found for at in range(each.start() + 1, each.end()))
        return {at for at in inside if at not in self._word_starts}

    @cached_property
    def _terms(self) -> tuple[str, list[int], list[Place]]:
        """The words and signs with spaces around them, and their places there and in the text."""
        terms, places = _cut(self.text, _TERM)
        starts = list(accumulate((len(term) + 1 for term in terms), initial=0))
        return f" {' '.join(terms)} ", starts, places

    @cached_property
    def _words(self) -> tuple[list[str], list[Place]]:
        return _cut(self.text, _WORD)


def covers_words(text: str, start: int, end: int) -> bool:
    """Tell whether a span holds more than white space, and neither of its ends is within a word."""
    return bool(text[start:end].strip()) and all(map(PhraseFinder(text).is_edge, (start, end)))


def _nearest_first(places: list[Place], near: int | None) -> list[Place]:
    return places if near is None else sorted(places, key=lambda place: abs(place[0] - near))


def _occurrences(text: str, phrase: str) -> Iterator[int]:
    start = -1
    while (start := text.find(phrase, start + 1)) >= 0:
        yield start


def _cut(text: str, pattern: re.Pattern[str]) -> tuple[list[str], list[Place]]:
    """Return the pieces of a text in their plain form, and their places."""
    places = [match.span() for match in pattern.finditer(text.translate(_OUTLINE))]
    return [_plain(text[start:end]) for start, end in places], places


@lru_cache(maxsize=1 << 16)
def _plain(piece: str) -> str:
    """Return a word or a sign without what only its typesetting adds."""
    kept = [c for c in piece if _OUTLINE[ord(c)] not in " '" and unicodedata.category(c) != "Cf"]
    spelled = "".join("-" if _OUTLINE[ord(c)] == "-" else c for c in kept).replace("İ", "i")
    return unicodedata.normalize("NFKD", spelled).casefold().replace(" ", "") or "'"


def _is_same_word(quoted: str, own: str) -> bool:
    """Say whether two words differ at most in spelling. A number, a prefix or an ending is more."""
    if quoted in (own, _ACCENT.sub("", own)) or own == _ACCENT.sub("", quoted):
        return True
    length = max(len(quoted), len(own))
    if length < _SHORTEST_RESPELLED or quoted[0] != own[0] or not (quoted + own).isalpha():
        return False
    if _plainly_spelled(quoted) == _plainly_spelled(own):
        return True
    from rapidfuzz.distance import OSA  # not at the top, which would slow the app's start

    if length < _SHORTEST_MISTYPED or quoted[-1] != own[-1] or OSA.distance(quoted, own) > 1:
        return False
    # One letter was added or dropped, two were swapped, or a vowel stands for another.
    changed = {letter for letter in quoted + own if quoted.count(letter) != own.count(letter)}
    return len(quoted) != len(own) or changed <= _VOWELS


def _plainly_spelled(word: str) -> str:
    """Drop doubled letters, and what sets British from American spelling."""
    return _DOUBLED.sub(r"\1", word).replace("our", "or").replace("z", "s")
