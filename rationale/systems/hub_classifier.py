"""Any Hugging Face sequence classifier, used as it is, with FRESH scores."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.encoder import Encoded, Encoder, on_cpu
from rationale.models.encoders.gating import GatedReader
from rationale.models.encoders.pretrained import load_encoder, reads_one_way
from rationale.models.encoders.reading import Reading
from rationale.models.encoders.subwords import Subwords
from rationale.progress import Progress, silent
from rationale.systems.attribution import Gates
from rationale.systems.last_token import LastTokenClassifier
from rationale.training.device import Device
from rationale.training.network import relative

_DOCUMENTS_AT_ONCE = 32


@lru_cache(maxsize=1)
def _load(name: str, revision: str | None, device: str) -> Encoder:
    encoder = load_encoder(name, revision, AutoModelForSequenceClassification)
    if encoder.model.config.is_encoder_decoder or reads_one_way(encoder.model):
        encoder = LastTokenClassifier.of(encoder).eval()
    return encoder.requires_grad_(False).to(device)


class Classifier:
    """A query is read as the first of a pair of texts.

    It runs in fp32: in 16 bits, a text's scores depend on the texts that it is batched with.
    """

    def __init__(self, source: str | Encoder, revision: str | None = None) -> None:
        """`source` is a hub id or a folder, or a model in memory, which is left as it is."""
        if isinstance(source, str):
            self.device = Device.choose(precision="fp32")
            self._encoder = _load(source, revision or sources.revision(source), self.device.type)
        else:
            self.device, self._encoder = Device(source.model.device.type, "fp32"), source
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

    def _split(self, document: Document) -> Subwords:
        subwords = self._encoder.split(document, Reading.WHOLE)
        if len(document.segments) > 1 and subwords.unread.any():
            raise RationaleError(
                f"Document {document.id}: the first of its two texts is too long for this "
                "classifier, which reads it in every window. Let the shorter one come first, or "
                "choose a model for longer texts."
            )
        return subwords

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        encoder, found = self._encoder, []
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            progress("Scoring", start, len(documents))
            some = documents[start : start + _DOCUMENTS_AT_ONCE]
            split = list(map(self._split, some))
            with torch.inference_mode(), self.device.autocast():
                read = on_cpu(encoder(split, [], summary=True))
            for document, subwords, encoded in zip(some, split, read, strict=True):
                assert encoded.attention is not None
                chances = self._logits(encoded).double().softmax(dim=0)
                scores = relative(subwords.max_by_word(encoded.attention)).numpy()
                found.append(
                    Prediction(
                        id=document.id,
                        probabilities=tuple(chances.tolist()),
                        scores=scores[: len(document)],
                        query_scores=scores[len(document) :] if document.query else None,
                        subwords=encoder.split.count(document),
                    )
                )
        return found

    def batches(self, documents: Sequence[Document]) -> list[list[int]]:
        """Group the documents of one window by their length. A longer one is read by itself."""
        windows = [self._split(each).windows for each in documents]
        short = [position for position, own in enumerate(windows) if len(own) == 1]
        together = self._encoder.batches([windows[position][0] for position in short])
        alone = [[position] for position, own in enumerate(windows) if len(own) > 1]
        return [[short[index] for index in batch] for batch in together] + alone

    def gates(self, documents: Sequence[Document], towards_padding: bool) -> Gates:
        encoder, split = self._encoder, list(map(self._split, documents))
        reader = GatedReader(
            encoder, split[0], [encoder.depth], summary=False, towards_padding=towards_padding
        )

        def logits(gates: Sequence[Tensor]) -> list[Tensor]:
            versions = [each for each, own in zip(split, gates, strict=True) for _ in own]
            with self.device.autocast():
                read = reader.read_all(versions, [row for own in gates for row in own])
            return list(torch.stack(list(map(self._logits, read))).split(list(map(len, gates))))

        blanks = [Prediction(id=each.id, subwords=encoder.split.count(each)) for each in documents]
        return Gates(logits=logits, at_once=encoder.versions_at_once(split[0]), blanks=blanks)
