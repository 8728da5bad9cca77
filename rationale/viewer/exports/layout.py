"""Place a scene's words on a page. Lengths are in points, from the top left."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from rationale.viewer.exports import ink
from rationale.viewer.exports.ink import Ink, Word
from rationale.viewer.scene import Scene
from rationale.viewer.segment import Segment, State

SIZE, SMALL, LINE = 10.0, 8.0, 15.5
LANE = 5.0  # from one lane to the next
_MARGIN, _GUTTER, _SPACE = 8.0, 14.0, 3.6
_PARAGRAPH_GAP = 6.0
# The width of the first column and of each further one, by the scene's view.
_WIDTHS = {"text": (190, 190), "scores": (190, 190), "table": (120, 88)}
_NARROWEST, _LANES_WIDTH = 380.0, 480.0
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "L", "R"
_DIRECTIONS = {"L": _LEFT_TO_RIGHT, "R": _RIGHT_TO_LEFT, "AL": _RIGHT_TO_LEFT}
_MIRRORED = dict(zip("()[]{}«»", ")(][}{»«", strict=True))

# The width of a text, from its size and whether it is bold.
Measure = Callable[[str, float, bool], float]

Slot = tuple[float, float]  # the left edge and the width of a column


class Bar(NamedTuple):
    """A stretch of a lane that is in one state."""

    state: State
    left: float
    right: float
    y: float  # its middle


@dataclass(frozen=True)
class Box:
    text: str
    x: float
    y: float  # the top of its line
    width: float
    ink: Ink
    size: float
    bold: bool
    lanes: tuple[State, ...] = ()


class Page:
    """The boxes, bars and horizontal rules of a figure, and its size."""

    def __init__(self, scene: Scene, measure: Measure) -> None:
        self._measure, self._scene = measure, scene
        self.boxes: list[Box] = []
        self.bars: list[Bar] = []
        self._slots = _slots(scene)
        self.width = max(sum(self._slots[-1]), _NARROWEST) + _MARGIN
        whole = _MARGIN, self.width - 2 * _MARGIN

        self.rules = [self._headings() + 2]
        for segment, shown in scene.passages:
            y = self._flow(_prose(segment.name), whole, self.rules[-1] + 4, SMALL, bold=True)
            self.rules.append(self._segment(segment, shown, y) + 3)
        legend = [each._replace(gap="\t") for each in ink.legend(scene)]
        y = self._flow(legend, whole, self.rules[-1] + 5, SMALL)
        for line in (*scene.remarks, scene.caption):
            y = self._flow(_prose(line), whole, y + 2, SMALL)
        self.height = y + _MARGIN

    def _headings(self) -> float:
        """Name each column, or each lane on a line of its own, and return where that ends."""
        bottom = _MARGIN
        for number, column in enumerate(ink.columns(self._scene, self._scene.text)):
            title, subtitle = _prose(column.title), _prose(column.subtitle)
            if self._scene.view == "lanes":
                (left, width), top = self._slots[0], bottom
                self._flow(_prose(str(number or "")), (_MARGIN, _GUTTER), top, SMALL, bold=True)
                bottom = self._flow(title, (left, width / 2 - _GUTTER), top, SMALL, bold=True)
                end = self._flow(subtitle, (left + width / 2, width / 2), top, SMALL)
            else:
                end = self._flow(title, self._slots[number], _MARGIN, bold=True)
                end = self._flow(subtitle, self._slots[number], end, SMALL)
            bottom = max(bottom, end)
        return bottom

    def _segment(self, segment: Segment, shown: range, y: float) -> float:
        """Set a segment in every column, and return where it ends. A table has a word a row."""
        columns = list(zip(ink.texts(self._scene, segment), self._slots, strict=True))
        size = 1 if self._scene.view == "table" else len(shown)
        for start in shown[::size]:
            y = max(self._flow(words[start : start + size], slot, y) for words, slot in columns)
        return y

    def _flow(
        self, words: list[Word], slot: Slot, y: float, size: float = SIZE, bold: bool = False
    ) -> float:
        """Set words in lines, and return where the next line would begin."""
        directions = [_direction(word.text) for word in words]
        mirrored = directions.count(_RIGHT_TO_LEFT) > directions.count(_LEFT_TO_RIGHT)
        lanes = max((len(word.lanes) for word in words), default=0)
        height = LINE * size / SIZE + (LANE * (lanes + 0.5) if lanes else 0)
        lines: list[list[Box]] = [[]]
        (left, room), used = slot, 0.0
        for word in words:
            for piece in self._pieces(word.text, room, size, bold):
                width = self._measure(piece, size, bold)
                if used and used + width > room:
                    lines, y, used = [*lines, []], y + height, 0.0
                lines[-1].append(Box(piece, used, y, width, word.ink, size, bold, word.lanes))
                used += width
            if "\n" in word.gap and word is not words[-1]:
                lines, y, used = [*lines, []], y + height + _PARAGRAPH_GAP, 0.0
            elif word.gap:
                used += _SPACE * size / SIZE * (3 if word.gap == "\t" and size == SMALL else 1)
        for line in lines:
            self.boxes += (placed := _in_reading_order(line, left, room, mirrored))
            self._draw_lanes(sorted(placed, key=lambda box: box.x), lanes, numbered=size == SIZE)
        return y + height if words else y

    def _draw_lanes(self, line: list[Box], lanes: int, *, numbered: bool) -> None:
        """Add the bars under a line's boxes. Neighbours in the same state share one."""
        for lane in range(lanes):
            y = line[0].y + LINE * line[0].size / SIZE + LANE * (lane + 0.25)
            states = [box.lanes[lane] if box.lanes else None for box in line]
            for state, alike in groupby(range(len(line)), states.__getitem__):
                boxes = [line[n] for n in alike]
                if state:
                    self.bars.append(Bar(state, boxes[0].x, boxes[-1].x + boxes[-1].width, y))
            if numbered:
                self.boxes.append(
                    Box(str(lane + 1), _MARGIN, y - 0.7 * LANE, 0, Ink(), LANE, False)
                )

    def _pieces(self, word: str, room: float, size: float, bold: bool) -> list[str]:
        if len(word) == 1 or self._measure(word, size, bold) <= room:
            return [word]
        halves = word[: len(word) // 2], word[len(word) // 2 :]
        return [piece for half in halves for piece in self._pieces(half, room, size, bold)]


def _slots(scene: Scene) -> list[Slot]:
    if scene.view == "lanes":
        return [(_MARGIN + _GUTTER, _LANES_WIDTH)]
    first, other = _WIDTHS[scene.view]
    lefts = (_MARGIN + first + _GUTTER + n * (other + _GUTTER) for n in range(len(scene.columns)))
    return [(_MARGIN, first), *((left, other) for left in lefts)]


def _prose(text: str) -> list[Word]:
    return [Word(word, " ", Ink()) for word in text.split()]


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
