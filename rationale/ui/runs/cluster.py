"""Offer to send a job to Slurm, where this machine can."""

import re
from dataclasses import replace

import streamlit as st

from rationale.actions.action import LongAction
from rationale.errors import RationaleError
from rationale.jobs import slurm

# The other parameters, such as slurm_setup, would let any reader run a command on the cluster.
_RESOURCES = (
    *("gpus_per_node", "cpus_per_task", "mem_gb", "timeout_min", "slurm_partition"),
    *("slurm_account", "slurm_qos", "slurm_gres", "slurm_constraint", "slurm_array_parallelism"),
)
_REQUEST = re.compile(rf"({'|'.join(_RESOURCES)})=([\w.:,-]+)")


def placed(action: LongAction) -> LongAction:
    """Return the action, to be run where the reader says. No link can choose that."""
    if not slurm.is_here() or not st.toggle("Run it on Slurm"):
        return action
    hint = f"Any of {', '.join(_RESOURCES)}, each as NAME=VALUE, with spaces between."
    parameters = {}
    for given in st.text_input("What each job needs", "gpus_per_node=1", help=hint).split():
        if (found := _REQUEST.fullmatch(given)) is None:
            raise RationaleError(f"The app cannot ask Slurm for {given}. {hint}")
        parameters[found[1]] = found[2]
    return replace(action, on="slurm", slurm=parameters)
