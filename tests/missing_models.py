"""Stand in for a model that is not on this machine, although this process has loaded it."""

from unittest.mock import patch

from rationale.errors import RationaleError
from rationale.systems import kinds


def missing(lost):
    """Return a context in which this run's system cannot be opened."""
    open_system = kinds.open_system

    def refusing(workspace, run, *use):
        if run == lost:
            raise RationaleError(f"{run.record.encoder} is not on this machine.")
        return open_system(workspace, run, *use)

    return patch.object(kinds, "open_system", refusing)
