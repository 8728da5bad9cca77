"""Score any text with the chosen runs."""

from functools import partial

from rationale.operations.text_scoring import scorable
from rationale.ui import shell
from rationale.ui.try_text import typed_text
from rationale.ui.widgets import sidebar

with shell.page("try") as workspace:
    name = sidebar.choose_dataset_name(workspace)
    runs = sidebar.choose_runs(workspace, name, partial(scorable, workspace))
    draft = typed_text.choose_text(workspace.stored_dataset(name))
    typed_text.show(workspace, name, runs, draft)
