"""The notes of a meeting, its report, and the starred examples as slides."""

from rationale.ui import notes, shell

with shell.page("notes") as workspace:
    entries = notes.choose(workspace)
    notes.actions(entries)
    notes.present(entries)
    notes.show(workspace, entries)
