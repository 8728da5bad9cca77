"""Integrated gradients, gradient × input and occlusion, through Captum."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from captum.attr import InputXGradient, IntegratedGradients, Occlusion
from torch import Tensor

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.systems.explainer_methods import Attribution
from rationale.training.device import Device
from rationale.training.runner import Gated


class Model(Protocol):
    """A trained run's system, or a Hugging Face classifier."""

    device: Device
    revision: str

    def predict_afresh(self, documents: Sequence[Document]) -> list[Prediction]: ...

    def gated(self, document: Document, towards_padding: bool) -> Gated: ...


def explain(model: Model, document: Document, method: str, options: Attribution) -> Prediction:
    """Scores explain the class's probability. They run from −1 to 1, as shares of the largest."""
    (plain,) = model.predict_afresh([document])
    assert plain.probability is not None
    sign = -1 if options.towards == "predicted" and plain.probability < 0.5 else 1
    gated = model.gated(document, towards_padding=method != "gradient-x-input")

    def probability(gates: Tensor) -> Tensor:
        # In double precision, a sure prediction still has a gradient.
        return (sign * gated.log_odds(gates.float()).cpu().double()).sigmoid()

    gates = torch.ones(1, len(document), dtype=torch.float64)
    if method == "occlusion":
        width = min(options.width, len(document))
        found = Occlusion(probability).attribute(
            gates, (width,), strides=(width,), perturbations_per_eval=gated.at_once
        )
    elif method == "gradient-x-input":
        found = InputXGradient(probability).attribute(gates.requires_grad_())
    else:
        found = IntegratedGradients(probability).attribute(
            gates, n_steps=options.steps, internal_batch_size=gated.at_once
        )
    scores = found[0].detach().numpy()
    shares = scores / (np.abs(scores).max() or 1)
    return replace(plain, scores=shares.astype(np.float32), arrays={})
