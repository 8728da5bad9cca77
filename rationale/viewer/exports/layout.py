"""Place a scene's words on a page. Lengths are in points, from the top left."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rationale.viewer.exports import ink
from rationale.viewer.exports.ink import Ink, Inked
from rationale.viewer.scene import Scene

SIZE, SMALL, LINE = 10.0, 8.0, 15.5
_MARGIN, _GUTTER, _SPACE = 8.0, 14.0, 3.6
_TEXT_WIDTH, _WORD_WIDTH, _SCORE_WIDTH = 190.0, 120.0, 88.0
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "L", "R"
_DIRECTIONS = {"L": _LEFT_TO_RIGHT, "R": _RIGHT_TO_LEFT, "AL": _RIGHT_TO_LEFT}
_MIRRORED = dict(zip("()[]{}«»", ")(][}{»«", strict=True))

# The width of a text, from its size and whether it is bold.
Measure = Callable[[str, float, bool], float]


class Word(NamedTuple):
    text: str
    ink: Ink
    gap: str  # the white space after it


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
    """The boxes and horizontal rules of a figure, and its size."""

    def __init__(self, scene: Scene, measure: Measure) -> None:
        self._measure = measure
        self.boxes: list[Box] = []
        widths = [_SCORE_WIDTH if scene.view == "table" else _TEXT_WIDTH] * (len(scene.columns) + 1)
        widths[0] = _WORD_WIDTH if scene.view == "table" else _TEXT_WIDTH
        lefts = [_MARGIN + sum(widths[:n]) + n * _GUTTER for n in range(len(widths))]
        self.width = max(lefts[-1] + widths[-1], 2 * _TEXT_WIDTH) + _MARGIN
        self._places, room = list(zip(lefts, widths, strict=True)), self.width - 2 * _MARGIN

        self.rules = [max(self._heading(*each) for each in self._columns(scene)) + 2]
        for part in scene.parts:
            y = self.rules[-1] + 4
            if part is not scene:
                y = self._flow(_prose(scene.query_name), _MARGIN, y, room, SMALL, bold=True)
            self.rules.append(self._part(part, y) + 3)
        legend = [Word(name, each, "\t") for name, each in ink.legend(scene).items()]
        y = self._flow(legend, _MARGIN, self.rules[-1] + 5, room, SMALL)
        for line in (*scene.remarks, scene.caption):
            y = self._flow(_prose(line), _MARGIN, y + 2, room, SMALL)
        self.height = y + _MARGIN

    def _columns(self, part: Scene) -> list[tuple[Inked, float, float]]:
        return [(each, *at) for each, at in zip(ink.columns(part), self._places, strict=True)]

    def _heading(self, column: Inked, x: float, width: float) -> float:
        y = self._flow(_prose(column.title), x, _MARGIN, width, SIZE, bold=True)
        return self._flow(_prose(column.subtitle), x, y, width, SMALL)

    def _part(self, part: Scene, y: float) -> float:
        """Set the text or the query in every column, and return where it ends."""
        columns = self._columns(part)
        if part.view != "table":
            return max(self._flow(_words(part, each), x, y, width) for each, x, width in columns)
        for position in part.shown:
            y = max(
                self._flow([Word(each.cells[position], each.inks[position], "")], x, y, width)
                for each, x, width in columns
            )
        return y

    def _flow(
        self,
        words: list[Word],
        x: float,
        y: float,
        room: float,
        size: float = SIZE,
        bold: bool = False,
    ) -> float:
        """Set words in lines, and return where the next line would begin."""
        directions = [_direction(word.text) for word in words]
        mirrored = directions.count(_RIGHT_TO_LEFT) > directions.count(_LEFT_TO_RIGHT)
        line: list[Box] = []
        used = 0.0
        for word in words:
            for piece in self._pieces(word.text, room, size, bold):
                width = self._measure(piece, size, bold)
                if line and used + width > room:
                    self.boxes += _in_reading_order(line, x, room, mirrored)
                    line, y, used = [], y + LINE * size / SIZE, 0.0
                line.append(
                    Box(text=piece, x=used, y=y, width=width, ink=word.ink, size=size, bold=bold)
                )
                used += width
            if "\n" in word.gap:
                self.boxes += _in_reading_order(line, x, room, mirrored)
                line, y, used = [], y + 1.4 * LINE * size / SIZE, 0.0
            elif word.gap:
                used += _SPACE * size / SIZE * (3 if word.gap == "\t" and size == SMALL else 1)
        self.boxes += _in_reading_order(line, x, room, mirrored)
        return y + LINE * size / SIZE if line else y

    def _pieces(self, word: str, room: float, size: float, bold: bool) -> list[str]:
        if len(word) == 1 or self._measure(word, size, bold) <= room:
            return [word]
        halves = word[: len(word) // 2], word[len(word) // 2 :]
        return [piece for half in halves for piece in self._pieces(half, room, size, bold)]


def _words(scene: Scene, column: Inked) -> list[Word]:
    last = scene.shown[-1]
    return [Word(scene.words[n], column.inks[n], scene.gaps[n] * (n < last)) for n in scene.shown]


def _prose(text: str) -> list[Word]:
    return [Word(word, Ink(), " ") for word in text.split()]


def _direction(word: str) -> str:
    """Return the direction of a word's first letter, or "." if it has no letter."""
    kinds = (_DIRECTIONS.get(unicodedata.bidirectional(character)) for character in word)
    return next(filter(None, kinds), ".")


def _in_reading_order(line: list[Box], left: float, room: float, mirrored: bool) -> list[Box]:
    """Return a line's boxes in their places. A stretch in the other direction is turned round."""
    other = _LEFT_TO_RIGHT if mirrored else _RIGHT_TO_LEFT
    directions, starts = "".join(_direction(box.text) for box in line), [box.x for box in line]
    for stretch in re.finditer(rf"{other}(\.*{other})+", directions):
        first, last = line[stretch.start()], line[stretch.end() - 1]
        for n in range(*stretch.span()):
            starts[n] = first.x + (last.x + last.width) - (line[n].x + line[n].width)
    return [
        # In right-to-left text, a bracket that stands alone faces the other way.
        replace(box, x=left + room - start - box.width, text=_MIRRORED.get(box.text, box.text))
        if mirrored
        else replace(box, x=left + start)
        for box, start in zip(line, starts, strict=True)
    ]
