"""What files in format 2 meant, in the terms of format 3. They are never rewritten."""

from typing import Any

NEWER_WEIGHTS = ("head.leaning", "head.marks_verdict")  # where missing, they stay as they start
_GUIDED, _IMITATING = "evidence-rate-guided", "evidence-rate-imitating"


def upgrade_run(run: dict[str, Any]) -> dict[str, Any]:
    """Name a guided run for what it is: its scores were corrected after its label was decided."""
    if run["variant"] == _GUIDED and run["options"].get("annotated_size"):
        return {**run, "variant": _IMITATING}
    if (explains := run.get("explains")) and explains["variant"] == _GUIDED:
        return {**run, "explains": {**explains, "variant": _IMITATING}}
    return run
