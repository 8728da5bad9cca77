"""Where a training stands, and the file from which it resumes."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from rationale import atomic
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.sana.rounds import Rounds
from rationale.training.network import Network
from rationale.training.weights import write_weights


@dataclass
class State:
    network: Network[Any]
    optimiser: torch.optim.Optimizer
    scaler: torch.GradScaler
    rounds: Rounds
    keep_last: bool
    history: list[Epoch] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    peak_memory: int = 0

    @property
    def best_epoch(self) -> int:
        if self.keep_last or not self.history:
            return len(self.history)
        return min(self.history, key=lambda epoch: epoch.dev_loss).number

    @property
    def seconds(self) -> float:
        return sum(epoch.seconds for epoch in self.history)

    @property
    def seconds_per_epoch(self) -> float | None:
        """Without an epoch that a time limit cut short, which would flatter it."""
        whole = [epoch.seconds for epoch in self.history if epoch.share == 1]
        return sum(whole) / len(whole) if whole else None

    def note_memory(self) -> None:
        self.peak_memory = max(self.peak_memory, self.network.device.memory())

    def end_epoch(self, epoch: Epoch) -> None:
        self.history.append(epoch)
        if self.best_epoch == epoch.number:
            weights = self.network.state_dict()
            self.best_weights = {name: each.to("cpu", copy=True) for name, each in weights.items()}

    def save(self, path: Path) -> None:
        groups = {
            "latest": self.network.state_dict(),
            "best": self.best_weights,
            "rounds": {"decays": self.rounds.state()},
            **{str(index): kept for index, kept in self.optimiser.state_dict()["state"].items()},
        }
        tensors = {
            f"{group}/{name}": tensor
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        record = {
            "history": [asdict(epoch) for epoch in self.history],
            "scaler": self.scaler.state_dict(),
            "peak_memory": self.peak_memory,
        }
        with atomic.writing(path) as draft:
            write_weights(draft, tensors, record=json.dumps(record))

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                record = json.loads(file.metadata()["record"])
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
        self.best_weights = groups.pop("best")
        if rounds := groups.pop("rounds", None):
            self.rounds.restore(rounds["decays"])
        moments = {int(index): kept for index, kept in groups.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        self.scaler.load_state_dict(record["scaler"])
        self.history = [Epoch(**epoch) for epoch in record["history"]]
        self.peak_memory = record["peak_memory"]
