"""How well each system does, beside the trivial baselines and the published values."""

from rationale.ui import shell
from rationale.ui.results import curves, details, faithfulness, overview, paper
from rationale.ui.widgets import url

VIEWS = {
    "overview": ("Overview", overview.show),
    "metrics": ("One dataset in detail", details.show),
    "faithfulness": ("Faithfulness", faithfulness.show),
    "curves": ("Curves", curves.show),
    "paper": ("Table for a paper", paper.show),
}

with shell.page("results") as workspace:
    url.view(VIEWS)(workspace)
