"""The built-in sample, read from its marked-up source in `data/`.

A header such as `=== id=essay-01 split=dev label=1` opens each document. Evidence is
`[[words]]`, or `[[words|correction|error type]]`.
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
        splits[split].append(replace(_unmark(id, body.strip()), label=label, metadata=fields))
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


def _corpus(name: str, title: str, description: str, classes: tuple[str, ...]) -> Corpus:
    return Corpus(
        name=name,
        about=About(
            title=title,
            description=f"{description} Model-written and model-labelled: a demonstration only.",
            classes=classes,
            evidence_name="Model-labelled evidence",
            credit="Written and labelled by a language model for this project",
            licence="The same terms as the code.",
        ),
        files={},
        read=lambda folder: _read(name),
        counts={"train": 16, "dev": 12, "test": 12},
    )


REVIEWS = _corpus(
    "sample-reviews",
    "Sample reviews",
    "Reviews of invented films. The evidence is what makes a review positive.",
    ("negative", "positive"),
)
ESSAYS = _corpus(
    "sample-essays",
    "Sample essays",
    "Essays in the manner of learners of English. The evidence is their language errors.",
    ("advanced", "beginner"),
)
