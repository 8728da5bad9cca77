"""Say on which device a job would run, and how long it would take."""

from collections.abc import Callable

import streamlit as st

from rationale.operations import machine
from rationale.reports.escaping import markdown
from rationale.ui.messages import messages


def show_estimate(estimate: Callable[[machine.Machine], str]) -> None:
    """Draw the estimate once the machine has been measured. The page does not wait for that."""

    @st.fragment(run_every=None if machine.measuring().done() else 2)
    def draw() -> None:
        if not machine.measuring().done():
            st.caption("Measuring this machine, to say how long it will take.")
            return
        with messages():
            here = machine.measure()
            time, device = markdown(estimate(here)), markdown(here.description)
            st.markdown(f"**Estimate:** {time}.  \n**Device:** {device}.")
            if here.advice:
                st.warning(markdown(here.advice))

    draw()
