"""Show how far a dataset's annotators agree, and choose whose marks are the evidence."""

import streamlit as st

from rationale import access
from rationale.data.document import UNION
from rationale.ui.messages import Empty
from rationale.ui.widgets import annotators, sidebar
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    from rationale.reports import results  # pandas is slow to import
    from rationale.reports.tables import agreement_table
    from rationale.ui.widgets import tables

    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    if dataset.annotators and not access.is_read_only() and st.button("Rename an annotator"):
        annotators.rename(workspace, dataset, dataset.annotators)
    if len(dataset.annotators) > 1 or dataset.reference != UNION:
        annotators.choose_reference(workspace, dataset)
    if len(dataset.annotators) < 2:
        count = "one set of evidence" if dataset.annotators else "no evidence yet"
        raise Empty(
            f"{dataset.about.title} has {count}. Agreement needs two annotators of a document."
        )
    with_two = [name for name, split in dataset.splits.items() if len(split.annotators) > 1]
    split = sidebar.choose_split(with_two or list(dataset.splits))
    if (found := results.agreement_of(dataset, split)) is None:
        raise Empty(f"No document of the {split} split has two annotators.")
    f1 = None if found.f1 is None else 100 * found.f1
    measures = [
        ("Pairwise F1", f1, 1, "One annotator's F1 against another: the human ceiling."),
        ("Cohen's κ", found.kappa, 2, "Agreement of a pair beyond chance, averaged over pairs."),
        ("Krippendorff's α", found.alpha, 2, "Agreement of all annotators beyond chance."),
    ]
    for column, (title, value, decimals, meaning) in zip(st.columns(3), measures, strict=True):
        column.metric(title, "–" if value is None else f"{value:.{decimals}f}")
        column.caption(meaning)
    caption = f"Agreement on the words of the {split} split of {dataset.about.title}."
    tables.show(agreement_table(found, dataset), name=f"{dataset.name}-agreement", caption=caption)
