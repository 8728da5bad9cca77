"""The pages, in the order of the menu."""

from typing import NamedTuple


class Page(NamedTuple):
    title: str
    purpose: str


PAGES = {
    "compare": Page(
        "Compare",
        "Rationale shows whether a model looks at the evidence that people marked.",
    ),
    "analyse": Page("Analyse", "Find out what a run gets wrong, and why."),
    "try": Page("Try a text", "Type any text, and see which words each run marks in it."),
    "annotate": Page("Annotate", "Mark the evidence in your own documents."),
    "notes": Page("Notes", "Go back to what you noted, present it, or make a report of it."),
    "results": Page(
        "Results", "How well does each system agree with people, and predict the label?"
    ),
    "datasets": Page("Datasets", "Get a published corpus, or import your own documents."),
    "train": Page("Train", "Train a variant on a dataset, or load a model that is trained."),
    "runs": Page("Runs", "A run is what one system predicted. Manage yours, or bring another's."),
    "thesis": Page("Thesis", "Do the thesis' claims hold? Each one, beside our own runs."),
    "losses": Page(
        "Loss playground", "Watch what each loss does to the word scores, epoch by epoch."
    ),
    "sana": Page(
        "SANA", "Does attention explain a prediction? Take a word's attention away and see."
    ),
}
# Each group's heading, by the path of its first page. Menus would hide the pages.
GROUPS = {"": "Look", "results": "Measure", "datasets": "Bring", "thesis": "Teach"}
