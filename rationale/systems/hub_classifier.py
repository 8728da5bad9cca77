"""Any Hugging Face sequence classifier, used as it is, with FRESH scores."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.task import two_classes
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.models.encoders.encoder import Encoded, Encoder
from rationale.models.encoders.gating import GatedReader
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import Reading
from rationale.progress import Progress
from rationale.training.device import Device, Stopwatch
from rationale.training.network import relative
from rationale.training.result import Result
from rationale.training.runner import Gated


@lru_cache(maxsize=1)
def _load(name: str, revision: str | None, device: Device) -> Encoder:
    encoder = load_encoder(name, revision, AutoModelForSequenceClassification)
    return encoder.requires_grad_(False).to(device.type)


class Classifier:
    def __init__(
        self,
        name: str,
        positive: str | None,
        dataset_class: str = "",
        revision: str | None = None,
        precision: str = "auto",
    ) -> None:
        """Class 1 is `positive`; else the label named like the dataset's; else the last of two."""
        self.device = Device.choose(precision=precision)
        self._encoder = _load(name, revision, self.device)
        self.revision = self._encoder.revision
        labels = [
            str(each) for _, each in sorted((self._encoder.model.config.id2label or {}).items())
        ]
        named = [each for each in labels if each.lower() == (positive or dataset_class).lower()]
        if not named and (positive is not None or len(labels) > 2):
            raise RationaleError(
                f"Say which label of {name} means {dataset_class}. It has {', '.join(labels)}."
            )
        self.positive = (named or labels)[-1]
        self._index = labels.index(self.positive)

    def _log_odds(self, encoded: Encoded) -> Tensor:
        """A long document is read in windows, whose logits are averaged."""
        assert encoded.logits is not None
        logits = encoded.logits.float().mean(dim=0)
        several = self._encoder.model.config.problem_type == "multi_label_classification"
        if several or len(logits) == 1:
            return logits[self._index]
        others = torch.cat([logits[: self._index], logits[self._index + 1 :]])
        return logits[self._index] - others.logsumexp(dim=0)

    def gated(self, document: Document, towards_padding: bool) -> Gated:
        encoder = self._encoder
        subwords = encoder.split(document, Reading.WHOLE)
        read = GatedReader(
            encoder, subwords, [encoder.depth], summary=False, towards_padding=towards_padding
        )

        def log_odds(gates: Tensor) -> Tensor:
            with self.device.autocast():
                return torch.stack([self._log_odds(each) for each in read(gates)])

        return Gated(log_odds, encoder.versions_at_once(subwords))

    def predict_afresh(self, documents: Sequence[Document]) -> list[Prediction]:
        return [self.predict(document) for document in documents]

    def predict(self, document: Document) -> Prediction:
        subwords = self._encoder.split(document, Reading.WHOLE)
        with torch.inference_mode(), self.device.autocast():
            (encoded,) = self._encoder([subwords], [], summary=True)
        assert encoded.attention is not None
        return Prediction(
            id=document.id,
            probabilities=two_classes(self._log_odds(encoded).sigmoid().item()),
            scores=relative(subwords.max_by_word(encoded.attention)).cpu().numpy(),
            subwords=self._encoder.split.count(document),
        )

    def score(self, splits: Mapping[str, Sequence[Document]], progress: Progress) -> Result:
        watch, total = Stopwatch(self.device), sum(map(len, splits.values()))
        predictions: dict[str, list[Prediction]] = {name: [] for name in splits}
        for name, documents in splits.items():
            for document in documents:
                progress("Scoring", sum(map(len, predictions.values())), total)
                predictions[name].append(self.predict(document))
        costs = Costs(
            hardware=self.device.hardware,
            precision=self.device.precision,
            inference_seconds_per_document=watch.seconds() / total,
        )
        return Result(predictions=predictions, costs=costs, encoder_revision=self._encoder.revision)
