"""Write documents and predictions as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from rationale import atomic
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.importers.formats import native
from rationale.data.prediction import Prediction


def export_documents(documents: Iterable[Document], target: Path) -> None:
    """In the thesis' shape (Listing 4.1): words and their labels as lists of sentences."""

    def line(document: Document) -> dict[str, object]:
        marks, sentences = document.evidence, document.sentences
        labels = None if marks is None else [marks[s].astype(int).tolist() for s in sentences]
        return {
            "id": document.id,
            "document_label": document.label,
            "tokens": [document.words[sentence] for sentence in sentences],
            "token_labels": labels,
        }

    write_lines(map(line, documents), target)


def export_predictions(predictions: Iterable[Prediction], target: Path) -> None:
    """One score a word. `unread` lists the positions of any words that were not read."""

    def line(prediction: Prediction) -> dict[str, object]:
        unread = prediction.unread
        return {
            "id": prediction.id,
            "probability": prediction.probability,
            "scores": None if prediction.scores is None else prediction.scores.tolist(),
            **({} if unread is None else {"unread": unread.nonzero()[0].tolist()}),
        }

    write_lines(map(line, predictions), target)


def export_dataset(dataset: Dataset, splits: Sequence[str], target: Path) -> None:
    """In Rationale's own format, from which an import brings everything back."""
    write_lines(native.lines(dataset, splits), target)


def write_lines(lines: Iterable[dict[str, object]], target: Path) -> None:
    with atomic.writing(target) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
