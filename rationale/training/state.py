"""Where a training stands, and the file from which it resumes."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from rationale import atomic
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.models.settings import BY_DOCUMENT_F1, Settings
from rationale.sana import rounds
from rationale.training.network import Network
from rationale.training.weights import write_weights

_SECONDS_BETWEEN_SAVES = 300
_QUICK_TO_SAVE = 100e6  # bytes of weights. A fine-tuned encoder's state takes gigabytes.


@dataclass
class State:
    network: Network[Any]
    optimiser: torch.optim.Optimizer
    scaler: torch.GradScaler
    targets: list[rounds.Target]  # those that SANA adapts
    settings: Settings
    path: Path | None = None  # where it is saved
    history: list[Epoch] = field(default_factory=list)
    # The running epoch so far: each step's loss, its time, and torch's generator when it was saved.
    losses: list[float] = field(default_factory=list)
    running_seconds: float = 0.0
    random: Tensor = field(default_factory=torch.get_rng_state)
    saved_at: float = field(default_factory=time.monotonic)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    peak_memory: int = 0
    memory_of_others: int = 0  # what earlier runs of this process still hold on the GPU

    @property
    def best_epoch(self) -> int:
        if self.settings.keep_last or not self.history:
            return len(self.history)
        by_f1 = self.settings.best_epoch_by == BY_DOCUMENT_F1

        def rank(epoch: Epoch) -> tuple[float, float]:
            return -(epoch.dev_document_f1 or 0) if by_f1 else 0, epoch.dev_loss

        return min(self.history, key=rank).number

    @property
    def seconds(self) -> float:
        return sum(epoch.seconds for epoch in self.history)

    @property
    def seconds_per_epoch(self) -> float | None:
        """The mean time of the whole epochs, leaving out one that a time limit cut short."""
        whole = [epoch.seconds for epoch in self.history if epoch.share == 1]
        return sum(whole) / len(whole) if whole else None

    def note_memory(self) -> None:
        own = self.network.device.memory() - self.memory_of_others
        self.peak_memory = max(self.peak_memory, own)

    def end_step(self, loss: float, seconds: float) -> None:
        self.losses.append(loss)
        self.running_seconds += seconds
        if self.path and time.monotonic() - self.saved_at >= _SECONDS_BETWEEN_SAVES:
            self.save(self.path)

    def end_epoch(self, epoch: Epoch) -> None:
        self.history.append(epoch)
        self.losses, self.running_seconds = [], 0.0
        if self.best_epoch == epoch.number:
            weights = self.network.state_dict()
            self.best_weights = {name: each.to("cpu", copy=True) for name, each in weights.items()}
        if self.path and sum(each.nbytes for each in self.best_weights.values()) < _QUICK_TO_SAVE:
            self.save(self.path)

    def save(self, path: Path) -> None:
        groups = {
            "latest": self.network.state_dict(),
            "best": self.best_weights,
            "random": {"state": torch.get_rng_state()},
            "rounds": {"decays": torch.from_numpy(rounds.joined_decays(self.targets))},
            **{str(index): kept for index, kept in self.optimiser.state_dict()["state"].items()},
        }
        tensors = {
            f"{group}/{name}": tensor
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        record = {
            "history": [asdict(epoch) for epoch in self.history],
            "running": [self.losses, self.running_seconds],
            "scaler": self.scaler.state_dict(),
            "peak_memory": self.peak_memory,
        }
        with atomic.writing(path) as draft:
            write_weights(draft, tensors, record=json.dumps(record))
        self.saved_at = time.monotonic()

    def restore(self) -> None:
        """Go back to the saved state, if there is one."""
        if (path := self.path) is None or not path.exists():
            return
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                record = json.loads(file.metadata()["record"])
                self.losses, self.running_seconds = record["running"]
                for key in file.keys():  # noqa: SIM118 (it is not a mapping)
                    group, name = key.split("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, ValueError, TypeError) as error:
            path.unlink()
            raise RationaleError(
                f"The saved epoch in {path} was damaged and has been removed. "
                "Start again to train from the first epoch."
            ) from error
        self.network.load_state_dict(groups.pop("latest"))
        self.best_weights, self.random = groups.pop("best", {}), groups.pop("random")["state"]
        if saved := groups.pop("rounds", None):
            rounds.restore_decays(self.targets, saved["decays"].numpy())
        moments = {int(index): kept for index, kept in groups.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        self.scaler.load_state_dict(record["scaler"])
        self.history = [Epoch(**epoch) for epoch in record["history"]]
        self.peak_memory = record["peak_memory"]
