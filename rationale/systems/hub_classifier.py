"""Any Hugging Face sequence classifier, used as it is, with FRESH scores."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.encoders.encoder import Encoded, Encoder
from rationale.models.encoders.gating import GatedReader
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import Reading
from rationale.progress import Progress, silent
from rationale.systems.attribution import Gates
from rationale.training.device import Device
from rationale.training.network import relative

_DOCUMENTS_AT_ONCE = 32


@lru_cache(maxsize=1)
def _load(name: str, revision: str | None, device: Device) -> Encoder:
    encoder = load_encoder(name, revision, AutoModelForSequenceClassification)
    return encoder.requires_grad_(False).to(device.type)


class Classifier:
    def __init__(self, name: str, revision: str | None = None, precision: str = "auto") -> None:
        self.device = Device.choose(precision=precision)
        self._encoder = _load(name, revision, self.device)
        if not self._encoder.mixes_precisions_on(self.device.type):
            self.device = Device(self.device.type, "fp32")
        self.revision = self._encoder.revision
        config = self._encoder.model.config
        self.labels = [str(each) for _, each in sorted((config.id2label or {}).items())]
        self._independent = config.problem_type == "multi_label_classification"
        # The label for each class; or one label, which is class 1 against all the others.
        self.chosen = self.labels

    def _logits(self, encoded: Encoded) -> Tensor:
        """Return a logit for each class. Those of a long document's windows are averaged."""
        assert encoded.logits is not None
        logits = encoded.logits.float().mean(dim=0)
        chosen = [self.labels.index(label) for label in self.chosen]
        if len(chosen) > 1:
            return logits[chosen]
        others = [index for index in range(len(logits)) if index not in chosen]
        against = logits[others] if others and not self._independent else logits.new_zeros(1)
        return torch.stack([against.logsumexp(dim=0), logits[chosen[0]]])

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        encoder, found = self._encoder, []
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            progress("Scoring", start, len(documents))
            some = documents[start : start + _DOCUMENTS_AT_ONCE]
            split = [encoder.split(document, Reading.WHOLE) for document in some]
            with torch.inference_mode(), self.device.autocast():
                read = encoder(split, [], summary=True)
            for document, subwords, encoded in zip(some, split, read, strict=True):
                assert encoded.attention is not None
                chances = self._logits(encoded).cpu().double().softmax(dim=0)
                found.append(
                    Prediction(
                        id=document.id,
                        probabilities=tuple(chances.tolist()),
                        scores=relative(subwords.max_by_word(encoded.attention)).cpu().numpy(),
                        subwords=encoder.split.count(document),
                    )
                )
        return found

    def batches(self, documents: Sequence[Document]) -> list[list[int]]:
        return [[position] for position in range(len(documents))]

    def gates(self, documents: Sequence[Document], towards_padding: bool) -> Gates:
        encoder, (document,) = self._encoder, documents
        subwords = encoder.split(document, Reading.WHOLE)
        read = GatedReader(
            encoder, subwords, [encoder.depth], summary=False, towards_padding=towards_padding
        )

        def logits(gates: Sequence[Tensor]) -> list[Tensor]:
            with self.device.autocast():
                return [torch.stack([self._logits(each) for each in read(gates[0])])]

        blank = Prediction(id=document.id, subwords=encoder.split.count(document))
        return Gates(logits=logits, at_once=encoder.versions_at_once(subwords), blanks=[blank])
