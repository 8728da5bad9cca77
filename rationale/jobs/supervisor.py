"""Start a worker again when it is killed or was cancelled, so that the queue goes on."""

import subprocess
import sys

RESTART = 75

if __name__ == "__main__":
    command = [sys.executable, "-m", "rationale.jobs.worker", *sys.argv[1:]]
    while (code := subprocess.run(command, check=False).returncode) < 0 or code == RESTART:
        pass
