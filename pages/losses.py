"""See what each word loss does to the scores of one document, epoch by epoch."""

from rationale.ui import shell
from rationale.ui.messages import require_writing
from rationale.ui.playground import losses, watching
from rationale.ui.widgets import sidebar

with shell.page("losses") as workspace:
    require_writing("The playground trains models, and training")
    dataset = sidebar.choose_dataset(workspace, described=False)
    recipes = losses.choose(dataset)
    if trained := watching.train(workspace, dataset, recipes):
        watching.show(dataset, recipes, trained)
    losses.explain(dataset, recipes)
