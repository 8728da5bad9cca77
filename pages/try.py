"""Score any text with the chosen runs."""

from functools import partial

from rationale.jobs.scoring import scorable
from rationale.ui import shell, sidebar, typed

with shell.page("try") as workspace:
    name = sidebar.choose_dataset_name(workspace)
    runs = sidebar.choose_runs(workspace, name, partial(scorable, workspace))
    draft = typed.choose_text(workspace.stored_dataset(name))
    typed.show(workspace, name, runs, draft)
