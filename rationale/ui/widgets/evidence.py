"""Mount the evidence view, and hear what the reader does in it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from rationale.data.dataset import About
from rationale.data.prediction import Prediction
from rationale.evaluation.rules import Rule
from rationale.ui.widgets import component, url
from rationale.viewer import evidence
from rationale.viewer.scene import VIEWS, Scene, View

# What may differ between two replies without the view being built again.
_PASSING_OPTIONS = {"steps", "caption", "undoable", "seen", "resettable", "frame"}
_STATE: dict[str, Any] = {"rule": True, "view": True, "selection": True}
_MARKED: dict[str, Any] = {"evidence": True, "evidence_name": True}
_MEASURED: dict[str, Any] = {
    "columns": {"__all__": {"curves", "off_grid", "off_grid_rule", "notices"}}
}


@dataclass(frozen=True, kw_only=True)
class Told:
    """The view's state when a slider or a drag was released."""

    rule: Rule | None
    view: View
    selection: tuple[int, int] | None
    frame: int | None  # the epoch shown, where there are frames
    subject: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Mark:
    """One change to the evidence. It may arrive twice, or after the page has moved on."""

    sender: str  # one load of one tab
    number: int  # it rises with each of the sender's changes
    subject: Mapping[str, str]  # as given to `show` when the change was made
    action: Literal["mark", "unmark", "undo", "reset"]
    start: int
    stop: int  # the word after the last
    in_query: bool = False
    seen: int = 0  # the option `seen` of the view in which it was made


def show(
    scene: Scene,
    *,
    key: str,
    on_state: Callable[[Told], None] = lambda told: None,
    on_mark: Callable[[Mark], None] = lambda mark: None,
    on_step: Callable[[int], None] = lambda step: None,
    on_leave: Callable[[], None] = lambda: None,
    steps: Sequence[int] = (),
    **options: object,
) -> None:
    """Draw a scene. `steps` holds the directions, -1 and 1, in which there is another.

    The options are read by view.js:

    subject      names the document, and comes back with each change
    marking      dragging marks words, where it would otherwise select them
    marksQuery   the query's words can be marked too
    undoable     how many stored changes Undo could take back; without it there is no Undo
    seen         the version of the stored changes that is shown; it comes back with each mark
    resettable   whether Original has anything to do; without it there is no such button
    hidesRuns    the runs wait for a button
    waiting      the columns whose scores are still being computed
    presentable  there is a button to fill the window; `present` fills it at once
    fixed        the rule cannot be changed
    frames       scores by epoch, of which number `frame` is shown first
    around       how much of the window's height the rest of the page takes, in rem
    search       words to highlight
    opensOnEvidence  the first document is scrolled to its evidence
    warned       the page has already given the content warning
    advice       a line under the view; `caption` is one above a presentation
    """

    def changed(change: component.Change) -> None:
        if change["kind"] == "mark":
            given = {**change, "in_query": change["inQuery"]}
            on_mark(Mark(**{f.name: given[f.name] for f in fields(Mark) if f.name in given}))
        elif change["kind"] == "step":
            on_step(change["step"])
        elif change["kind"] == "leave":
            on_leave()
        else:
            on_state(_told(change))

    options |= {"steps": list(steps)}
    marked = _MARKED if options.get("marking") else {}
    passing = marked | _MEASURED
    lasting = scene.model_dump_json(exclude=_STATE | passing | {"query": passing})
    settings = json.dumps({n: each for n, each in options.items() if n not in _PASSING_OPTIONS})
    content = hashlib.sha256((lasting + settings).encode()).hexdigest()
    data = (
        f'"scene":{scene.model_dump_json()},"options":{json.dumps(options)},"content":"{content}"'
    )
    entry = evidence.FOLDER / "component.js"
    component.mount(entry, evidence.STYLE, key=key, data=f"{{{data}}}", on_change=changed)


def _told(change: component.Change) -> Told:
    return Told(
        rule=change["rule"] and Rule(**change["rule"]),
        view=change["view"],
        selection=change["selection"] and tuple(change["selection"]),
        frame=change.get("frame"),
        subject=change["subject"],
    )


def as_in_url(scene: Scene) -> Scene:
    """Return the scene with the URL's rule, view and selection."""
    view = url.get("view")
    return scene.having(
        rule=url.rule(),
        view=view if view in VIEWS else scene.view,
        selection=url.selection(len(scene.words)),
    )


def keep_in_url(told: Told) -> None:
    url.put(rule=url.rule_text(told.rule), view=told.view)
    if told.subject.get("doc") in (None, url.get("doc")):
        url.put(words=url.selection_text(told.selection))


def choose_class(about: About, predictions: Iterable[Prediction]) -> int | None:
    """Return the label whose scores to show, or None to leave that to each run."""
    if all(each.class_scores is None for each in predictions):
        return None
    titles = {str(label): f"Scores for {name}" for label, name in enumerate(about.classes)}
    chosen = url.choose(
        "Class whose scores are shown",
        "class",
        {"": "Scores for the likeliest class"} | titles,
        label_visibility="collapsed",
        width=260,
    )
    return int(chosen) if chosen else None
