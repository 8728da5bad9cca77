"""The Random baseline (Bujel 2022, §5.1)."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.progress import Progress, silent


def uniform_scores(document: Document, seed: int) -> Prediction:
    """Draw a score for each word. The document's id is part of the seed, so order is moot."""
    generator = np.random.default_rng([seed, zlib.crc32(document.id.encode())])
    blank = Prediction(id=document.id)
    return blank.with_segments(
        replace(blank, scores=generator.random(len(each), np.float32)) for each in document.segments
    )


@dataclass(frozen=True)
class RandomScores:
    seed: int

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        return [uniform_scores(document, self.seed) for document in documents]
