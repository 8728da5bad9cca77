"""The last layer's attention from the first token, without any full attention matrix."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from transformers import PreTrainedModel

# These models have attention code of their own, in which the first token sees every other.
_PROJECTIONS = {"longformer": ("query_global", "key_global"), "big_bird": ("query", "key")}


class FirstRow(TorchFunctionMode):
    """Keeps the first query and the keys of the last attention that a model computes."""

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__()
        self._model = model
        self._projections = _PROJECTIONS.get(model.config.model_type)
        self._seen: dict[str, Tensor] = {}  # (windows, heads, positions, head size)
        self._scale: float | None = None
        self._allowed: Tensor | None = None

    @property
    def needs_matrices(self) -> bool:
        """True for the few short models that offer nothing but `output_attentions`."""
        return self._projections is None and self._model.config._attn_implementation != "sdpa"

    @contextmanager
    def watching(self) -> Iterator[None]:
        if self._projections is None:
            with self:
                yield
            return
        last = {name.rpartition(".")[2]: module for name, module in self._model.named_modules()}
        hooks = [
            last[name].register_forward_hook(self._keeper(role))
            for role, name in zip(("query", "key"), self._projections, strict=True)
        ]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()

    def _keeper(self, role: str) -> Callable[[nn.Module, object, Tensor], None]:
        config = self._model.config

        def keep(module: nn.Module, inputs: object, output: Tensor) -> None:
            if config.model_type == "longformer":  # it puts positions before windows
                output = output.transpose(0, 1)
            heads = output.unflatten(-1, (config.num_attention_heads, -1))
            self._seen[role] = heads.transpose(1, 2).clone()  # Longformer scales it in place

        return keep

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.scaled_dot_product_attention:
            self._seen = {"query": args[0], "key": args[1]}
            self._scale, self._allowed = kwargs.get("scale"), kwargs.get("attn_mask")
        return func(*args, **kwargs)

    def row(self, mask: Tensor) -> Tensor:
        """Return the weights, averaged over heads. mask and result: (windows, positions)."""
        query = self._seen["query"][:, :, :1].float()
        key = self._seen["key"][:, :, : mask.shape[1]].float()
        logits = query @ key.transpose(2, 3) * (self._scale or query.shape[-1] ** -0.5)
        if self._allowed is not None:  # a sliding window, or a position bias
            first = self._allowed[:, :, :1]
            logits = logits + (
                torch.where(first, 0, -torch.inf) if first.dtype == torch.bool else first
            )
        return logits[:, :, 0].masked_fill(~mask[:, None], -torch.inf).softmax(dim=-1).mean(dim=1)
