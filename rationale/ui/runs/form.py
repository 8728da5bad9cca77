"""The form of any action: a control for each field, its check, and the button that starts it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from rationale.actions import results
from rationale.actions.action import CONSENT, Action, LongAction
from rationale.errors import RationaleError
from rationale.operations import machine
from rationale.operations.timing import NotTimedError
from rationale.options import Option, declared_by, filled
from rationale.reports.escaping import markdown
from rationale.training.observer import Observer
from rationale.ui.messages import messages
from rationale.ui.runs import cluster
from rationale.ui.widgets import forms, queue, url
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

Estimator = Callable[[machine.Machine], str]

# A link can fill a form in, so it must not give consent, or name what a cluster executes.
_NOT_ASKED = {CONSENT, *(each.name for each in declared_by(LongAction))}
_LAST = "last-action"
_SECONDS_BETWEEN_LOOKS = 2


def fill(
    kind: type[Action],
    given: Mapping[str, Any],
    choices: Mapping[str, Mapping[str, str]] | None = None,
    settings: Sequence[Option] = (),
) -> dict[str, Any]:
    """Draw a control for each field that is not `given`, and return the values of all.

    `choices` are the values on offer for a field. `settings` stand in for the field `options`.
    """
    known = {*given, *_NOT_ASKED, *(["options"] if settings else [])}
    options = [
        replace(each, choices=(choices or {}).get(each.name, each.choices))
        for each in kind.declared()
        if each.name not in known and each.kind is not Path
    ]
    options += settings
    usual = [each for each in options if not each.rare]
    values = forms.ask(usual, "set") if usual else {}
    if rare := [each for each in options if each.rare]:
        with url.section("More choices", "more"):
            values |= forms.ask(rare, "set")
    if settings:
        values["options"] = {each.name: values.pop(each.name) for each in settings}
    return {**given, **values}


def offer(
    workspace: Workspace,
    kind: type[Action],
    values: Mapping[str, Any] | None,
    label: str,
    *,
    now: bool = False,
) -> None:
    """Draw the button, which waits while a value is missing or there are none. `now` presses it."""
    required = (each for each in kind.declared() if each.required)
    if values is None or any(values.get(each.name) is None for each in required):
        st.button(label, type="primary", disabled=True)
    else:
        start(workspace, filled(kind, values), label, now=now)


def check(workspace: Workspace, action: Action, observer: Observer) -> str:
    """Check an action, and return its question, if it has one."""
    try:
        action.check(workspace, observer)
    except RationaleError as error:
        if error.option != CONSENT:
            raise
        return str(error)
    return ""


def start(
    workspace: Workspace,
    action: Any,
    label: str,
    estimate: Estimator | None = None,
    *,
    now: bool = False,
) -> None:
    """Check the action, and draw its button. A long one is queued, and any other is done now."""
    question, shown = check(workspace, action, Observer(say=_say, notice=_warn)), repr(action)
    # The key makes the box empty again whenever the action changes.
    waits = bool(question) and not st.checkbox(markdown(question), key=f"consent-{shown}")
    is_job = isinstance(action, LongAction) and not action.is_preview
    if is_job:
        action = cluster.placed(action)
    pressed = st.button(label, type="primary", disabled=waits) or now
    if estimate and not action.cluster:  # this machine's pace says nothing of a node's
        show_estimate(estimate)
    if pressed and not waits:
        agreed = replace(action, yes=True) if question else action
        if is_job:
            queue.submit(workspace, *agreed.jobs(workspace), cluster=agreed.cluster)
        else:
            st.session_state.pop(_LAST, None)
            st.session_state[_LAST] = shown, _run(workspace, agreed)
    # What an action gave is shown for as long as the form holds that action.
    last, draw_outcome = st.session_state.get(_LAST, (None, None))
    if last == shown:
        draw_outcome()


def _run(workspace: Workspace, action: Action) -> Callable[[], None]:
    """Do the action, and return what draws its result and its messages."""
    said: list[str] = []
    notices: list[str] = []
    try:
        with st.spinner(markdown(action.title(workspace))):
            result = action.run(workspace, Observer(say=said.append, notice=notices.append))
    except results.IncompleteError as error:
        result = error.result
        notices.append(str(error))
    text = action.text(workspace, result)

    def draw() -> None:
        if not isinstance(result, Run):
            st.code(text or "Done.", language=None)
        elif result in workspace.runs:
            st.success(markdown(f"Stored as the run {result.id}."))
            queue.show_result(result)
        _say("\n".join(said))
        for notice in notices:
            _warn(notice)

    return draw


def _say(message: str) -> None:
    st.markdown(markdown(message))


def _warn(notice: str) -> None:
    st.warning(markdown(notice))


def show_estimate(estimate: Estimator) -> None:
    """Draw the estimate, or look again and again until there is one. The page does not wait."""
    place = st.empty()
    with place.container():
        is_final = _draw_estimate(estimate)
    if not is_final:
        with place.container():
            st.fragment(_draw_estimate, run_every=_SECONDS_BETWEEN_LOOKS)(estimate)


def _draw_estimate(estimate: Estimator) -> bool:
    """Draw what is known of the device and the time, and return whether that is all."""
    if not machine.measuring().done():
        st.caption("Finding the device, and how long it will take.")
        return False
    is_final = True
    with messages():
        here = machine.measure()
        try:
            time = estimate(here)
        except NotTimedError as reason:
            time, is_final = str(reason), False
        device = markdown(here.description)
        st.markdown(f"**Device:** {device}.  \n**Estimate:** {markdown(time.rstrip('.'))}.")
        if here.advice:
            st.warning(markdown(here.advice))
    return is_final
