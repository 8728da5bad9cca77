"""How a caller follows a training."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rationale.evaluation.costs import Epoch
from rationale.progress import Progress, silent

if TYPE_CHECKING:
    from rationale.training.network import Network


@dataclass(frozen=True, kw_only=True)
class Observer:
    """The functions that a training calls as it goes. Any of them may raise to end it."""

    progress: Progress = silent
    notice: Callable[[str], None] = lambda message: None  # what the user should be told
    say: Callable[[str], None] = lambda message: None  # what is good to know, but needs no heed
    first_look: Callable[[str], None] = lambda id: None  # Compare now shows one under this id
    step: Callable[[float, float], None] = lambda epochs_done, loss: None
    epoch: Callable[[Sequence[Epoch], Network[Any]], None] = lambda history, network: None
