import pytest
import torch

from rationale.operations import machine
from rationale.training.device import Device

V100, A100, BLACKWELL = "7.0", "8.0", "12.0"


@pytest.mark.parametrize(
    ("device", "build", "driver", "card", "advice"),
    [
        ("cpu", "13.0", "550.54.15", A100, "CUDA 13.0, and the driver (550.54.15) runs CUDA 12"),
        ("cpu", "13.0", "550.54.15", A100, "--index-url https://download.pytorch.org/whl/cu126"),
        ("cpu", None, "580.65", A100, "built for the CPU alone"),
        ("cpu", None, "580.65", A100, "whl/cu130"),
        ("cpu", "13.0", "580.65", V100, "whl/cu126"),
        ("cpu", "12.6", "580.65", BLACKWELL, "whl/cu130"),
        ("cpu", None, "570.86", BLACKWELL, "Update the driver to 580"),
        ("cpu", "12.6", "470.1", None, "too old"),
        ("cpu", "12.6", "470.1", "3.7", "No build of PyTorch supports"),
        ("cpu", "12.6", "550.54", A100, "Check nvidia-smi"),
        ("cpu", "13.0", None, None, ""),
        ("cuda", "13.0", "580.65", A100, ""),
    ],
)
def test_an_unused_gpu_is_explained(monkeypatch, device, build, driver, card, advice):
    fields = {"driver_version": driver, "uuid": driver and "GPU-1", "compute_cap": card}
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(machine, "_ask_nvidia", lambda field: (fields[field] or "").split())
    found = machine.Machine(device=device, precision="fp32", hardware="", flops=1, cuda_build=build)
    assert advice in found.advice and bool(advice) == bool(found.advice)


@pytest.mark.parametrize(
    ("built", "card", "chosen"),
    [
        ("sm_75 sm_80 sm_120 compute_120", (7, 0), "cpu"),
        ("sm_70 sm_86 sm_90a", (12, 0), "cpu"),
        ("sm_70 sm_86 sm_90a", (8, 9), "cuda"),
        ("sm_75 sm_120 compute_120", (13, 0), "cuda"),
    ],
)
def test_a_card_is_used_only_if_pytorch_has_code_for_it(monkeypatch, built, card, chosen):
    cudnn = []
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", built.split)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: card)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.cuda, "enable_cudnn_sdp", cudnn.append)
    assert Device.choose(precision="fp32").type == chosen
    assert cudnn == ([False] if chosen == "cuda" else [])
