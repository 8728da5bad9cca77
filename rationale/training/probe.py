"""Print the device and its speed as JSON."""

import json

import torch

from rationale.training.device import Device, Stopwatch

_ROWS, _INPUTS, _OUTPUTS = 1024, 768, 3072


def _flops(device: Device) -> float:
    left = torch.randn(_ROWS, _INPUTS).to(device.type, device.dtype)
    right = torch.randn(_INPUTS, _OUTPUTS).to(device.type, device.dtype)
    left.mm(right)
    watch, products = Stopwatch(device), 0
    while watch.seconds() < 0.3:
        left.mm(right)
        products += 1
    return 2 * _ROWS * _INPUTS * _OUTPUTS * products / watch.seconds()


if __name__ == "__main__":
    device = Device.choose()
    facts = {"device": device.type, "precision": device.precision, "hardware": device.hardware}
    print(json.dumps({**facts, "flops": _flops(device), "cuda_build": torch.version.cuda}))
