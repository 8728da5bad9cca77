"""How each word of a scene is inked on white paper: the same for LaTeX and for pictures."""

from dataclasses import dataclass
from typing import Literal

from rationale.viewer.column import Column
from rationale.viewer.scene import Scene, State, verdict, widest

Line = Literal["solid", "dotted", "dashed-box", "strike"]

_ORANGE, _BLUE = "E69F00", (0x3D, 0x85, 0xD8)
_RED = (0xD7, 0x26, 0x3D)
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
    "target": Ink("DDD2F3", "solid", "8E6BD6"),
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
        title=scene.evidence_name
        if scene.evidence is not None or scene.target is not None
        else "Text",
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
            bound = column.score_range[1]
            inks = list(map(_shaded, states, [score / bound for score in column.scores]))
    for position in column.unread:
        cells[position] = "unread"
    rule = f"; {scene.rule or column.rule}" if column.scores and scene.view != "scores" else ""
    return Inked(title=column.title, subtitle=verdict(column) + rule, inks=inks, cells=cells)


def _shaded(state: State, score: float) -> Ink:
    if state == "unread":
        return INKS[state]
    depth = _DEEPEST_SHADE * min(1, abs(score))
    fill = "".join(
        f"{round(255 + depth * (channel - 255)):02X}" for channel in (_RED if score < 0 else _BLUE)
    )
    return Ink(fill, "solid" if state in ("hit", "miss") else None, _ORANGE)


def legend(scene: Scene) -> dict[str, Ink]:
    entries = {} if scene.evidence is None else {scene.evidence_name.lower(): INKS["evidence"]}
    if scene.target is not None:
        entries[scene.evidence_name.lower()] = INKS["target"]
    if scene.view == "scores":
        low, high = widest(column.score_range for column in scene.columns)
        name = "score {:g}" if high == 1 else "{:g} of the highest score"
        shades = (-1, -0.5, 0.5, 1) if low < 0 else (0.1, 0.5, 1)
        entries |= {name.format(score): _shaded("plain", score) for score in shades}
    elif scene.evidence is None:
        entries["marked by the run"] = INKS["marked"]
    else:
        entries |= {"hit": INKS["hit"], "false alarm": INKS["false"], "miss": INKS["miss"]}
    if any(column.unread for column in scene.columns):
        entries["unread"] = INKS["unread"]
    return entries
