"""Each dataset's terms and statistics. Corpora are fetched here, and users' own files imported."""

from rationale.ui import shell
from rationale.ui.datasets import description, importing
from rationale.ui.runs import score_import
from rationale.ui.widgets import url

VIEWS = {
    "describe": ("About a dataset", description.describe),
    "import": ("Import a dataset", importing.dataset),
    "scores": ("Import or export word scores", score_import.scores),
}

with shell.page("datasets") as workspace:
    url.view(VIEWS)(workspace)
