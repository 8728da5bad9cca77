"""Inspect, pass on and delete runs, and make them from other systems' scores and answers."""

from rationale.ui import shell
from rationale.ui.runs import adding, managing, storage
from rationale.ui.widgets import url

TABS = {
    "manage": ("Inspect", managing.show),
    "import": ("Import word scores", adding.tab(adding.import_scores, "predictions import")),
    "ask": ("Ask a language model", adding.tab(adding.ask, "ask")),
    "explain": ("Explain a model", adding.tab(adding.explain, "explain")),
    "storage": ("Storage and trash", storage.show),
    "command": ("Any command", adding.tab(adding.any_command)),
}

with shell.page("runs") as workspace:
    url.view(TABS)(workspace)
