"""A frozen encoder that reads in int8 on the CPU, with its windows packed and no padding."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rationale.models.encoders.encoder import Encoded, Encoder
from rationale.models.encoders.int8_layer import compiled, parts
from rationale.models.encoders.subwords import Subwords, Window

_SUBWORDS_PER_PACK = 256  # whose activations fit a core's cache

Values = NDArray[np.float32]


def calibrate(encoder: Encoder, text: Subwords) -> bytes:
    """Return the size of each input channel of each linear module, as they are computed in turn."""
    sizes, (blocks,) = [], parts(encoder.model, nn.ModuleList)

    def note(module: nn.Module, inputs: tuple[Tensor]) -> None:
        sizes.append(inputs[0].float().square().flatten(0, -2).mean(dim=0).sqrt())

    with encoder.lock, ExitStack() as hooks:
        for linear in parts(blocks, nn.Linear):
            hooks.enter_context(linear.register_forward_pre_hook(note))
        encoder.read(text.windows, [encoder.depth], summary=False)
    return torch.cat(sizes).numpy().tobytes()


class Int8Encoder(Encoder):
    """Shares a float encoder's weights. `read`, through which gradients flow, stays in float."""

    def __init__(self, exact: Encoder, calibration: bytes) -> None:
        super().__init__(exact.model, exact.tokenizer, exact.revision)
        self.lock, self.split = exact.lock, exact.split
        self._heads: int = exact.model.config.num_attention_heads
        self._sizes = torch.tensor(np.frombuffer(calibration, np.float32)).view(self.depth, -1)
        self._session = cache(self._compile)  # a layer that nothing reads is never compiled

    def _compile(self, layer: int) -> Any:
        (blocks,) = parts(self.model, nn.ModuleList)
        return compiled(blocks[layer - 1], self._heads, self._sizes[layer - 1])

    def _read_in_batches(
        self, windows: Sequence[Window], layers: Sequence[int], summary: bool
    ) -> list[Encoded]:
        threads = torch.get_num_threads()
        packs = _packs(windows, threads)
        with self.lock:
            states = list(map(self._embedded, packs))
        lengths = [np.array([len(window.ids) for window in pack]) for pack in packs]
        top = self.depth if summary else max(layers)
        found: dict[int, list[Tensor]] = {}  # layer -> each window's (positions, hidden)

        def by_window(arrays: Sequence[Values]) -> list[Tensor]:
            pairs = zip(arrays, lengths, strict=True)
            return [each for a, sizes in pairs for each in torch.from_numpy(a).split([*sizes])]

        with ThreadPoolExecutor(threads) as pool:
            for layer in range(1, top + 1):
                wanted = ["y", "qkv"] if summary and layer == top else ["y"]
                inputs = ({"x": x, "lengths": n} for x, n in zip(states, lengths, strict=True))
                outputs = list(pool.map(partial(self._session(layer).run, wanted), inputs))
                states = [each[0] for each in outputs]
                if layer in (*layers, top):
                    found[layer] = by_window(states)
        projections = by_window([each[-1] for each in outputs])
        return [
            Encoded(
                vectors={layer: window.kept(found[layer][n]) for layer in layers},
                first_tokens=found[top][n][:1] if summary else None,
                attention=window.kept(self._first_row(projections[n])) if summary else None,
                logits=None,
            )
            for n, window in enumerate(windows)
        ]

    def _embedded(self, pack: list[Window]) -> Values:
        inputs = self._inputs(pack)
        is_real = inputs.pop("attention_mask").bool()
        return np.asarray(self.model.get_submodule("embeddings")(**inputs)[is_real])

    def _first_row(self, projections: Tensor) -> Tensor:
        """Return the attention from a window's first token, averaged over heads."""
        queries, keys, _ = projections.unflatten(1, (3, self._heads, -1)).unbind(dim=1)
        logits: Tensor = (queries[0] * keys).sum(dim=2) / keys.shape[2] ** 0.5  # (positions, heads)
        return logits.softmax(dim=0).mean(dim=1)


def _packs(windows: Sequence[Window], threads: int) -> list[list[Window]]:
    """Cut the windows, in order, into packs of like size, and at least one for each thread."""
    size = min(_SUBWORDS_PER_PACK, sum(len(each.ids) for each in windows) / threads)
    packs: dict[float, list[Window]] = {}
    before = 0
    for window in windows:
        packs.setdefault(before // size, []).append(window)
        before += len(window.ids)
    return list(packs.values())
