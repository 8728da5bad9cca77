"""Write documents and predictions as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from rationale import atomic
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.importers.formats import native
from rationale.data.prediction import Prediction
from rationale.data.task import Task

_FURTHER_SCORES = ("class_scores", "query_scores", "query_class_scores")


def export_documents(
    documents: Iterable[Document], target: Path, classes: Sequence[str] = ()
) -> None:
    """Write the thesis' shape (Listing 4.1): words and their labels as lists of sentences.

    Classes other than negative and positive are named on each line. A query has its own fields.
    """

    def words(part: Document, prefix: str = "") -> dict[str, object]:
        marks, sentences = part.evidence, part.sentences
        labels = None if marks is None else [marks[s].astype(int).tolist() for s in sentences]
        return {
            f"{prefix}tokens": [part.words[each] for each in sentences],
            f"{prefix}token_labels": labels,
        }

    def line(document: Document) -> dict[str, object]:
        return {
            "id": document.id,
            "document_label": document.label,
            **words(document),
            **(words(document.query_part, "query_") if document.query_part else {}),
            **({"classes": list(classes)} if tuple(classes) not in ((), Task.classes) else {}),
        }

    write_lines(map(line, documents), target)


def export_predictions(predictions: Iterable[Prediction], target: Path) -> None:
    """Write one score a word. `unread` lists the positions of any words that were not read."""

    def line(prediction: Prediction) -> dict[str, object]:
        unread, chances = prediction.unread, prediction.probabilities
        further = {name: getattr(prediction, name) for name in _FURTHER_SCORES}
        return {
            "id": prediction.id,
            "probability": prediction.probability,
            **({"probabilities": list(chances)} if chances and len(chances) > 2 else {}),
            "scores": None if prediction.scores is None else prediction.scores.tolist(),
            **{name: scores.tolist() for name, scores in further.items() if scores is not None},
            **({} if unread is None else {"unread": unread.nonzero()[0].tolist()}),
        }

    write_lines(map(line, predictions), target)


def export_dataset(dataset: Dataset, splits: Sequence[str], target: Path) -> None:
    """Write Rationale's own format, from which an import brings everything back."""
    write_lines(native.lines(dataset, splits), target)


def write_lines(lines: Iterable[dict[str, object]], target: Path) -> None:
    with atomic.writing(target) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
