"""How each word of a scene is inked on white paper: the same for LaTeX and for pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Literal, NamedTuple

from rationale.viewer.column import Column
from rationale.viewer.scene import Scene
from rationale.viewer.segment import Segment, State

Line = Literal["solid", "dotted", "dashed-box", "strike"]

_ORANGE, _BLUE = "E69F00", (0x3D, 0x85, 0xD8)
_RED = (0xD7, 0x26, 0x3D)
_MARKED = ("marked", "hit", "false")
_DEEPEST_SHADE = 0.65


@dataclass(frozen=True)
class Ink:
    fill: str | None = None  # as RRGGBB
    line: Line | None = None
    line_colour: str = "000000"
    negative: bool = False  # a line above gives a score's sign without colour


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
_STATE_NAMES: dict[State, str] = {"false": "false alarm", "marked": "marked by the run"}


@dataclass(frozen=True, kw_only=True)
class Inked:
    """A column of the figure. Its lists run over all the words of one segment."""

    title: str
    subtitle: str
    states: list[State]
    inks: list[Ink]
    cells: list[str]  # what the table view shows


class Word(NamedTuple):
    text: str
    gap: str  # the white space after it
    ink: Ink
    lanes: tuple[State, ...] = ()  # its state in the lane of each run


def words(segment: Segment, column: Inked, runs: Sequence[Inked] = ()) -> list[Word]:
    """Return a column's words, with a lane under them for each of `runs`."""
    lanes = (tuple(run.states[n] for run in runs) for n in range(len(segment.words)))
    return list(map(Word, segment.words, segment.gaps, column.inks, lanes))


def texts(scene: Scene, segment: Segment) -> list[list[Word]]:
    """Return the words of each column that is drawn. In a table, a run's are its scores."""
    evidence, *runs = every = columns(scene, segment)
    if scene.view == "lanes":  # an underline would pass for a lane
        unlined = replace(evidence, inks=[Ink(each.fill) for each in evidence.inks])
        return [words(segment, unlined, runs)]
    if scene.view == "table":
        return [list(map(Word, each.cells, repeat(""), each.inks)) for each in every]
    return [words(segment, each) for each in every]


def columns(scene: Scene, segment: Segment) -> list[Inked]:
    """Return the column of the evidence, and then one for each run."""
    is_marked = segment.evidence is not None or segment.target is not None
    evidence = Inked(
        title=scene.evidence_name if is_marked else "Text",
        subtitle=scene.label_name or "",
        states=(states := segment.evidence_states()),
        inks=[INKS[state] for state in states],
        cells=segment.words,
    )
    return [evidence, *(_run(scene, segment, column) for column in segment.columns)]


def _run(scene: Scene, segment: Segment, column: Column) -> Inked:
    states, scale = segment.states(column, scene.rule), column.shading
    inks, cells = [INKS[state] for state in states], ["–"] * len(states)
    facts = [column.verdict, column.scores_for and f"scores for {column.scores_for}"]
    if column.scores is not None:
        scored = list(zip(states, column.scores, strict=True))
        cells = [scale.text(score, marked=state in _MARKED) for state, score in scored]
        if scene.view == "scores":
            inks = [_shaded(state, score / scale.darkest) for state, score in scored]
            if scale.darkest != 1:
                facts.append(f"darkest shade {scale.having(fine=True).text(scale.darkest)}")
        else:
            facts.append(str(scene.rule or column.rule))
    for position in column.unread:
        cells[position] = "unread"
    subtitle = "; ".join(filter(None, facts))
    return Inked(title=column.title, subtitle=subtitle, states=states, inks=inks, cells=cells)


def _shaded(state: State, share: float) -> Ink:
    """Return the ink of a word whose score is this share of the darkest shade's."""
    if state == "unread":
        return INKS[state]
    depth = _DEEPEST_SHADE * min(1, abs(share))
    fill = "".join(
        f"{round(255 + depth * (channel - 255)):02X}" for channel in (_RED if share < 0 else _BLUE)
    )
    line: Line | None = "solid" if state in ("hit", "miss") else None
    return Ink(fill, line, _ORANGE, negative=share < 0)


def key(state: State, *, as_lane: bool = False) -> Word:
    """Return a state's name, drawn in that state."""
    name = _STATE_NAMES.get(state, state)
    return Word(name, "", Ink(), (state,)) if as_lane else Word(name, "", INKS[state])


def legend(scene: Scene) -> list[Word]:
    parts, entries, as_lane = scene.segments, [], scene.view == "lanes"
    judged = [part.evidence is not None for part in parts]
    if any(judged) or scene.text.target is not None:
        own = INKS["evidence" if any(judged) else "target"]
        entries.append(Word(scene.evidence_name.lower(), "", Ink(own.fill) if as_lane else own))
    states: list[State] = []
    if scene.view == "scores":
        is_unit = all(column.shading.darkest == 1 for column in scene.columns)
        name = "score {:g}" if is_unit else "{:g} × the darkest shade"
        signed = any(min(each.scores or [0]) < 0 for part in parts for each in part.columns)
        shares = (-1, -0.5, 0.5, 1) if signed else (0.1, 0.5, 1)
        entries += [Word(name.format(share), "", _shaded("plain", share)) for share in shares]
    elif scene.columns:
        states += ["hit", "false", "miss"] if any(judged) else []
        states += [] if all(judged) else ["marked"]
    states += ["unread"] if any(column.unread for column in scene.columns) else []
    return entries + [key(state, as_lane=as_lane) for state in states]
