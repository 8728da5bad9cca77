"""SANA's counterfactuals (Choi et al. 2020): the prediction without one word's attention."""

from collections.abc import Callable

import torch
from torch import Tensor

from rationale.models.heads.head import Attended

Classify = Callable[[Tensor], Tensor]  # `Attended.context` -> `Output.logits`


def shifts(attended: Attended, classify: Classify, chosen: Tensor) -> Tensor:
    """Return how far the prediction moves when each chosen word alone loses its attention.

    Its size is the total variation distance. Its sign is that of the change in the probability
    of label 1, or among several classes of the predicted one.
    chosen and result: (documents, positions).
    """
    by_class = attended.log_attention.ndim == 3
    # A head that attends once for all classes gets a class axis of size 1.
    log_attention = attended.log_attention if by_class else attended.log_attention[:, None]
    attention, states = log_attention.exp(), attended.states
    context = attention @ states
    # c′ = (c − a h) / (1 − a) loses all its digits as a nears 1. Only a document's top word can
    # hold over half of the attention, so that one word's c′ is summed afresh from the others.
    top = attention.argmax(dim=2, keepdim=True)
    others = log_attention.scatter(2, top, -torch.inf).softmax(dim=2)
    without_top = others.nan_to_num(0.0) @ states  # 0 if no word is left

    documents, positions = chosen.nonzero(as_tuple=True)
    share = attention[documents, :, positions].clamp(max=0.5)[..., None]
    contexts = (context[documents] - share * states[documents, positions][:, None]) / (1 - share)
    contexts = without_top[documents].where(positions[:, None, None] == top[documents], contexts)
    after, before = (classify(each if by_class else each[:, 0]) for each in (contexts, context))
    moved = _distance(before[documents], after)
    return moved.new_zeros(chosen.shape).index_put((documents, positions), moved)


def _distance(before: Tensor, after: Tensor) -> Tensor:
    """Return the signed total variation distance between two sets of logits."""
    if before.ndim == 1:
        return after.sigmoid() - before.sigmoid()
    change = after.softmax(dim=1) - before.softmax(dim=1)
    of_predicted = change.gather(1, before.argmax(dim=1, keepdim=True))[:, 0]
    return (change.abs().sum(dim=1) / 2).copysign(of_predicted)


def attention_loss(attended: Attended, target: Tensor) -> Tensor:
    """Return −Σ α log â, as the mean over the documents. A target of all zeros costs nothing."""
    shares = target / target.sum(dim=1, keepdim=True).clamp(min=torch.finfo(target.dtype).tiny)
    return -(shares * attended.log_attention.masked_fill(target == 0, 0)).sum(dim=1).mean()
