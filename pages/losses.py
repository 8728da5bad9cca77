"""See what each word loss does to the scores of one document, epoch by epoch."""

from rationale.operations import playground
from rationale.ui import shell
from rationale.ui.messages import require_writing
from rationale.ui.playground import losses, watching

with shell.page("losses") as workspace:
    require_writing("The playground trains models, and training")
    recipes = losses.choose()
    watching.show(workspace.dataset(playground.SAMPLE), recipes)
    losses.explain(recipes)
