"""The thesis' claims and SANA's, one by one, each with a verdict from the shipped runs."""

from rationale.ui import shell, thesis

with shell.page("thesis") as workspace:
    thesis.show(workspace, thesis.choose())
