"""The built-in samples, read from their marked-up sources in `data/`.

A header such as `=== id=essay-01 split=dev label=1` opens each document. Evidence is
`[[words]]`, or `[[words|correction|error type]]`. A first line that starts with `? ` is the query.
"""

import re
from dataclasses import replace

from rationale.data import words
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.dataset import About
from rationale.data.document import SPLITS, Document, Span
from rationale.locations import SHIPPED_DATA

_ANNOTATOR = "language model"


def _read(name: str) -> Splits:
    source = (SHIPPED_DATA / f"{name}.txt").read_text(encoding="utf-8")
    parts = re.split(r"^=== (.*)\n", source, flags=re.MULTILINE)
    splits: dict[str, list[Document]] = {split: [] for split in SPLITS}
    for header, body in zip(parts[1::2], parts[2::2], strict=True):
        fields = dict(field.split("=") for field in header.split())
        split, id, label = fields.pop("split"), fields.pop("id"), int(fields.pop("label"))
        queries = []
        if body.startswith("? "):
            line, _, body = body.partition("\n")
            queries.append(_unmark(id, line.removeprefix("? ")))
        text = replace(_unmark(id, body.strip()), label=label, metadata=fields)
        splits[split].append(text.with_segments([text, *queries]))
    return splits


def _unmark(id: str, marked: str) -> Document:
    text, *pieces = re.split(r"\[\[(.*?)\]\]", marked)
    spans = []
    for mark, following in zip(pieces[::2], pieces[1::2], strict=True):
        phrase, *details = mark.split("|")
        correction, type = details or (None, None)
        start, end = len(text), len(text) + len(phrase)
        spans.append(
            Span(start=start, end=end, annotator=_ANNOTATOR, type=type, correction=correction)
        )
        text += phrase + following
    return words.annotate(words.from_text(id, text), _ANNOTATOR, spans)


def _corpus(name: str, about: About, train_size: int = 16) -> Corpus:
    return Corpus(
        name=name,
        about=replace(
            about,
            description=(
                f"{about.description} Model-written and model-labelled: a demonstration only."
            ),
            prompt=about.description,
            evidence_name="Model-labelled evidence",
            credit="Written and labelled by a language model for this project",
            licence="The same terms as the code.",
        ),
        files={},
        read=lambda folder: _read(name),
        counts={"train": train_size, "dev": 12, "test": 12},
    )


REVIEWS = _corpus(
    "sample-reviews",
    About(
        title="Sample reviews",
        description="Reviews of invented films. The evidence is what makes a review positive.",
        preset="phrases",
    ),
)
ESSAYS = _corpus(
    "sample-essays",
    About(
        title="Sample essays",
        description=(
            "Essays in the manner of learners of English. The evidence is their language errors."
        ),
        classes=("advanced", "beginner"),
        evidence_classes=(0, 1),
        preset="errors",
    ),
)
CLAIMS = _corpus(
    "sample-claims",
    About(
        title="Sample claims",
        description=(
            "Does a passage support a claim, refute it, or leave it open? The evidence is the "
            "words that decide it, in both texts."
        ),
        classes=("supported", "refuted", "not enough information"),
        evidence_classes=(0, 1, 2),
        has_query=True,
        query_name="Claim",
        preset="phrases",
    ),
    train_size=24,
)
