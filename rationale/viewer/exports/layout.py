"""Place a scene's words on a page. Lengths are in points, from the top left."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rationale.viewer.exports import ink
from rationale.viewer.exports.ink import Ink, Inked
from rationale.viewer.scene import Scene

SIZE, SMALL, LINE = 10.0, 8.0, 15.5
_MARGIN, _GUTTER, _SPACE = 8.0, 14.0, 3.6
_TEXT_WIDTH, _WORD_WIDTH, _SCORE_WIDTH = 190.0, 120.0, 88.0

# The width of a text, from its size and whether it is bold.
Measure = Callable[[str, float, bool], float]
Run = tuple[str, Ink, str]  # a word, its ink, and the white space after it


@dataclass(frozen=True, kw_only=True)
class Box:
    text: str
    x: float
    y: float  # the top of its line
    width: float
    ink: Ink
    size: float
    bold: bool


class Page:
    def __init__(self, scene: Scene, measure: Measure) -> None:
        self._measure = measure
        self.boxes: list[Box] = []
        columns, table = ink.columns(scene), scene.view == "table"
        widths = [_SCORE_WIDTH if table else _TEXT_WIDTH] * len(columns)
        widths[0] = _WORD_WIDTH if table else _TEXT_WIDTH
        lefts = [_MARGIN + sum(widths[:n]) + n * _GUTTER for n in range(len(columns))]
        self.width = max(lefts[-1] + widths[-1], 2 * _TEXT_WIDTH) + _MARGIN
        places = list(zip(columns, lefts, widths, strict=True))

        y = max(self._heading(*place) for place in places) + 2
        self.rules = [y]
        y += 4
        if table:
            for word in scene.shown:
                y = max(
                    self._flow([(c.cells[word], c.inks[word], "")], x, y, w) for c, x, w in places
                )
        else:
            y = max(self._flow(_words(scene, c), x, y, w) for c, x, w in places)
        self.rules.append(y + 3)
        room = self.width - 2 * _MARGIN
        legend = [(name, each, "\t") for name, each in ink.legend(scene).items()]
        y = self._flow(legend, _MARGIN, y + 8, room, SMALL)
        self.height = self._flow(_prose(scene.caption), _MARGIN, y + 2, room, SMALL) + _MARGIN

    def _heading(self, column: Inked, x: float, width: float) -> float:
        y = self._flow(_prose(column.title), x, _MARGIN, width, SIZE, bold=True)
        return self._flow(_prose(column.subtitle), x, y, width, SMALL)

    def _flow(
        self,
        runs: list[Run],
        x: float,
        y: float,
        room: float,
        size: float = SIZE,
        bold: bool = False,
    ) -> float:
        """Set words in lines, and return where the next line would begin."""
        line, used = LINE * size / SIZE, 0.0
        mirrored = _right_to_left(word for word, _, _ in runs)
        for word, each, gap in runs:
            for piece in self._pieces(word, room, size, bold):
                width = self._measure(piece, size, bold)
                if used and used + width > room:
                    y, used = y + line, 0.0
                left = x + (room - used - width if mirrored else used)
                self.boxes.append(
                    Box(text=piece, x=left, y=y, width=width, ink=each, size=size, bold=bold)
                )
                used += width
            if "\n" in gap:
                y, used = y + 1.4 * line, 0.0
            elif gap:
                used += _SPACE * size / SIZE * (3 if gap == "\t" and size == SMALL else 1)
        return y + line if used else y

    def _pieces(self, word: str, room: float, size: float, bold: bool) -> list[str]:
        if len(word) == 1 or self._measure(word, size, bold) <= room:
            return [word]
        halves = word[: len(word) // 2], word[len(word) // 2 :]
        return [piece for half in halves for piece in self._pieces(half, room, size, bold)]


def _words(scene: Scene, column: Inked) -> list[Run]:
    last = scene.shown[-1]
    return [(scene.words[n], column.inks[n], scene.gaps[n] * (n < last)) for n in scene.shown]


def _prose(text: str) -> list[Run]:
    return [(word, Ink(), " ") for word in text.split()]


def _right_to_left(words: Iterable[str]) -> bool:
    """By the first letter that has a direction, as a browser's dir="auto" decides."""
    kinds = (unicodedata.bidirectional(character) for word in words for character in word)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)
