"""Mark named entities with a Hugging Face token classifier."""

from functools import lru_cache

import torch
from transformers import AutoModelForTokenClassification

from rationale.data.document import Document, Marks
from rationale.errors import RationaleError
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import Reading


class EntityFinder:
    def __init__(self, name: str, device: str) -> None:
        self._encoder = load_encoder(name, kind=AutoModelForTokenClassification).to(device)
        labels = self._encoder.model.config.label2id or {}
        if "O" not in labels:
            raise RationaleError(
                f"{name} has no label O for the words outside entities. Choose an NER model."
            )
        self._outside = labels["O"]

    def __call__(self, document: Document) -> Marks:
        """Mark each word of which any subword is tagged."""
        subwords = self._encoder.split(document, Reading.WHOLE)
        with torch.inference_mode():
            (encoded,) = self._encoder([subwords], [self._encoder.depth])
        assert encoded.logits is not None
        tagged = encoded.logits.argmax(dim=1) != self._outside
        return subwords.max_by_word(tagged.float()).bool().cpu().numpy()


entity_finder = lru_cache(maxsize=1)(EntityFinder)
