"""Show the Runs page under /storage, its address in earlier releases."""

from rationale.ui import shell
from rationale.ui.runs import page

with shell.page("runs", path="storage") as workspace:
    page.show(workspace, default="storage")
