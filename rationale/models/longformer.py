"""A Longformer made from RoBERTa's weights, as Beltagy et al. 2020 start theirs.

It has had none of the published Longformer's further pretraining on long texts.
"""

import torch
from transformers import LongformerConfig, LongformerModel, PreTrainedModel

from rationale.errors import RationaleError

LENGTH = 4096
_SHARED = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
    "hidden_dropout_prob attention_probs_dropout_prob type_vocab_size layer_norm_eps "
    "pad_token_id bos_token_id eos_token_id"
)


def from_roberta(roberta: PreTrainedModel) -> PreTrainedModel:
    source = roberta.config
    if source.model_type not in ("roberta", "xlm-roberta"):
        raise RationaleError(
            f"A Longformer can start from a RoBERTa, but {source.name_or_path} is a "
            f"{source.model_type}. Name a RoBERTa model."
        )
    reserved = (source.pad_token_id or 0) + 1
    learned = source.max_position_embeddings - reserved
    config = LongformerConfig(
        **{name: getattr(source, name) for name in _SHARED.split()},
        max_position_embeddings=LENGTH + reserved,
        attention_window=learned,
    )
    weights = {name: value for name, value in roberta.state_dict().items() if "pooler" not in name}
    positions = weights["embeddings.position_embeddings.weight"]
    repeated = positions[reserved:][torch.arange(LENGTH) % learned]
    weights["embeddings.position_embeddings.weight"] = torch.cat([positions[:reserved], repeated])
    for name, value in list(weights.items()):
        for role in ("query", "key", "value"):
            if f".self.{role}." in name:
                weights[name.replace(f".{role}.", f".{role}_global.")] = value
    longformer = LongformerModel(config, add_pooling_layer=False)
    longformer.load_state_dict(weights)
    return longformer
