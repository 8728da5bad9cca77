"""A scene as SVG, PNG or PDF, drawn by Matplotlib."""

import io
import unicodedata
import warnings
from functools import cache
from threading import Lock
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from rationale.errors import RationaleError
from rationale.viewer.exports import ink
from rationale.viewer.exports.layout import LANE, LINE, SIZE, Bar, Box, Page
from rationale.viewer.scene import Scene

MAX_BOXES = 25_000
_FAMILY = "DejaVu Sans"  # comes with Matplotlib
_DOTS_PER_INCH, _POINTS_PER_INCH = 220, 72
_MAX_PIXELS_HIGH = 30_000
_DASHES = {"solid": None, "strike": None, "dotted": (1, 1), "dashed-box": (3, 2)}
# A lane's bars: their thickness, and any dashes as multiples of that. A miss is hollow.
_BARS = {
    "plain": (0.3, None),
    "false": (3, (0.4, 0.4)),
    "miss": (0.6, None),
    "unread": (0.6, (1, 3)),
}
_SOLID_BAR, _TRACK = (3, None), "DDDDDD"
_SETTINGS: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "text.parse_math": False}
_ONE_AT_A_TIME = Lock()  # Matplotlib's settings and fonts are shared between threads


def draw(scene: Scene, format: str) -> bytes:
    """Return the picture's file. `format` is svg, png or pdf."""
    if sum(len(shown) for _, shown in scene.passages) * (len(scene.columns) + 1) > MAX_BOXES:
        raise RationaleError(
            f"A picture holds at most {MAX_BOXES:,} words over all its columns. Select fewer "
            "words, or export HTML or LaTeX."
        )
    with _ONE_AT_A_TIME, mpl.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `_families` has looked at that
        headings = [f"{each.title} {each.subtitle}" for each in ink.columns(scene, scene.text)]
        texts = [f"{each.name} {each.quote(shown)}" for each, shown in scene.passages]
        families = _families(" ".join([*texts, *scene.remarks, *headings, scene.caption]), format)

        def font(size: float, bold: bool) -> FontProperties:
            return FontProperties(family=families, size=size, weight="bold" if bold else "normal")

        @cache
        def measure(text: str, size: float, bold: bool) -> float:
            extent = text_to_path.get_text_width_height_descent(text, font(size, bold), False)
            return float(extent[0])

        page = Page(scene, measure)
        figure = _backdrop(page)
        for box in page.boxes:
            colour = box.ink.line_colour if box.ink.line == "strike" else "1A1A1A"
            figure.axes[0].text(
                box.x,
                box.y + 1.08 * box.size,
                _printable(box.text, format),
                color=f"#{colour}",
                fontproperties=font(box.size, box.bold),
            )
        output = io.BytesIO()
        dots = min(_DOTS_PER_INCH, _POINTS_PER_INCH * _MAX_PIXELS_HIGH / page.height)
        figure.savefig(output, format=format, dpi=dots, metadata={"Title": scene.caption})
        return output.getvalue()


def _backdrop(page: Page) -> Figure:
    """Return the page with its fills and lines, and no text yet."""
    figure = Figure(figsize=(page.width / _POINTS_PER_INCH, page.height / _POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, page.width), ylim=(page.height, 0))
    axes.set_axis_off()
    filled = [box for box in page.boxes if box.ink.fill]
    fills = [f"#{box.ink.fill}" for box in filled]
    axes.add_collection(PolyCollection(list(map(_corners, filled)), facecolors=fills, linewidths=0))

    def stroke(lines: list[Any], colour: str, width: float, dashes: Any = None) -> None:
        style: Any = (0, dashes) if dashes else "solid"
        drawn = LineCollection(lines, colors=f"#{colour}", linewidths=width, linestyles=[style])
        axes.add_collection(drawn)

    for kind, colour in dict.fromkeys((box.ink.line, box.ink.line_colour) for box in page.boxes):
        alike = [box for box in page.boxes if (box.ink.line, box.ink.line_colour) == (kind, colour)]
        if kind:
            width = 1.2 if kind in ("solid", "dotted") else 0.7
            stroke(list(map(_line, alike)), colour, width, _DASHES[kind])
    stroke([_corners(box)[2:] for box in page.boxes if box.ink.negative], "1A1A1A", 0.7)
    for state in dict.fromkeys(bar.state for bar in page.bars):
        colour = _TRACK if state == "plain" else ink.INKS[state].line_colour
        bars = [_outline(bar) for bar in page.bars if bar.state == state]
        stroke(bars, colour, *_BARS.get(state, _SOLID_BAR))
    axes.hlines(page.rules, 8, page.width - 8, colors="#555555", linewidths=0.6)
    return figure


def _corners(box: Box) -> list[tuple[float, float]]:
    left, right = box.x - 0.6, box.x + box.width + 0.6
    top, bottom = box.y + 1, box.y + (LINE - 1.8) * box.size / SIZE
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def _line(box: Box) -> list[tuple[float, float]]:
    corners = _corners(box)
    if box.ink.line == "strike":
        return [(x, box.y + 0.8 * box.size) for x, _ in corners[:2]]
    return [*corners, corners[0]] if box.ink.line == "dashed-box" else corners[:2]


def _outline(bar: Bar) -> list[tuple[float, float]]:
    left, right, half = bar.left - 0.6, bar.right + 0.6, LANE / 4
    if bar.state != "miss":
        return [(left, bar.y), (right, bar.y)]
    top, bottom = bar.y - half, bar.y + half
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def _printable(text: str, format: str) -> str:
    # XML cannot hold control characters.
    text = "".join("\ufffd" if unicodedata.category(each) == "Cc" else each for each in text)
    # Matplotlib's PDF writer fails on a byte-order mark, which is invisible anyway.
    return text.replace("\ufeff", "") if format == "pdf" else text


def _families(text: str, format: str) -> list[str]:
    """Return the default font, and such installed ones as the other characters need."""
    missing = {each for each in text if unicodedata.category(each)[0] not in "CZ"} - {"\ufe0f"}
    families: list[str] = []
    installed = font_manager.fontManager.ttflist
    for entry in sorted(installed, key=lambda entry: (entry.name != _FAMILY, entry.name)):
        if families and not missing:
            break
        if entry.style == "normal" and entry.weight == 400 and "Last Resort" not in entry.name:
            font = font_manager.get_font(entry.fname)
            found = {each for each in missing if font.get_char_index(ord(each))}
            if found or not families:
                families.append(entry.name)
                missing -= found
    if missing and format != "svg":  # an SVG's viewer finds fonts of its own
        raise RationaleError(
            f"No font on this machine can draw {' '.join(sorted(missing)[:5])}. Export SVG or "
            "HTML, or install a font that has them."
        )
    return [*families, "sans-serif"]
