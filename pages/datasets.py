"""Each dataset's terms and statistics. Corpora are fetched here, and users' own files imported."""

from rationale.ui import shell
from rationale.ui.datasets import annotators, description, importing
from rationale.ui.widgets import url

VIEWS = {
    "describe": ("About a dataset", description.describe),
    "annotators": ("Annotators", annotators.show),
    "import": ("Import a dataset", importing.dataset),
}

with shell.page("datasets") as workspace:
    url.view(VIEWS)(workspace)
