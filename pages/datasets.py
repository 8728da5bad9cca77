"""Each dataset's terms and statistics. Corpora are fetched and prepared here."""

from rationale.ui import datasets, shell, sidebar

with shell.page("datasets") as workspace:
    datasets.describe(workspace, sidebar.choose_dataset_name(workspace))
