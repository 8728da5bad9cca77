"""Each dataset's terms and statistics. Corpora are fetched here, and users' own files imported."""

from rationale.ui import datasets, exchanging, importing, shell, url

VIEWS = {
    "describe": ("About a dataset", datasets.describe),
    "import": ("Import a dataset", importing.dataset),
    "scores": ("Import or export word scores", exchanging.scores),
}

with shell.page("datasets") as workspace:
    url.view(VIEWS)(workspace)
