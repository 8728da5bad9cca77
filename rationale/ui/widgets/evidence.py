"""Mount the evidence view, and hear what the reader does in it."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, get_args

from pydantic_core import to_json

from rationale.data.dataset import About
from rationale.data.prediction import Prediction
from rationale.evaluation.rules import Rule
from rationale.ui.widgets import component, url
from rationale.viewer import modules
from rationale.viewer.scene import Scene, View
from rationale.workspace.stored import Part

# What may differ between two replies without the view being built again.
_PASSING_OPTIONS = {"documents", "caption", "undoable", "seen", "resettable", "frame", "revealed"}
_PASSING_FIELDS = {"rule": True, "view": True, "selection": True, "evidence_name": True}
_MEASURED = {"__all__": {"curves", "off_grid", "off_grid_rule", "held_out", "notices"}}


class Gesture(Part):
    """One thing that the reader did. It may arrive twice, or after the page has moved on."""

    kind: Literal["view", "mark", "open", "reveal", "leave"]
    sender: str  # one load of one tab
    number: int  # it rises with each of the sender's gestures
    subject: dict[str, str]  # as given to `show` when it was made
    at: str = ""  # the document to open
    revealed: bool = False  # whether the runs are now in sight
    # Of a view: its state when a slider or a drag was released.
    rule: Rule | None = None
    view: View = "text"
    chosen: bool = False  # the reader has just picked that layout
    selection: tuple[int, int] | None = None
    frame: int | None = None
    # Of a mark: the change to the evidence.
    action: Literal["mark", "unmark", "undo", "reset"] = "mark"
    segment: int = 0
    start: int = 0
    stop: int = 0  # the word after the last
    seen: int = 0  # the option `seen` of the view in which it was made


def show(
    scene: Scene,
    *,
    key: str,
    on: Mapping[str, Callable[[Gesture], object]] = {},
    neighbours: Iterable[tuple[Scene, dict[str, Any]]] = (),
    **options: Any,
) -> None:
    """Draw a scene. `on` says what to do for each kind of gesture.

    The browser steps to `neighbours` without waiting for a reply. Each comes with the options in
    which it differs. view.js reads the options:

    subject      names the document, and comes back with each gesture
    documents    pairs of a name and a title, of which the one named `at` is this scene
    marking      dragging marks words wherever there is evidence, and does not select them
    undoable     how many stored changes Undo could take back; without it there is no Undo
    seen         the version of the stored changes that is shown; it comes back with each mark
    resettable   whether Original has anything to do; without it there is no such button
    hidesRuns    the runs wait for a button, unless they are `revealed`
    waiting      the columns whose scores are still being computed
    presentable  there is a button to fill the window; `present` fills it at once
    fixed        the rule cannot be changed
    frames       each segment's columns by epoch, of which number `frame` is shown first
    search       words to highlight
    opensOnEvidence  the first document is scrolled to its evidence
    warned       the page has already given the content warning
    advice       a line under the view; `caption` is one above a presentation
    """

    def changed(change: dict[str, Any]) -> None:
        if change["kind"] in on:
            on[change["kind"]](Gesture(**change))

    pages = [
        {"scene": each, "options": own, "content": _content(each, options | own)}
        for each, own in [(scene, options), *neighbours]
    ]
    component.mount(modules.EVIDENCE, key=key, data=pages, on_change=changed)


def _content(scene: Scene, options: dict[str, Any]) -> str:
    """Return a name for all that the browser cannot change without building the view again."""
    of_a_segment = {"columns": _MEASURED} | ({"evidence": True} if options.get("marking") else {})
    passing: Any = _PASSING_FIELDS | {"segments": {"__all__": of_a_segment}}
    settings = to_json({n: each for n, each in options.items() if n not in _PASSING_OPTIONS})
    return hashlib.sha256(scene.model_dump_json(exclude=passing).encode() + settings).hexdigest()


def as_in_url(scene: Scene, *, selected: bool = True) -> Scene:
    """Return the scene with the URL's rule, view and, if it is `selected`, words."""
    view, selection = url.get("view"), None
    words = re.fullmatch(r"(\d{1,9})-(\d{1,9})", url.get("words") or "")
    if selected and words and 1 <= int(words[1]) <= int(words[2]) <= len(scene.text.words):
        selection = int(words[1]) - 1, int(words[2])
    view = view if view in get_args(View) else scene.view
    return scene.having(rule=url.rule(), view=view, selection=selection)


def keep_in_url(gesture: Gesture) -> None:
    rule, epoch = gesture.rule, None if gesture.frame is None else str(gesture.frame)
    url.put(rule=f"{rule.kind}:{rule.value:g}" if rule else None, epoch=epoch)
    if gesture.chosen:
        url.put(view=gesture.view)
    if gesture.subject.get("doc") in (None, url.get("doc")):
        url.put(words=url.selection_text(gesture.selection))


def choose_class(about: About, predictions: Iterable[Prediction]) -> int | None:
    """Return the label whose scores to show, or None to leave that to each run."""
    if all(each.class_scores is None for each in predictions):
        return None
    titles = {"": "Scores for the likeliest class"}
    titles |= {str(label): f"Scores for {name}" for label, name in enumerate(about.classes)}
    label = "Class whose scores are shown"
    chosen = url.choose(label, "class", titles, label_visibility="collapsed", width=260)
    return int(chosen) if chosen else None
