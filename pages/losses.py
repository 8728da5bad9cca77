"""See what each word loss does to the scores of one document, epoch by epoch."""

from rationale.ui import playground, shell, sidebar

with shell.page("losses") as workspace:
    shell.require_writing("The playground trains, and training")
    dataset = sidebar.choose_dataset(workspace, described=False)
    recipes = playground.choose_recipes(dataset)
    playground.explain(recipes)
    trained = playground.train(workspace, dataset, recipes)
    playground.show(dataset, recipes, trained)
