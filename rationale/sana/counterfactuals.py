"""SANA's counterfactuals (Choi et al. 2020): the prediction without one word's attention."""

from collections.abc import Callable

import torch
from torch import Tensor

from rationale.models.heads.head import Attended

Classify = Callable[[Tensor], Tensor]  # contexts (..., hidden) -> logits (...)


def shifts(attended: Attended, classify: Classify, chosen: Tensor) -> Tensor:
    """How the probability moves when each chosen word alone loses its attention.

    Its size is the total variation distance. chosen and result: (documents, positions).
    """
    attention, states, context = attended.attention, attended.states, attended.context
    # c′ = (c − a h) / (1 − a) loses all its digits as a nears 1. Only a document's top word can
    # hold over half of the attention, so that one word's c′ is summed afresh from the others.
    top = attention.argmax(dim=1, keepdim=True)
    others = attended.log_attention.scatter(1, top, -torch.inf).softmax(dim=1)
    without_top = (others.nan_to_num(0.0)[:, None] @ states).squeeze(1)  # 0 if no word is left

    documents, positions = chosen.nonzero(as_tuple=True)
    share = attention[documents, positions].clamp(max=0.5)[:, None]
    contexts = (context[documents] - share * states[documents, positions]) / (1 - share)
    is_top = positions == top[documents, 0]
    contexts[is_top] = without_top[documents[is_top]]
    moved = classify(contexts).sigmoid() - classify(context).sigmoid()[documents]
    return torch.zeros_like(attention).index_put((documents, positions), moved)


def attention_loss(attended: Attended, target: Tensor) -> Tensor:
    """−Σ α log â, as the mean over the documents. A target of all zeros costs nothing."""
    shares = target / target.sum(dim=1, keepdim=True).clamp(min=torch.finfo(target.dtype).tiny)
    return -(shares * attended.log_attention.masked_fill(target == 0, 0)).sum(dim=1).mean()
