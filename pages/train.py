"""Show the Runs page under /train, its address in earlier releases."""

from rationale.ui import shell
from rationale.ui.runs import page

with shell.page("runs", path="train") as workspace:
    page.show(workspace, default="add")
