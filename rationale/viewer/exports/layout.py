"""Place a scene's words on a page. Lengths are in points, from the top left."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rationale.viewer.exports import ink
from rationale.viewer.exports.ink import Ink, Inked
from rationale.viewer.scene import Scene
from rationale.viewer.segment import Segment

SIZE, SMALL, LINE = 10.0, 8.0, 15.5
_MARGIN, _GUTTER, _SPACE = 8.0, 14.0, 3.6
_PARAGRAPH = 1.4  # lines
_TEXT_WIDTH, _WORD_WIDTH, _SCORE_WIDTH = 190.0, 120.0, 88.0
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "L", "R"
_DIRECTIONS = {"L": _LEFT_TO_RIGHT, "R": _RIGHT_TO_LEFT, "AL": _RIGHT_TO_LEFT}
_MIRRORED = dict(zip("()[]{}«»", ")(][}{»«", strict=True))

# The width of a text, from its size and whether it is bold.
Measure = Callable[[str, float, bool], float]

Slot = tuple[float, float]  # the left edge and the width of a column


class Word(NamedTuple):
    text: str
    ink: Ink
    gap: str  # the white space after it


@dataclass(frozen=True)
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
        self._measure, self._scene = measure, scene
        self.boxes: list[Box] = []
        is_table = scene.view == "table"
        first, other = (_WORD_WIDTH, _SCORE_WIDTH) if is_table else (_TEXT_WIDTH, _TEXT_WIDTH)
        widths = [first, *(other for _ in scene.columns)]
        lefts = [_MARGIN + sum(widths[:n]) + n * _GUTTER for n in range(len(widths))]
        self.width = max(lefts[-1] + widths[-1], 2 * _TEXT_WIDTH) + _MARGIN
        self._places = list(zip(lefts, widths, strict=True))
        whole = _MARGIN, self.width - 2 * _MARGIN

        self.rules = [max(self._heading(*each) for each in self._columns(scene.text)) + 2]
        for segment, shown in scene.passages:
            y = self._flow(_prose(segment.name), whole, self.rules[-1] + 4, SMALL, bold=True)
            self.rules.append(self._segment(segment, shown, y) + 3)
        legend = [Word(name, each, "\t") for name, each in ink.legend(scene).items()]
        y = self._flow(legend, whole, self.rules[-1] + 5, SMALL)
        for line in (*scene.remarks, scene.caption):
            y = self._flow(_prose(line), whole, y + 2, SMALL)
        self.height = y + _MARGIN

    def _columns(self, segment: Segment) -> list[tuple[Inked, Slot]]:
        return list(zip(ink.columns(self._scene, segment), self._places, strict=True))

    def _heading(self, column: Inked, slot: Slot) -> float:
        y = self._flow(_prose(column.title), slot, _MARGIN, bold=True)
        return self._flow(_prose(column.subtitle), slot, y, SMALL)

    def _segment(self, segment: Segment, shown: range, y: float) -> float:
        """Set a segment in every column, and return where it ends. A table has a word a row."""
        columns, is_table = self._columns(segment), self._scene.view == "table"

        def words(column: Inked, row: Sequence[int]) -> list[Word]:
            texts = column.cells if is_table else segment.words
            gaps = [*segment.gaps[row[0] : row[-1]], ""]
            return [Word(texts[n], column.inks[n], gap) for n, gap in zip(row, gaps, strict=True)]

        for row in [[n] for n in shown] if is_table else [shown]:
            y = max(self._flow(words(column, row), slot, y) for column, slot in columns)
        return y

    def _flow(
        self, words: list[Word], slot: Slot, y: float, size: float = SIZE, bold: bool = False
    ) -> float:
        """Set words in lines, and return where the next line would begin."""
        directions = [_direction(word.text) for word in words]
        mirrored = directions.count(_RIGHT_TO_LEFT) > directions.count(_LEFT_TO_RIGHT)
        line: list[Box] = []
        (left, room), used, height = slot, 0.0, LINE * size / SIZE
        for word in words:
            for piece in self._pieces(word.text, room, size, bold):
                width = self._measure(piece, size, bold)
                if line and used + width > room:
                    self.boxes += _in_reading_order(line, left, room, mirrored)
                    line, y, used = [], y + height, 0.0
                line.append(Box(piece, used, y, width, word.ink, size, bold))
                used += width
            if "\n" in word.gap:
                self.boxes += _in_reading_order(line, left, room, mirrored)
                line, y, used = [], y + _PARAGRAPH * height, 0.0
            elif word.gap:
                used += _SPACE * size / SIZE * (3 if word.gap == "\t" and size == SMALL else 1)
        self.boxes += _in_reading_order(line, left, room, mirrored)
        return y + height if line else y

    def _pieces(self, word: str, room: float, size: float, bold: bool) -> list[str]:
        if len(word) == 1 or self._measure(word, size, bold) <= room:
            return [word]
        halves = word[: len(word) // 2], word[len(word) // 2 :]
        return [piece for half in halves for piece in self._pieces(half, room, size, bold)]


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
