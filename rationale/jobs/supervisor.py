"""Start a worker again after a kill, a cancel or a fault, so that the queue goes on."""

import subprocess
import sys
from pathlib import Path


def supervise(home: str, slot: str) -> None:
    """Return when the worker is done, or fails before it takes a job, as it would do again."""
    while True:
        begun = set(Path(home).glob("jobs/*/status.json"))
        command = [sys.executable, "-m", "rationale.worker", home, slot]
        status = subprocess.run(command, check=False).returncode
        # On Windows the status does not show a kill, so the job that was taken has to.
        took_a_job = not begun.issuperset(Path(home).glob("jobs/*/status.json"))
        if status == 0 or (status > 0 and not took_a_job):
            return


if __name__ == "__main__":
    supervise(*sys.argv[1:])
