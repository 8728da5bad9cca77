import pytest

from rationale.operations import machine


@pytest.mark.parametrize(
    ("device", "build", "driver", "advice"),
    [
        (
            "cpu",
            "13.0",
            "550.54.15",
            "built for CUDA 13.0, and the driver (550.54.15) runs CUDA 12",
        ),
        ("cpu", "13.0", "550.54.15", "--index-url https://download.pytorch.org/whl/cu126"),
        ("cpu", None, "580.65", "built for the CPU alone"),
        ("cpu", "12.6", "470.1", "too old"),
        ("cpu", "12.6", "550.54", "Check nvidia-smi"),
        ("cpu", "13.0", None, ""),
        ("cuda", "13.0", "580.65", ""),
    ],
)
def test_an_unused_gpu_is_explained(monkeypatch, device, build, driver, advice):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(machine, "_ask_nvidia", lambda field: [driver] if driver else [])
    found = machine.Machine(device=device, precision="fp32", hardware="", flops=1, cuda_build=build)
    assert advice in found.advice and bool(advice) == bool(found.advice)
