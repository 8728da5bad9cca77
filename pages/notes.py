"""The notes of a meeting, its report, and the starred examples as slides."""

from rationale.ui import shell
from rationale.ui.notes import note_list

with shell.page("notes") as workspace:
    selection = note_list.choose(workspace)
    note_list.show(workspace, selection)
