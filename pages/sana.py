"""SANA: what a word's attention does to the prediction, and the slides' experiments."""

from rationale.ui import shell
from rationale.ui.sana import counterfactuals, experiments
from rationale.ui.widgets import url

VIEWS = {
    "document": ("On a document", counterfactuals.of_document),
    "typed": ("On your text", counterfactuals.of_typed_text),
    "experiments": ("Does it help?", experiments.show),
}

with shell.page("sana") as workspace:
    url.view(VIEWS)(workspace)
