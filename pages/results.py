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
FORMER_TABS = {
    "plausibility": {"tab": "metrics", "part": "eraser"},
    "significance": {"tab": "metrics", "part": "significance"},
    "runtime": {"tab": "metrics", "part": "runtime"},
    "rules": {"tab": "curves", "along": "rules"},
    "training": {"tab": "curves", "along": "epochs"},
    "sweeps": {"tab": "curves", "along": "sweeps"},
    "records": {"page": "runs", "tab": "manage", "open": "record"},
}

with shell.page("results") as workspace:
    url.view(VIEWS, FORMER_TABS)(workspace)
