"""FRESH scores from any Hugging Face sequence classifier, used as it is."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import torch
from transformers import AutoModelForSequenceClassification

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.models.encoder import Encoder
from rationale.models.pretrained import load_encoder
from rationale.models.reading import Reading
from rationale.progress import Progress
from rationale.training.device import Device, Stopwatch
from rationale.training.result import Result
from rationale.training.systems import relative


@lru_cache(maxsize=1)
def _load(name: str, revision: str | None, device: Device) -> Encoder:
    return load_encoder(name, revision, AutoModelForSequenceClassification).to(device.type)


class Classifier:
    def __init__(self, name: str, revision: str | None = None) -> None:
        self._name, self._device = name, Device.choose()
        self._encoder = _load(name, revision, self._device)
        names = self._encoder.model.config.id2label or {}
        self.labels = [str(label) for _, label in sorted(names.items())]

    def positive_label(self, chosen: str | None, dataset_class: str) -> str:
        """The chosen label; else the one named like the dataset's class 1; else the last of two."""
        for label in self.labels:
            if label.lower() == (chosen or dataset_class).lower():
                return label
        if chosen is None and len(self.labels) <= 2:
            return self.labels[-1]
        raise RationaleError(
            f"Say which label of {self._name} means {dataset_class}. "
            f"It has {', '.join(self.labels)}."
        )

    def predict(self, document: Document, positive: str) -> Prediction:
        """A long document is read in windows, whose logits are averaged."""
        subwords = self._encoder.split(document, Reading.WHOLE)
        with torch.inference_mode(), self._device.autocast():
            (encoded,) = self._encoder([subwords], [], summary=True)
        assert encoded.logits is not None and encoded.attention is not None
        logits = encoded.logits.float().mean(dim=0)
        several = self._encoder.model.config.problem_type == "multi_label_classification"
        probabilities = logits.sigmoid() if several or len(logits) == 1 else logits.softmax(dim=0)
        return Prediction(
            id=document.id,
            probability=probabilities[self.labels.index(positive)].item(),
            scores=relative(subwords.max_by_word(encoded.attention)).cpu().numpy(),
            subwords=self._encoder.split.count(document),
        )

    def score(
        self, splits: Mapping[str, Sequence[Document]], positive: str, progress: Progress
    ) -> Result:
        watch, total = Stopwatch(self._device), sum(map(len, splits.values()))
        predictions: dict[str, list[Prediction]] = {name: [] for name in splits}
        for name, documents in splits.items():
            for document in documents:
                progress("Scoring", sum(map(len, predictions.values())), total)
                predictions[name].append(self.predict(document, positive))
        costs = Costs(
            hardware=self._device.hardware,
            precision=self._device.precision,
            inference_seconds_per_document=watch.seconds() / total,
        )
        return Result(predictions=predictions, costs=costs, encoder_revision=self._encoder.revision)
