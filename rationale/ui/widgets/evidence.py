"""Mount the evidence view, and hear what the reader does in it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance

from rationale.evaluation.rules import Rule
from rationale.ui.widgets import url
from rationale.viewer import evidence
from rationale.viewer.scene import VIEWS, Scene, View

_MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  const { scene, options, content } = JSON.parse(data.json);
  const view = (parentElement.view ??= new EvidenceView(parentElement));
  view.tell = setTriggerValue;
  view.show(scene, options, content);
  return () => {
    view.close();
    parentElement.view = null;
  };
}
"""
_STATE = {"rule", "view", "selection"}


@dataclass(frozen=True, kw_only=True)
class Told:
    """The view's state when a handle or a drag was released."""

    rule: Rule | None
    view: View
    selection: tuple[int, int] | None
    marks: list[int] | None  # the evidence, where the reader may change it


@cache
def _component(runtime: object) -> Callable[..., Any]:
    return st.components.v2.component(
        "evidence_view", js=evidence.script() + _MOUNT, css=evidence.style()
    )


def show(
    scene: Scene,
    *,
    key: str,
    on_state: Callable[[Told], None] = lambda told: None,
    on_step: Callable[[int], None] = lambda step: None,
    on_leave: Callable[[], None] = lambda: None,
    steps: Sequence[int] = (),
    **options: object,
) -> None:
    """For view.js: advice, caption, correcting, fixed, frames, marking, present(able)."""

    def told() -> None:
        if state := st.session_state[key].get("state"):
            on_state(
                Told(
                    rule=state["rule"] and Rule(**state["rule"]),
                    view=state["view"],
                    selection=state["selection"] and tuple(state["selection"]),
                    marks=state["marks"],
                )
            )

    def stepped() -> None:
        if step := st.session_state[key].get("step"):
            on_step(step)

    settings = json.dumps({**options, "steps": list(steps)})
    lasting = scene.model_dump_json(
        exclude=_STATE
        | ({"evidence"} if options.get("marking") and not options.get("correcting") else set())
    )
    content = hashlib.sha256((lasting + settings).encode()).hexdigest()
    # One string, since Streamlit would import pandas to see whether a list is a table.
    data = f'{{"scene":{scene.model_dump_json()},"options":{settings},"content":"{content}"}}'
    _component(get_instance())(
        key=key,
        data={"json": data},
        on_state_change=told,
        on_step_change=stepped,
        on_leave_change=on_leave,
    )


def as_in_url(scene: Scene) -> Scene:
    view = url.get("view")
    return scene.having(
        rule=url.rule(),
        view=view if view in VIEWS else scene.view,
        selection=url.selection(len(scene.words)),
    )


def keep_in_url(told: Told) -> None:
    url.put(rule=url.rule_text(told.rule), view=told.view, words=url.selection_text(told.selection))
