"""A head on word features that come ready-made, as the playground's do."""

from collections.abc import Sequence

from rationale.data.prediction import Scores
from rationale.data.task import Task
from rationale.models.recipe import Recipe
from rationale.training.device import Device
from rationale.training.example import Example
from rationale.training.network import Network, Pass


class GivenFeaturesNetwork(Network[Scores]):
    """Each example's source is its (words, width) features."""

    def __init__(self, recipe: Recipe, width: int, task: Task) -> None:
        super().__init__(recipe, 1, width, Device("cpu", "fp32"), task)

    def forward(self, examples: Sequence[Example[Scores]]) -> Pass:
        vectors = self._padded(examples, [example.source for example in examples])
        mask = self._mask([example.words for example in examples])
        return Pass(output=self._head(examples, vectors, mask), mask=mask)
