"""Everything about runs: add, inspect, rename, pack and delete them, and watch their jobs."""

from rationale.ui import shell
from rationale.ui.runs import adding
from rationale.ui.widgets import url

VIEWS = {
    "add": ("Add a run", adding.show),
    "storage": ("Storage and trash", adding.storage_view),
}

with shell.page("runs") as workspace:
    url.view(VIEWS, adding.FORMER_TABS)(workspace)
