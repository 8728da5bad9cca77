"""How well each system does, beside the trivial baselines and the published values."""

from rationale.ui import shell
from rationale.ui.results import curves, faithfulness, overview, runtime, tables
from rationale.ui.widgets import url

VIEWS = {
    "map": ("MAP", overview.show_map),
    "f1": ("F1", overview.show_f1),
    "runtime": ("Runtime", runtime.show),
    "metrics": ("All metrics", tables.show_metrics),
    "curves": ("Cut-off", curves.show_cut_off),
    "training": ("Training", curves.show_training),
    "faithfulness": ("Faithfulness", faithfulness.show),
    "paper": ("Table for a paper", tables.show_paper),
}

with shell.page("results") as workspace:
    url.view(VIEWS)(workspace)
