"""SANA: what a word's attention does to the prediction, and the slides' experiments."""

from rationale.ui import shell
from rationale.ui.sana import counterfactuals, sana_results
from rationale.ui.widgets import url

VIEWS = {
    "document": ("A document", counterfactuals.of_document),
    "typed": ("Your text", counterfactuals.of_typed_text),
    "accuracy": ("Accuracy", sana_results.accuracy),
    "size": ("Training-set size", sana_results.by_size),
    "tvd": ("Change in prediction", sana_results.changes),
    "robustness": ("Robustness", sana_results.robustness),
    "annotation": ("Annotation space", sana_results.annotation_space),
}

with shell.page("sana") as workspace:
    url.view(VIEWS)(workspace)
