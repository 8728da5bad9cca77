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
from rationale.models.settings import BY_DOCUMENT_F1, Settings
from rationale.sana import rounds
from rationale.training.network import Network
from rationale.training.weights import write_weights


@dataclass
class State:
    network: Network[Any]
    optimiser: torch.optim.Optimizer
    scaler: torch.GradScaler
    targets: list[rounds.Target]  # those that SANA adapts
    settings: Settings
    history: list[Epoch] = field(default_factory=list)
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

    def end_epoch(self, epoch: Epoch) -> None:
        self.history.append(epoch)
        if self.best_epoch == epoch.number:
            weights = self.network.state_dict()
            self.best_weights = {name: each.to("cpu", copy=True) for name, each in weights.items()}

    def save(self, path: Path) -> None:
        groups = {
            "latest": self.network.state_dict(),
            "best": self.best_weights,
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
        if saved := groups.pop("rounds", None):
            rounds.restore_decays(self.targets, saved["decays"].numpy())
        moments = {int(index): kept for index, kept in groups.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        self.scaler.load_state_dict(record["scaler"])
        self.history = [Epoch(**epoch) for epoch in record["history"]]
        self.peak_memory = record["peak_memory"]
