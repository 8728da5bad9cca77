"""The Random baseline (Bujel 2022, §5.1)."""

import zlib

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction


def uniform_scores(document: Document, seed: int) -> Prediction:
    """Seeded by the document too, so that the order of documents changes nothing."""
    generator = np.random.default_rng([seed, zlib.crc32(document.id.encode())])
    return Prediction(id=document.id, scores=generator.random(len(document), np.float32))
