"""One layer of a BERT-like encoder, with its weights in int8, for ONNX Runtime to compute.

Plain int8 spoils the features, since a few channels are huge. SmoothQuant (Xiao et al. 2023) moves
half of their size into the weights. A channel's size is here its root mean square, which proved
more faithful than the paper's maximum. Each subword is then rounded on a scale of its own, so no
window's result depends on another window.
"""

import os
from typing import Any

import torch
from torch import Tensor, nn

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else it reports to Microsoft, from its import on

import onnx
import onnxruntime

onnxruntime.disable_telemetry_events()  # for a program that had imported it already

_LARGEST_BYTE = 127
# Without VNNI a processor adds two products in 16 bits, which larger weights would overflow. All
# processors keep to this, so that they give the same features.
_LARGEST_WEIGHT = 64
_TINY = 1e-6  # keeps a channel of zeros from being divided by

# x and y: (subwords, hidden), of windows that lie end to end. lengths: (windows,).
_GRAPH = """
<ir_version: 10, opset_import: ["": 23, "com.microsoft": 1, "own": 1]>
layer (float[n, {width}] x, int64[w] lengths) => (float[n, {width}] y, float[n, m] qkv) {{
    qkv = own.Linear(x, smoothing0, weight0, scale0, bias0)
    windows = SplitToSequence(qkv, lengths)
    mixed = SequenceMap(windows) <body = attend (float[l, m] window) => (float[l, h] result) {{
        first = Constant <value_ints = [0]> ()
        batch = Unsqueeze(window, first)
        q, k, v = Split <axis = 2, num_outputs = 3> (batch)
        heads = Attention <q_num_heads = {heads}, kv_num_heads = {heads}> (q, k, v)
        result = Squeeze(heads, first)
    }}>
    joined = ConcatFromSequence <axis = 0> (mixed)
    attended = own.Linear(joined, smoothing1, weight1, scale1, bias1)
    sum0 = Add(attended, x)
    middle = LayerNormalization <epsilon = {epsilon:e}> (sum0, gain0, shift0)
    wide = own.Linear(middle, smoothing2, weight2, scale2, bias2)
    active = Gelu(wide)
    narrow = own.Linear(active, smoothing3, weight3, scale3, bias3)
    sum1 = Add(narrow, middle)
    y = LayerNormalization <epsilon = {epsilon:e}> (sum1, gain1, shift1)
}}
<domain: "own", opset_import: ["": 23, "com.microsoft": 1]>
Linear (x, smoothing, weight, scale, bias) => (y) {{
    channels = Constant <value_ints = [1]> ()
    step = Constant <value_float = {step}> ()
    zero = Constant <value = uint8 {{128}}> ()
    smooth = Mul(x, smoothing)
    sizes = Abs(smooth)
    largest = ReduceMax(sizes, channels)
    shares = Div(smooth, largest)
    bytes = QuantizeLinear(shares, step, zero)
    product = com.microsoft.MatMulIntegerToFloat(bytes, weight, step, scale, zero)
    scaled = Mul(product, largest)
    y = Add(scaled, bias)
}}
"""


def parts(block: nn.Module, kind: type[nn.Module]) -> list[Any]:
    """Return the modules of one kind, which these encoders list in the order of computing."""
    return [module for module in block.modules() if isinstance(module, kind)]


def compiled(block: nn.Module, heads: int, sizes: Tensor) -> Any:
    """Return a one-thread session. `sizes` are those of its linear parts' input channels."""
    query, key, value, *others = every = parts(block, nn.Linear)
    _, _, *by_product = sizes.split([each.in_features for each in every])
    norms = parts(block, nn.LayerNorm)
    values: dict[str, Tensor] = {}
    products = [[query, key, value], *([each] for each in others)]  # three share their input
    for n, (linears, size) in enumerate(zip(products, by_product, strict=True)):
        weight = torch.cat([each.weight for each in linears])  # (outputs, inputs)
        smoothing = ((weight.abs().amax(dim=0) + _TINY) / (size + _TINY)).sqrt()
        weight /= smoothing
        scale = (weight.abs().amax(dim=1) + _TINY) / _LARGEST_WEIGHT
        values[f"weight{n}"] = weight.div_(scale[:, None]).round_().to(torch.int8).T.contiguous()
        values[f"bias{n}"] = torch.cat([each.bias for each in linears])
        values |= {f"smoothing{n}": smoothing, f"scale{n}": scale}
    for n, norm in enumerate(norms):
        values |= {f"gain{n}": norm.weight, f"shift{n}": norm.bias}
    model = onnx.parser.parse_model(
        _GRAPH.format(
            width=query.in_features, heads=heads, epsilon=norms[0].eps, step=1 / _LARGEST_BYTE
        )
    )
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(each.numpy(), name) for name, each in values.items()
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or each layer would keep memory of its own
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
