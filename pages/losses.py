"""See what each word loss does to the scores of one document, epoch by epoch."""

from rationale.ui import shell
from rationale.ui.playground import loss_playground
from rationale.ui.widgets import sidebar

with shell.page("losses") as workspace:
    shell.require_writing("The playground trains, and training")
    dataset = sidebar.choose_dataset(workspace, described=False)
    recipes = loss_playground.choose_recipes(dataset)
    loss_playground.explain(recipes)
    trained = loss_playground.train(workspace, dataset, recipes)
    loss_playground.show(dataset, recipes, trained)
