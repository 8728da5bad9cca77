"""What a user can say about an import."""

from dataclasses import dataclass
from typing import Any

from rationale.data.tables.questions import NO_FIELD
from rationale.options import declared_by, option

EACH_ROW = "(rows)"  # in place of an annotator column: rows with one text are its annotators'
NO_EVIDENCE, NOT_ANNOTATED = EMPTY_CELLS = ("no-evidence", "not-annotated")
FORMATS = {
    "table": "a table",
    "thesis": "the thesis' JSON",
    "conll": "CoNLL or MultiGED",
    "m2": "M2",
    "brat": "brat",
    "webanno": "WebAnno TSV",
    "eraser": "ERASER",
    "squad": "SQuAD",
    "label-studio": "Label Studio",
    "doccano": "doccano",
    "prodigy": "Prodigy",
    "argilla": "Argilla",
    "langextract": "langextract",
    "rationale": "Rationale's own export",
}
# From the most exact to the least, which is the order of preference among equals.
FORMS = {
    "spans": "Start and end, in characters",
    "utf16-spans": "Start and end, in UTF-16 units",
    "byte-spans": "Start and end, in UTF-8 bytes",
    "length-spans": "Start and length, in characters",
    "word-spans": "Start and end, in words, without the end",
    "word-ranges": "First and last word",
    "word-labels": "One label a word",
    "characters": "Every marked character's offset",
    "character-labels": "One label a character",
    "tags": "Evidence tags in the text",
    "html": "HTML highlights",
    "html-emphasis": "Bold, italic or coloured HTML",
    "any-tags": "Any paired tags",
    "stars": "Starred words",
    "brackets": "Words in brackets",
    "tagged-words": "A tag after each word, as good/B",
    "phrases": "A list of phrases",
    "selection": "One selected phrase",
    "positions": "Word or paragraph numbers, from 0",
    "positions-from-1": "Word or paragraph numbers, from 1",
}
_REPEATED = {"refuse": "Report it", "first": "Mark its first place", "all": "Mark every place"}
_EMPTY = {NO_EVIDENCE: "No evidence", NOT_ANNOTATED: "Not annotated"}
_OVERLAP = {"drop": "Leave it out of train", "keep": "Keep it in both"}

Names = tuple[str, ...] | None


def _column(label: str, help: str) -> Any:
    return option(None, f"{help} A name, a JMESPath or {NO_FIELD}.", label=label, metavar="FIELD")


def _each(label: str, flag: str, help: str, metavar: str = "LABEL") -> Any:
    return option(None, f"{help} Repeat it for more.", label=label, flag=flag, metavar=metavar)


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Whatever is None is proved from the source, or asked."""

    text_column: str | None = _column("Text", "The text.")
    label_column: str | None = _column("Label", "The label, or each annotator's with commas.")
    evidence_column: str | None = _column("Evidence", "The evidence, or each annotator's.")
    positive: str | None = option(
        None, "The label that stands against the others.", label="Positive label", metavar="LABEL"
    )
    negative: Names = _each("Negative labels", "--negative", "Any other label is no label.")
    evidence_classes: Names = _each(
        "Classes that hold evidence", "--evidence-class", "A class that holds evidence.", "CLASS"
    )
    query_column: str | None = _column("Query", "A premise, claim or question for the text.")
    query_evidence_column: str | None = _column("Evidence in the query", "The query's evidence.")
    evidence_form: str | None = option(
        None, "How the evidence is written.", label="How the evidence is written", choices=FORMS
    )
    evidence_labels: Names = _each(
        "Span labels that are evidence", "--evidence-label", "Only spans of this label count."
    )
    empty_cells: str | None = option(None, "What an empty cell of evidence means.", choices=_EMPTY)
    id_column: str | None = _column("Id", "The document's id.")
    annotator_column: str | None = _column("Annotator", f"Whose row it is, or {EACH_ROW}.")
    repeated: str = option(
        "refuse", "What a phrase marks if it occurs twice.", label="Repeats", choices=_REPEATED
    )
    skip: Names = _each("Rows to leave out", "--skip", "Leave out these rows.", "FIELD=VALUE")
    records: str | None = option(None, "A JMESPath to the documents in nested JSON.")
    split: str | None = option(None, "Put every document into this split.", label="Splits")
    split_of: tuple[str, ...] = option(
        (), f"The split of a part such as eval, or {NO_FIELD}.", metavar="PART=SPLIT"
    )
    overlap: str | None = option(None, "If a dev or test text is in train too.", choices=_OVERLAP)
    seed: int = option(0, "The seed for drawing missing splits.")
    format: str | None = option(None, f"If it is not found: {', '.join(FORMATS)}.")
    encoding: str | None = option(None, "Such as utf-8 or cp1252, if the text is read wrongly.")
    label_from_evidence: bool = option(
        True, "Without labels, a document is positive if it has evidence."
    )


OPTIONS = {each.name: each for each in declared_by(Choices)}
