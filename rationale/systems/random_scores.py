"""The Random baseline (Bujel 2022, §5.1)."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.variants.baselines import RANDOM
from rationale.progress import Progress, silent
from rationale.systems.system import Abilities, Description, Kind


def uniform_scores(document: Document, seed: int) -> Prediction:
    """Draw a score for each word. The document's id is part of the seed, so order is moot."""
    generator = np.random.default_rng([seed, zlib.crc32(document.id.encode())])
    scores, query = generator.random(len(document), np.float32), document.query_part
    of_query = None if query is None else generator.random(len(query), np.float32)
    return Prediction(id=document.id, scores=scores, query_scores=of_query)


@dataclass(frozen=True)
class RandomScores:
    seed: int

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        return [uniform_scores(document, self.seed) for document in documents]


KIND = Kind(
    describe=lambda record: Description(
        title=RANDOM.title, summary=RANDOM.description, trivial=True
    ),
    abilities=lambda workspace, run: Abilities(word_scores=True, probabilities=False),
    open=lambda workspace, run, use: RandomScores(run.record.seed),
)
