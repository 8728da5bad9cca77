"""How little a masked language model expects each word, from vectors that are already there.

Nothing is masked, so it takes no further pass of the encoder. Pretraining replaces some words at
random, so the model has learned to doubt a word that does not fit its context.
"""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from rationale.errors import RationaleError
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.encoders.reading import LONGFORMER_FROM, NoSurpriseError
from rationale.models.encoders.subwords import Subwords


class _GivenVectors(nn.Module):
    """Stands in for the encoder, since each kind of model names its output layers differently."""

    def forward(self, *args: object, inputs_embeds: Any, **kwargs: object) -> Any:
        output = BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=inputs_embeds)
        output.global_attentions = None  # Longformer reads it
        return output


class Surprise:
    def __init__(self, model: Any) -> None:
        vocabulary = model.get_output_embeddings()
        self._embeddings = vocabulary.weight
        name = next(name for name, module in model.named_modules() if module is vocabulary)
        model.set_submodule(name, nn.Identity())  # one logit a word is needed, not all of them
        model.set_submodule(model.base_model_prefix, _GivenVectors())
        self._output_layers = model

    @torch.inference_mode()
    def __call__(self, vectors: Tensor, subwords: Subwords) -> Tensor:
        """Return minus the logit of each word's subwords. vectors: (words, hidden), last layer."""
        expected: Tensor = self._output_layers(inputs_embeds=vectors.float()[None]).logits[0]
        return -(expected * subwords.mean_by_word(self._embeddings[subwords.ids])).sum(dim=1)


@lru_cache(maxsize=2)
def load_surprise(name: str, revision: str | None) -> Surprise:
    try:
        encoder = load_encoder(name.removeprefix(LONGFORMER_FROM), revision, AutoModelForMaskedLM)
    except RationaleError as error:
        raise NoSurpriseError(
            f"{name} has no masked language model's output layer, which surprise is read from. "
            "Set surprise_weight to 0, or choose another encoder."
        ) from error
    return Surprise(encoder.model)
