"""Run the BiGRU variants, which read word vectors and no transformer."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rationale.data.document import Document
from rationale.data.task import Task
from rationale.models.encoders.vectors import WordVectors, load_vectors
from rationale.models.heads.head import Output, class_logits
from rationale.models.recipe import Recipe
from rationale.progress import Progress
from rationale.training.batching import Examples
from rationale.training.device import Device
from rationale.training.example import Example
from rationale.training.network import Network, Pass
from rationale.training.runner import Gated, Runner, Splits

Numbers = NDArray[np.int64]  # each word's place in the network's vocabulary


class VectorNetwork(Network[Numbers]):
    """In frozen mode the vectors stay as they were published, and are not stored with the run."""

    table: Tensor

    def __init__(self, recipe: Recipe, vectors: WordVectors, device: Device, task: Task) -> None:
        super().__init__(recipe, 0, vectors.table.shape[1], device, task)
        self._vectors = vectors
        self._numbers: dict[str, int] = {}
        self._rows: list[list[int]] = []
        if recipe.mode == "frozen":
            self.register_buffer("table", vectors.table, persistent=False)
        else:
            self.table = nn.Parameter(vectors.table.clone())
        self.dropout = nn.Dropout(float(recipe.options["dropout"]))
        self.projection = nn.Linear(self.width, int(recipe.options["vector_size"]))
        self._centre = vectors.table.mean(dim=0).to(device.type)
        # Added to the vectors of the query's words, so that the GRU can tell the two texts apart.
        size = self.projection.out_features
        self.query_mark = nn.Parameter(torch.randn(size)) if task.has_query else None

    def numbers(self, document: Document) -> Numbers:
        words = [word for part in document.segments for word in part.words]
        for word in words:
            if word not in self._numbers:
                self._numbers[word] = len(self._rows)
                self._rows.append(self._vectors.rows(word))
        return np.array([self._numbers[word] for word in words])

    def embedded(self, examples: Sequence[Example[Numbers]]) -> Tensor:
        """Return (documents, words, vector size). Each distinct word is projected once."""
        numbers = pad_sequence([torch.from_numpy(e.source) for e in examples], batch_first=True)
        distinct, places = numbers.unique(return_inverse=True)
        rows = [self._rows[number] for number in distinct.tolist()]
        flat, starts = (
            torch.tensor(each, dtype=torch.long, device=self.table.device)
            for each in (list(chain(*rows)), list(accumulate(map(len, rows[:-1]), initial=0)))
        )
        vectors = nn.functional.embedding_bag(flat, self.table, starts) - self._centre
        projected = self.projection(self.dropout(nn.functional.layer_norm(vectors, [self.width])))
        embedded = nn.functional.embedding(places.to(projected.device), projected)
        if self.query_mark is None:
            return embedded
        ends = torch.tensor([len(example.document) for example in examples])
        in_query = torch.arange(numbers.shape[1]) >= ends[:, None]
        return embedded + in_query[..., None].to(embedded) * self.query_mark

    def forward(self, examples: Sequence[Example[Numbers]]) -> Pass:
        mask = self._mask([example.words for example in examples])
        return Pass(output=self._head(examples, self.embedded(examples), mask), mask=mask)


class VectorRunner(Runner):
    network: VectorNetwork

    def __init__(self, recipe: Recipe, device: Device, revision: str | None, task: Task) -> None:
        assert recipe.encoder is not None
        vectors = load_vectors(recipe.encoder, revision)
        super().__init__(recipe, Device(device.type, "fp32"))
        self.revision = vectors.revision
        torch.manual_seed(recipe.seed)
        self.network = VectorNetwork(recipe, vectors, self.device, task).to(device.type)

    def fresh_example(self, document: Document) -> Example[Numbers]:
        return Example(document, self.network.numbers(document))

    def gated(self, document: Document, towards_padding: bool) -> Gated:
        """Return the model on one document. Word vectors have no padding: the baseline is zero."""
        cut = self.cut(document)
        with torch.no_grad():
            vectors = self.network.embedded([self.fresh_example(cut)])

        def logits(gates: Tensor) -> Tensor:
            turned_down = vectors * gates[..., None].to(vectors)
            mask = torch.ones(turned_down.shape[:2], dtype=torch.bool, device=vectors.device)
            with torch.backends.cudnn.flags(enabled=False):  # its GRU has no gradient in eval mode
                output: Output = self.network.head(turned_down, mask)
            return class_logits(output.logits)

        at_once = max(1, self.recipe.settings.words_per_pass // vectors.shape[1])
        return self._gated_whole(document, cut, Gated(logits, at_once))

    def _read(self, splits: Splits, progress: Progress) -> dict[str, Examples]:
        return {
            name: [self.fresh_example(each) for each in split] for name, split in splits.items()
        }
