"""Attention-aware layer-wise relevance propagation, AttnLRP (Achtibat et al. 2024).

Under `Rules` a model computes what it always does, but its backward pass carries relevance: an
input times its gradient is then that input's share of the output.
"""

import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import BackwardCFunction
from torch.overrides import TorchFunctionMode

from rationale.errors import RationaleError
from rationale.models.heads.head import Head

# The plain gradient is the rule for what is linear, piece by piece, and for softmax.
_PLAIN = (
    "add sub rsub neg sum mean relu leaky_relu dropout softmax log_softmax logsumexp "
    "get getitem to type type_as float half bfloat16 double clone contiguous view view_as reshape "
    "flatten unflatten squeeze unsqueeze transpose permute expand expand_as repeat as_strided flip "
    "repeat_interleave cat concat stack split chunk unbind narrow unfold pad pad_sequence gather "
    "select index_select index_add index_copy index_put scatter masked_fill where diagonal roll t"
)
_PRODUCTS = ("mul", "matmul", "bmm", "addmm", "baddbmm", "einsum", "linear", "conv1d")
_ACTIVATIONS = ("gelu", "silu", "mish", "hardswish", "tanh")  # all are 0 at 0
_GELU_GATES = ("tanh", "erf", "sigmoid")  # where a model writes GELU out, as GPT-2 does
_SOFTMAX_IN_HEADS = ("sigmoid", "log_sigmoid", "exp")  # a softmax of two, or one taken in steps
_ONE_WAY_GRU = (True, 1, 0.0, False, False, True)  # with bias, of one layer, batch first

_in_force = ContextVar("rules", default=False)


class Rules(TorchFunctionMode):
    """Gives each operation its rule. One that has none refuses, if relevance reaches it."""

    def __enter__(self) -> None:
        self._before = _in_force.set(True)
        super().__enter__()  # type: ignore[no-untyped-call]

    def __exit__(self, *error: Any) -> None:
        _in_force.reset(self._before)
        super().__exit__(*error)  # type: ignore[no-untyped-call]

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        # Without the weights' gradients, only what depends on the text has one.
        args = _constant_weights(tuple(args))
        kwargs = {name: _constant_weights(each) for name, each in (kwargs or {}).items()}
        inputs = _carrying([*args, *kwargs.values()]) if torch.is_grad_enabled() else []
        for each in inputs:
            if isinstance(each.grad_fn, BackwardCFunction):  # it ran out of sight
                _refuse_at(each, f"step {each.grad_fn.name().removesuffix('Backward')}")
        if not inputs or func.__name__.strip("_") in _PLAIN.split():
            return func(*args, **kwargs)
        return _by_rule(func, args, kwargs, len(inputs))


def as_now() -> AbstractContextManager[object]:
    """Return a context with the rules if they are in force, for a pass that is computed again."""
    return Rules() if _in_force.get() else nullcontext()


def _by_rule(
    func: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], inputs: int
) -> Any:
    name = func.__name__
    if name.strip("_") in _PRODUCTS:  # its factors share alike
        return _share(func(*args, **kwargs), 1 / inputs)
    if name == "scaled_dot_product_attention":  # two such products
        query, key, *others = args
        query, key = (_share(each.view_as(each), 1 / 2) for each in (query, key))
        return _share(func(query, key, *others, **kwargs), 1 / 2)
    if name in ("layer_norm", "rms_norm"):
        return _normalised(*args, **kwargs, centred=name == "layer_norm")
    if name in ("div", "div_"):  # a normalisation that is written out has this, or rsqrt
        return func(args[0], args[1].detach() if _carrying(args[1]) else args[1], **kwargs)
    if name == "rsqrt" or (name in _GELU_GATES and "GELU" in type(_layer()).__name__):
        return func(*args, **kwargs).detach()
    if name in _ACTIVATIONS and not kwargs.get("inplace"):
        return _gated(partial(func, **kwargs), *args)
    if name == "gru" and tuple(args[3:]) == _ONE_WAY_GRU:
        return _gru(*args[:3])
    output = func(*args, **kwargs)
    if not (name in _SOFTMAX_IN_HEADS and isinstance(_layer(), Head)):
        for each in _carrying(output):
            _refuse_at(each, f"layer {type(_layer()).__name__}, which uses {name.strip('_')}")
    return output


def _share(output: Tensor, share: float) -> Tensor:
    if share < 1 and output.requires_grad:
        output.register_hook(lambda gradient: gradient * share)
    return output


def _gated(activation: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    """Return the activation as the values times a constant gate."""
    constant = values.detach()
    return values * activation(constant).div_(constant).nan_to_num_()


def _normalised(
    values: Tensor,
    shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float | None = None,
    *,
    centred: bool,
) -> Tensor:
    """Return layer or RMS normalisation with a constant divisor."""
    over = tuple(range(-len(shape), 0))
    if centred:
        values = values - values.mean(over, keepdim=True)
    variance = values.detach().float().square().mean(over, keepdim=True)
    scale = (variance + (torch.finfo(values.dtype).eps if eps is None else eps)).rsqrt()
    values = values * (scale if weight is None else scale * weight).to(values.dtype)
    return values if bias is None else values + bias


def _gru(vectors: Tensor, start: Tensor, weights: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Return a GRU's states, and the last. Its gates are constants (Arras et al. 2017)."""
    of_word, of_state, word_bias, state_bias = weights
    states, units = [start[0]], start.shape[2]
    for word in nn.functional.linear(vectors, of_word, word_bias).unbind(1):
        before = nn.functional.linear(states[-1], of_state, state_bias)
        reset, update, _ = (word.detach() + before.detach()).sigmoid().chunk(3, dim=1)
        new = _gated(torch.tanh, word[:, -units:] + reset * before[:, -units:])
        states.append(torch.lerp(new, states[-1], update))
    return torch.stack(states[1:], dim=1), states[-1][None]


def _refuse_at(output: Tensor, place: str) -> None:
    def refuse(gradient: Tensor) -> None:
        raise RationaleError(
            f"Relevance has no rule for this model's {place}. Choose another method, such as "
            "integrated-gradients.",
            "method",
        )

    output.register_hook(refuse)


def _layer() -> nn.Module | None:
    """Return the innermost layer that is running."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
    return next((each for each in owners if isinstance(each, nn.Module)), None)


def _constant_weights(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_constant_weights, value))
    return value.detach() if isinstance(value, nn.Parameter) else value


def _carrying(value: Any) -> list[Tensor]:
    """Return the tensors in a value through which relevance flows."""
    if isinstance(value, list | tuple):
        return [tensor for each in value for tensor in _carrying(each)]
    return [value] if isinstance(value, Tensor) and value.requires_grad else []
