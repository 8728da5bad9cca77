"""Choose the device and precision, and measure time and memory on it."""

import gc
import platform
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from rationale.errors import RationaleError
from rationale.wording import plural

# Round int8 layers, PyTorch computes in fp32.
_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.half, "int8": torch.float32}
# As PyTorch, cuBLAS, cuDNN and Metal word it.
_LACK_OF_MEMORY = re.compile(
    r"out of memory|alloc(ation)?_failed|can't allocate memory|not enough memory|bad_alloc"
    r"|invalid buffer size|insufficient memory|failed to allocate",
    re.IGNORECASE,
)
_GPU_FAULT = re.compile(r"CUDA error|cuDNN error|CUBLAS_STATUS|CUDNN_STATUS")


@dataclass(frozen=True)
class Device:
    type: str  # cuda, mps or cpu
    precision: str  # of the encoder; heads always run in fp32

    @classmethod
    def choose(cls, type: str = "auto", precision: str = "auto") -> "Device":
        present = {
            "cuda": type != "cpu" and torch.cuda.is_available() and _has_code_for_the_card(),
            "mps": torch.backends.mps.is_available(),
            "cpu": True,
        }
        if type == "auto":
            type = next(name for name, found in present.items() if found)
        if not present[type]:
            raise RationaleError(
                f"This machine has no {type} device that PyTorch can use. Set device to auto or "
                "cpu, or see: rationale doctor"
            )
        if type == "cuda":  # cuDNN's attention takes up to a second to plan for each new shape
            torch.backends.cuda.enable_cudnn_sdp(False)
        return cls(type, _fastest_precision(type) if precision == "auto" else precision)

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    def autocast(self) -> AbstractContextManager[object]:
        mixed = self.dtype != torch.float32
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
        usage = psutil.Process().memory_info()
        return int(usage.rss - getattr(usage, "shared", 0))

    def free_memory(self) -> int:
        """Return the bytes that this process can still take, with those it holds in reserve."""
        if self.type == "cuda":
            with suppress(AttributeError, RuntimeError):  # a virtual device may not tell
                reserve = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
                return torch.cuda.mem_get_info()[0] + reserve
        return int(psutil.virtual_memory().available)


def _has_code_for_the_card() -> bool:
    """CUDA counts as available even if PyTorch was built without the card's architecture."""
    if torch.version.cuda is None:  # ROCm, which names its architectures otherwise
        return True
    card = torch.cuda.get_device_capability()
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    # Machine code runs within its generation, and PTX, called compute, on any later card.
    return any(
        (int(major), int(minor)) <= card and (kind == "compute" or int(major) == card[0])
        for kind, major, minor in built
    )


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


def lacks_memory(error: Exception) -> bool:
    """Return whether the error is some device's way of running out of memory."""
    named = isinstance(error, MemoryError | torch.OutOfMemoryError)
    return named or bool(_LACK_OF_MEMORY.search(str(error)))


@contextmanager
def memory_explained() -> Iterator[None]:
    """Turn a lack of memory, or a fault of the GPU, into advice."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if lacks_memory(error):
            raise RationaleError(
                "The machine ran out of memory. Use frozen mode, lower words_per_pass, turn on "
                "gradient_checkpointing, or choose the compositional variant or a smaller encoder."
            ) from error
        if _GPU_FAULT.search(cause := str(error).partition("\n")[0]):
            raise RationaleError(
                f"The GPU failed ({cause}). Resume the job, or start Rationale again. "
                "If it fails again, run: rationale doctor"
            ) from error
        raise
