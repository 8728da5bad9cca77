"""SANA's rounds (Choi et al. 2020): find the marked words without effect, and decay them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rationale.data.document import Marks
from rationale.data.prediction import Scores
from rationale.models.variants.supervision import Sana
from rationale.sana import targets


@dataclass(frozen=True, eq=False)
class Target:
    """One document's attention target, and what the rounds have done to it so far."""

    first: Scores  # before any round
    decays: Scores  # for each word, bit r is set if round r + 1 decayed it

    @classmethod
    def starting_at(cls, first: Scores) -> "Target":
        return cls(first, np.zeros_like(first))

    @property
    def marks(self) -> Marks:
        return targets.marked(self.first)

    def current(self, sana: Sana | None) -> Scores:
        return self.first if sana is None else targets.after(self.first, self.decays, sana.decay)

    def decay(self, shifts: Scores, sana: Sana, round_number: int) -> None:
        """Decay the marked words whose removal hardly shifted the prediction."""
        idle = targets.ineffective(
            np.abs(shifts), self.marks, sana.epsilon, sana.epsilon_as_quantile
        )
        self.decays[:] += 2 ** (round_number - 1) * idle


def round_after(epoch: int, sana: Sana) -> int | None:
    """Return the number of the round that follows this epoch, or None if none does."""
    number, rest = divmod(epoch, sana.epochs_per_round)
    return number if not rest and 0 < number <= targets.MAX_ROUNDS else None


def joined_decays(kept: Sequence[Target]) -> Scores:
    """Return all the targets' decays in one array, to be saved with an epoch."""
    return np.concatenate([np.empty(0, np.float32), *(each.decays for each in kept)])


def restore_decays(kept: Sequence[Target], joined: Scores) -> None:
    start = 0
    for target in kept:
        target.decays[:] = joined[start : start + len(target.decays)]
        start += len(target.decays)
