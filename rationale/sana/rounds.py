"""SANA's rounds (Choi et al. 2020): find the marked words without effect, and decay them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rationale.sana import targets
from rationale.training.batching import passes
from rationale.training.example import Example, Target
from rationale.training.network import Network


class Rounds:
    """Adapts the targets of the examples. Only those that are trained on change the weights."""

    def __init__(self, examples: Sequence[Example[Any]]) -> None:
        self._examples = [each for each in examples if each.target and each.target.first.any()]

    def after_epoch(self, network: Network[Any], epoch: int, words_per_pass: int) -> None:
        sana = network.sana
        if sana is None or epoch % sana.epochs_per_round:
            return
        number = epoch // sana.epochs_per_round
        if number > targets.MAX_ROUNDS:
            return
        network.eval()
        with torch.no_grad():
            for indices in passes(self._examples, words_per_pass):
                some = [self._examples[index] for index in indices]
                marks = [targets.marked(_target(each).first) for each in some]
                shifts = network.shifts(some, network(some), marks)
                for example, marked, shift in zip(some, marks, shifts, strict=True):
                    _target(example).decays[:] += 2 ** (number - 1) * targets.ineffective(
                        np.abs(shift), marked, sana.epsilon, sana.epsilon_as_quantile
                    )

    def state(self) -> Tensor:
        decays = [_target(each).decays for each in self._examples]
        return torch.from_numpy(np.concatenate([np.empty(0, np.float32), *decays]))

    def restore(self, state: Tensor) -> None:
        start = 0
        for example in self._examples:
            _target(example).decays[:] = state[start : start + len(example.document)].numpy()
            start += len(example.document)


def _target(example: Example[Any]) -> Target:
    assert example.target is not None
    return example.target
