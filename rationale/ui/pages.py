"""The pages, each with its group and its purpose."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    group: str
    title: str
    purpose: str


PAGES = {
    "compare": Page(
        "Look",
        "Compare",
        "Does a model look at the words that people marked as evidence? "
        "A run is one model's output.",
    ),
    "analyse": Page("Look", "Analyse", "Find what a run gets wrong, and go to those places."),
    "try": Page("Look", "Try a text", "Type any text, and see which words each run marks in it."),
    "annotate": Page("Look", "Annotate", "Mark the evidence in your own documents."),
    "notes": Page(
        "Look", "Notes", "Go back to what you noted, present it, or make a report of it."
    ),
    "results": Page(
        "Measure", "Results", "How well does each system agree with people, and predict the label?"
    ),
    "datasets": Page("Bring", "Datasets", "Get a published corpus, or import your own documents."),
    "runs": Page(
        "Bring",
        "Runs",
        "A run is what one system predicted for a dataset. Add and manage them here.",
    ),
    "losses": Page(
        "Teach", "Loss playground", "Watch what each loss does to the word scores, epoch by epoch."
    ),
    "sana": Page(
        "Teach",
        "SANA",
        "Does attention explain a prediction? Take a word's attention away and see.",
    ),
}
