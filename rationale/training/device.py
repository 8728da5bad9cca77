"""Choose the device and precision, and measure time and memory on it."""

import gc
import platform
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch

from rationale.errors import RationaleError
from rationale.wording import plural

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Device:
    type: str  # cuda, mps or cpu
    precision: str  # of the encoder; heads always run in fp32

    @classmethod
    def choose(cls, type: str = "auto", precision: str = "auto") -> "Device":
        present = {
            "cuda": torch.cuda.is_available(),
            "mps": torch.backends.mps.is_available(),
            "cpu": True,
        }
        if type == "auto":
            type = next(name for name, found in present.items() if found)
        if not present[type]:
            raise RationaleError(f"This machine has no {type} device. Set device to auto or cpu.")
        return cls(type, _fastest_precision(type) if precision == "auto" else precision)

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    def autocast(self) -> AbstractContextManager[object]:
        mixed = self.precision != "fp32"
        return torch.autocast(self.type, self.dtype if mixed else None, enabled=mixed)

    @property
    def hardware(self) -> str:
        if self.type == "cuda":
            return str(torch.cuda.get_device_name())
        if self.type == "mps":
            return f"Apple {platform.machine()} GPU"
        return f"{_processor()}, {plural(torch.get_num_threads(), 'thread')}"

    def restart_peak(self, network: torch.nn.Module) -> int:
        """Forget the GPU's peak memory. Return the bytes that others than the network hold."""
        if self.type != "cuda":
            return 0
        gc.collect()
        torch.cuda.reset_peak_memory_stats()
        own = sum(each.nbytes for each in (*network.parameters(), *network.buffers()))
        return max(0, self.memory() - own)

    def memory(self) -> int:
        """Return the GPU's peak in bytes, or the process' own pages without the mapped cache."""
        if self.type == "cuda":
            return torch.cuda.max_memory_allocated()
        if self.type == "mps":
            return torch.mps.driver_allocated_memory()
        import psutil

        usage = psutil.Process().memory_info()
        return int(usage.rss - getattr(usage, "shared", 0))


def _fastest_precision(type: str) -> str:
    if type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # Without these instructions a CPU emulates bf16, several times slower than fp32.
    native = {"avx512_bf16", "amx_bf16"} & set(_cpu_field("flags").split())
    allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # see ATEN_CPU_CAPABILITY
    return "bf16" if type == "cpu" and native and allowed else "fp32"


def _processor() -> str:
    return _cpu_field("model name") or platform.processor() or platform.machine()


def _cpu_field(name: str) -> str:
    path = Path("/proc/cpuinfo")
    lines = path.read_text().splitlines() if path.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), "")


class Stopwatch:
    """Elapsed seconds. On a CPU, never more than the process has had of the processor."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._wall, self._processor = time.perf_counter(), time.process_time()

    def seconds(self) -> float:
        if self._device.type == "cpu":
            return min(time.perf_counter() - self._wall, time.process_time() - self._processor)
        torch.accelerator.synchronize()
        return time.perf_counter() - self._wall


@contextmanager
def memory_explained() -> Iterator[None]:
    """Turn each device's way of running out of memory into advice."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        signs = ("out of memory", "can't allocate memory", "not enough memory", "bad_alloc")
        if not isinstance(error, MemoryError) and not any(s in str(error) for s in signs):
            raise
        raise RationaleError(
            "The machine ran out of memory. Use frozen mode, lower words_per_pass, turn on "
            "gradient_checkpointing, or choose the compositional variant or a smaller encoder."
        ) from error
