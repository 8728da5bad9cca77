"""Everything about runs: add, inspect, rename, pack and delete them, and watch their jobs."""

from rationale.ui import shell
from rationale.ui.runs import page

with shell.page("runs") as workspace:
    page.show(workspace)
