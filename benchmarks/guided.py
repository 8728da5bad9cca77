"""Retraining after an annotation. Run: python -m benchmarks.guided [ESSAYS]

It uses BEA 2019 from the workspace. A first training encodes it if need be, and is not timed.
"""

import json
import shutil
import subprocess
import sys

from benchmarks.timing import timed
from rationale.workspace.workspace import Workspace


def retrain(essays):
    """The whole command, from the start of Python to the stored run."""
    command = [sys.executable, "-m", "rationale", "train", "--dataset", "bea2019", "--json"]
    command += ["--variant", "evidence-rate-guided", "--set", f"train_size={essays}"]
    run = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    shutil.rmtree(Workspace().runs.open(run["id"]).folder)


if __name__ == "__main__":
    essays = int(sys.argv[1]) if sys.argv[1:] else 1000
    retrain(essays)
    seconds = sorted(timed(lambda: retrain(essays)) for _ in range(3))
    print(f"{essays:,} essays, 30 annotated: {seconds[1]:.1f} s, the median of three (target 30)")
