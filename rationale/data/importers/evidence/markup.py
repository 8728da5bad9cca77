"""Read evidence that is marked within a text: by tags, HTML, stars or brackets."""

import re
from collections.abc import Callable
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate, takewhile

from rationale.data.importers.record import UNNAMED, GivenSpan
from rationale.data.tables.cells import BadRecordError, shorten

_TAG = re.compile(r"<(/?)(pos|neg|evidence|rationale|mark|hl)>|(\[\[)|(\]\])", re.IGNORECASE)
# <any>words</any>, also with its signs escaped, or [any]words[/any].
PAIRED = re.compile(
    r"(?:<|&lt;|(?P<square>\[))(?P<name>[^\W\d][\w:-]{0,40})(?: [^<>\[\]&]{0,200})?(?:>|&gt;|\])"
    r"(?P<words>(?(square)[^\[]|(?!&lt;)[^<])*+)(?:<|&lt;|\[)/(?P=name)(?:>|&gt;|\])"
)
_STARRED = re.compile(r"(?<![\w*])(\*{1,2})(?P<words>[^\s*](?:[^*\n]{0,300}[^\s*])?)\1(?![\w*])")
# [words], {words}, <<words>> and the like, perhaps with a label: [words](label), {words|label}.
_BRACKETED = re.compile(
    r"(?:[\[{⟦【]|==|<<|@@)(?![\d\s,–-]++\])(?P<words>[^\[\]{}⟦⟧【】<>=@#|\n]{1,300}+)"
    r"(?:\|[\w:-]{1,40})?(?:[\]}⟧】]|==|>>|@@|##)(?:\([\w:-]{1,40}\))?"
)
_TAGGED_WORD = re.compile(r"(\S+?)(?:\|[^|]+\||[/|_])(?:O|0|(1|[BI])(?:-(\S+))?)")  # or word|NN|O
_SIGNS = {"stars": re.compile(r"(\*)"), "brackets": re.compile(r"([\[\]{}<>⟦⟧【】«»_=~^#|])")}
_HIGHLIGHTED = re.compile(
    r"(?<!in)(?<!un)(?<!de)(?<!no-)(?<!non-)(?<!not-)"
    r"(active|highlight|selected|\bmark|evidence|rationale|\bhl\b|background)"
)
_PLAIN_CLASSES = re.compile(
    r"(?:\s|-|_|\d|word|token|tok|text|plain|normal|sentence|w|(?:in|un|de|no)\S+)*+"
)
_NOT_MARKUP = re.compile(r"<(?!/?(span|mark|strong|em|font|b|i|u)\b)")
_EMPHASIS = frozenset(["b", "strong", "em", "i", "u", "font"])
_BLOCKS = frozenset(["p", "div", "br", "li", "tr", "td", "h1", "h2", "h3", "h4", "h5", "h6"])
_UNSEEN = frozenset(["head", "script", "style", "title"])
_VOID = frozenset(["br", "hr", "img", "meta", "link", "input"])

Unmarked = tuple[str, list[GivenSpan]]  # the text without its markup, and what the markup marked


def _without_tags(text: str) -> Unmarked:
    """Read tags such as <evidence>…</evidence>, <POS>…</POS> or [[…]]."""
    kept, marks, position, length = [], [], 0, 0
    opened: tuple[int, str] | None = None
    for match in _TAG.finditer(text):
        kept.append(text[position : match.start()])
        length, position = length + len(kept[-1]), match.end()
        closes, label = bool(match[1] or match[4]), (match[2] or UNNAMED).lower()
        if closes != (opened is not None) or (opened and opened[1] != label):
            raise BadRecordError(f"the tag {match[0]} at character {match.start()} has no partner.")
        if opened:
            marks.append(GivenSpan(opened[0], length, label))
        opened = None if closes else (length, label)
    if opened:
        raise BadRecordError(f"the tag <{opened[1]}> is never closed.")
    return "".join([*kept, text[position:]]), marks


def is_evidence_tag(name: str) -> bool:
    return _TAG.fullmatch(f"<{name}>") is not None


def _without_pairs(pair: re.Pattern[str], text: str) -> Unmarked:
    """Read *stars*, [brackets] or <any>paired tags</any>. A sign without a partner stays."""
    kept, marks, position, length = [], [], 0, 0
    for match in pair.finditer(text):
        kept += [text[position : match.start()], match["words"]]
        length, position = length + len(kept[-2]) + len(kept[-1]), match.end()
        label = match.groupdict().get("name", UNNAMED)
        marks.append(GivenSpan(length - len(kept[-1]), length, label))
    return "".join([*kept, text[position:]]), marks


def _without_word_tags(text: str) -> Unmarked:
    """Read a/O good/B film/O. A text stays as it is unless each of its words has a tag."""
    words = list(takewhile(bool, map(_TAGGED_WORD.fullmatch, text.split())))
    if len(words) < len(text.split()):
        return text, []
    marks, plain = [], ""
    for word in filter(None, words):
        if word[2]:
            marks.append(GivenSpan(len(plain), len(plain) + len(word[1]), word[3] or UNNAMED))
        plain += f"{word[1]} "
    return plain.rstrip(), marks


Attributes = list[tuple[str, str | None]]


def _is_highlight(tag: str, attributes: Attributes) -> bool:
    looks = " ".join(value or "" for name, value in attributes if name in ("class", "style"))
    return tag in ("mark", "highlight") or bool(_HIGHLIGHTED.search(looks.lower()))


def _is_emphasis(tag: str, attributes: Attributes) -> bool:
    """Tell whether an element stands out in any way: bold, coloured, or by a class of its own."""
    given = {name: (value or "").lower() for name, value in attributes}
    has_class = not _PLAIN_CLASSES.fullmatch(given.get("class", ""))
    return tag in _EMPHASIS or (tag == "span" and (has_class or "style" in given))


class _Page(HTMLParser):
    """Gathers the text that a browser would show, and the spans of the wanted elements."""

    def __init__(self, is_wanted: Callable[[str, Attributes], bool]) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.marks: list[GivenSpan] = []
        self._is_wanted, self._length, self._unseen = is_wanted, 0, 0
        self._open: dict[str, list[int | None]] = {}  # by tag: where each wanted element began

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self._unseen += tag in _UNSEEN
        if tag in _BLOCKS and self.pieces and not self.pieces[-1][-1].isspace():
            self.handle_data("\n")
        if tag not in _VOID:
            start = self._length if self._is_wanted(tag, attrs) else None
            self._open.setdefault(tag, []).append(start)

    def handle_endtag(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN and self._unseen > 0
        start = self._open[tag].pop() if self._open.get(tag) else None
        if start is not None and start < self._length:
            self.marks.append(GivenSpan(start, self._length))

    def handle_data(self, data: str) -> None:
        if data and not self._unseen and (self.pieces or (data := data.lstrip())):
            self.pieces.append(data)
            self._length += len(data)


def without_html(
    text: str, is_wanted: Callable[[str, Attributes], bool] = _is_highlight
) -> Unmarked:
    page = _Page(is_wanted)
    try:
        page.feed(text)
        page.close()
    except AssertionError as error:  # how the parser reports a broken declaration
        raise BadRecordError(f"its HTML cannot be read ({error}).") from error
    return "".join(page.pieces), page.marks


REMOVERS: dict[str, Callable[[str], Unmarked]] = {
    "tags": _without_tags,
    "html": without_html,
    "html-emphasis": partial(without_html, is_wanted=_is_emphasis),
    "any-tags": partial(_without_pairs, PAIRED),
    "stars": partial(_without_pairs, _STARRED),
    "brackets": partial(_without_pairs, _BRACKETED),
    "tagged-words": _without_word_tags,
}
FORMS = tuple(REMOVERS)
# The share of the texts that must hold these signs, since ordinary prose has them too.
ALSO_IN_PROSE = {"stars": 1 / 3, "brackets": 1 / 2, "tagged-words": 1 / 3}


def spans_in_copy(form: str, copy: str, text: str) -> list[GivenSpan]:
    """Return the marks of a marked-up copy as places in the text. Only white space may differ."""
    if len(copy) < len(letters := "".join(text.split())):
        raise BadRecordError(f"the marked copy {shorten(copy)} is shorter than the text.")
    found = _between_signs(_SIGNS[form], copy, letters) if form in _SIGNS else None
    if found is None:
        found = _within_markup(form, copy, letters)
    if found is None and form.startswith("html"):  # the text's own < and & were not escaped
        found = _within_markup(form, _NOT_MARKUP.sub("&lt;", copy.replace("&", "&amp;")), letters)
    if found is None:
        raise BadRecordError(
            f"the marked copy {shorten(copy)} differs from the text {shorten(text)}, or one of "
            "its marks has no partner. Correct it."
        )
    places = [n for n, character in enumerate(text) if not character.isspace()] if found else []
    return [
        GivenSpan(places[m.start], places[m.end - 1] + 1, m.label) for m in found if m.start < m.end
    ]


def _within_markup(form: str, copy: str, letters: str) -> list[GivenSpan] | None:
    """Return the marks, counted in letters, or None if the copy is of another text."""
    plain, marks = REMOVERS[form](copy)
    if "".join(plain.split()) != letters:
        return None
    before = [0, *accumulate(not character.isspace() for character in plain)]
    return [GivenSpan(int(before[each.start]), int(before[each.end]), each.label) for each in marks]


def _between_signs(signs: re.Pattern[str], copy: str, letters: str) -> list[GivenSpan] | None:
    """Return the marks, counted in letters. A sign is markup where the text does not have it."""
    marks, position, opened = [], 0, None
    for word in copy.split():
        previous = ""  # the markup just read, since a doubled sign, as in **word**, is one
        for number, piece in enumerate(signs.split(word)):
            if letters.startswith(piece, position):
                position, previous = position + len(piece), "" if piece else previous
            elif number % 2 == 0:
                return None
            elif piece != previous:
                if opened is not None:
                    marks.append(GivenSpan(opened, position))
                opened, previous = position if opened is None else None, piece
    return marks if opened is None and position == len(letters) else None
