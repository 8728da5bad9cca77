"""How each word of a scene is inked on white paper: the same for LaTeX and for pictures."""

from dataclasses import dataclass
from typing import Literal

from rationale.figures.scene import Column, Scene, State, verdict

Line = Literal["solid", "dotted", "dashed-box", "strike"]

_ORANGE, _BLUE = "E69F00", (0x3D, 0x85, 0xD8)
_DEEPEST_SHADE = 0.75


@dataclass(frozen=True)
class Ink:
    fill: str | None = None  # as RRGGBB
    line: Line | None = None
    line_colour: str = "000000"


# The colours of evidence/view.css, laid over white.
INKS: dict[State, Ink] = {
    "plain": Ink(),
    "evidence": Ink("F5D999", "solid", _ORANGE),
    "hit": Ink("A6DDCE", "solid", "009E73"),
    "false": Ink("F7D4D8", "dotted", "D7263D"),
    "miss": Ink(None, "dashed-box", _ORANGE),
    "marked": Ink("C4DAF3", "solid", "3D85D8"),
    "unread": Ink(None, "strike", "8C8C8C"),
}


@dataclass(frozen=True, kw_only=True)
class Inked:
    """A column of the figure. Its lists run over the whole document."""

    title: str
    subtitle: str
    inks: list[Ink]
    cells: list[str]  # what the table view shows


def columns(scene: Scene) -> list[Inked]:
    evidence = Inked(
        title=scene.evidence_name if scene.evidence is not None else "Text",
        subtitle=scene.label_name or "",
        inks=[INKS[state] for state in scene.evidence_states()],
        cells=scene.words,
    )
    return [evidence, *(_run(scene, column) for column in scene.columns)]


def _run(scene: Scene, column: Column) -> Inked:
    states = scene.states(column)
    inks = [INKS[state] for state in states]
    cells = ["–"] * len(states)
    if column.scores is not None:
        # Adding a trace rounds exact halves up, as the browser does.
        cells = [f"{score + 1e-12:.2f}" for score in column.scores]
        if scene.view == "scores":
            inks = list(map(_shaded, states, column.scores))
    for position in column.unread:
        cells[position] = "unread"
    rule = f"; {scene.rule or column.rule}" if column.scores and scene.view != "scores" else ""
    return Inked(title=column.title, subtitle=verdict(column) + rule, inks=inks, cells=cells)


def _shaded(state: State, score: float) -> Ink:
    if state == "unread":
        return INKS[state]
    depth = _DEEPEST_SHADE * min(1, max(0, score))
    fill = "".join(f"{round(255 + depth * (channel - 255)):02X}" for channel in _BLUE)
    return Ink(fill, "solid" if state in ("hit", "miss") else None, _ORANGE)


def legend(scene: Scene) -> dict[str, Ink]:
    entries = {} if scene.evidence is None else {scene.evidence_name.lower(): INKS["evidence"]}
    if scene.view == "scores":
        entries |= {f"score {score:g}": _shaded("plain", score) for score in (0.1, 0.5, 1)}
    elif scene.evidence is None:
        entries["marked by the run"] = INKS["marked"]
    else:
        entries |= {"hit": INKS["hit"], "false alarm": INKS["false"], "miss": INKS["miss"]}
    if any(column.unread for column in scene.columns):
        entries["unread"] = INKS["unread"]
    return entries
