"""A Longformer made from RoBERTa's weights, as Beltagy et al. 2020 start theirs.

It has had none of the published Longformer's further pretraining on long texts.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from transformers import LongformerConfig, LongformerModel, PreTrainedModel

from rationale.errors import RationaleError

LENGTH = 4096
_SHARED = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
    "hidden_dropout_prob attention_probs_dropout_prob type_vocab_size layer_norm_eps "
    "pad_token_id bos_token_id eos_token_id"
)


def from_roberta(roberta: PreTrainedModel) -> PreTrainedModel:
    weights, reserved, window = _lengthened(roberta)
    config = LongformerConfig(
        **{name: getattr(roberta.config, name) for name in _SHARED.split()},
        max_position_embeddings=LENGTH + reserved,
        attention_window=window,
    )
    for name, value in list(weights.items()):
        for role in ("query", "key", "value"):
            if f".self.{role}." in name:
                weights[name.replace(f".{role}.", f".{role}_global.")] = value
    longformer = LongformerModel(config, add_pooling_layer=False)
    longformer.load_state_dict(weights)
    return longformer


def frozen_from_roberta(roberta: PreTrainedModel) -> PreTrainedModel:
    """Return a model that computes what `from_roberta`'s does, with far less padding.

    Until it is trained, the global attention has the weights of the local one. The Longformer
    is then a RoBERTa with more positions and a mask.
    """
    weights, reserved, window = _lengthened(roberta)
    config = deepcopy(roberta.config)
    config.max_position_embeddings = LENGTH + reserved
    config.attention_window = window  # so that it is told which tokens are global
    masked = type(roberta)(config, add_pooling_layer=False)
    masked.load_state_dict(weights)

    def mask(module: nn.Module, args: Any, inputs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        present = inputs["attention_mask"].bool()
        at = torch.arange(present.shape[1], device=present.device)
        seen = (at[:, None] - at).abs() <= window // 2
        is_global = inputs.pop("global_attention_mask").bool()
        seen = seen | is_global[:, :, None] | is_global[:, None]
        return args, inputs | {"attention_mask": (seen & present[:, None])[:, None]}

    masked.register_forward_pre_hook(mask, with_kwargs=True)
    return masked


def _lengthened(roberta: PreTrainedModel) -> tuple[dict[str, Tensor], int, int]:
    """Return the weights with repeated positions, and the counts of reserved and learned ones."""
    source = roberta.config
    if source.model_type not in ("roberta", "xlm-roberta"):
        raise RationaleError(
            f"A Longformer can start from a RoBERTa, but {source.name_or_path} is a "
            f"{source.model_type}. Name a RoBERTa model."
        )
    reserved = (source.pad_token_id or 0) + 1
    learned = source.max_position_embeddings - reserved
    weights = {name: value for name, value in roberta.state_dict().items() if "pooler" not in name}
    positions = weights["embeddings.position_embeddings.weight"]
    repeated = positions[reserved:][torch.arange(LENGTH) % learned]
    weights["embeddings.position_embeddings.weight"] = torch.cat([positions[:reserved], repeated])
    return weights, reserved, learned
