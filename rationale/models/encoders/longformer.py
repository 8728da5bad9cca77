"""Longformer (Beltagy et al. 2020): its attention, and one that starts from RoBERTa's weights."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import LongformerConfig, LongformerModel, PreTrainedModel
from transformers.models.longformer import modeling_longformer as published

from rationale.errors import RationaleError

LENGTH = 4096
_SHARED = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
    "hidden_dropout_prob attention_probs_dropout_prob type_vocab_size layer_norm_eps "
    "pad_token_id bos_token_id eos_token_id"
)


class _Sight:
    """Which positions each position attends to, in blocks of one window's queries."""

    def __init__(self, allowed: Tensor, is_global: Tensor, window: int) -> None:
        # allowed: (rows, 1, positions, positions); is_global: (rows, positions)
        at = torch.arange(is_global.shape[1], device=is_global.device)
        near = (at[:, None] - at).abs() <= window // 2
        blocks = (allowed & (near | is_global[:, None, None])).split(window, dim=2)
        keys = [block.flatten(0, 2).any(dim=0).nonzero()[:, 0] for block in blocks]
        self.masks = [block[..., own] for block, own in zip(blocks, keys, strict=True)]
        self.window, self.keys, self.sizes = window, torch.cat(keys), list(map(len, keys))
        self.global_columns = is_global.any(dim=0).nonzero()[:, 0]
        self.global_mask = allowed[:, :, self.global_columns]
        self.is_global = is_global[:, None, :, None]


class _Attention(published.LongformerSelfAttention):
    def forward(self, hidden: Tensor, attention_mask: dict[int, _Sight], **_: Any) -> tuple[Tensor]:  # type: ignore[override]
        sight = attention_mask[2 * self.one_sided_attn_window_size]
        hidden = hidden.transpose(0, 1).contiguous()  # `FirstRow` expects the published layout

        def heads(projected: Tensor) -> Tensor:  # -> (rows, heads, positions, head size)
            return torch.unflatten(projected, 2, (self.num_heads, -1)).permute(1, 2, 0, 3)

        def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
            dropout = self.dropout if self.training else 0.0
            return nn.functional.scaled_dot_product_attention(query, key, value, mask, dropout)

        queries = heads(self.query(hidden)).split(sight.window, dim=2)
        keys, values = (
            heads(layer(hidden).index_select(0, sight.keys)).split(sight.sizes, dim=2)
            for layer in (self.key, self.value)
        )
        local = torch.cat(list(map(attend, queries, keys, values, sight.masks)), dim=2)
        columns = sight.global_columns
        whole = attend(
            heads(self.query_global(hidden.index_select(0, columns))),
            heads(self.key_global(hidden)),
            heads(self.value_global(hidden)),
            sight.global_mask,
        )
        whole = whole.masked_fill(~sight.is_global[:, :, columns], 0)
        merged = local.masked_fill(sight.is_global, 0).index_add(2, columns, whole)
        return (merged.transpose(1, 2).flatten(2),)


class Unpadded(LongformerModel):
    """Computes what transformers' Longformer does, which first pads each row to its window."""

    takes_any_mask = True

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        global_attention_mask: Tensor,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        **_: Any,
    ) -> Any:
        allowed, is_global = attention_mask, global_attention_mask.bool()
        if allowed.ndim == 2:  # it only marks the padding
            allowed = (allowed[:, :, None] == allowed[:, None])[:, None]
        windows: Any = self.config.attention_window  # one for each layer
        sights = {window: _Sight(allowed, is_global, window) for window in set(windows)}
        hidden = self.embeddings(input_ids, token_type_ids, position_ids)
        for layer in self.encoder.layer:
            hidden = layer(hidden, attention_mask=sights)[0]
        return published.LongformerBaseModelOutputWithPooling(last_hidden_state=hidden)


def stop_padding(model: PreTrainedModel) -> None:
    """Make a Longformer `Unpadded`, with the same weights. Any other model stays as it is."""
    replaced = {LongformerModel: Unpadded, published.LongformerSelfAttention: _Attention}
    for module in model.modules():
        if type(module) in replaced:
            module.__class__ = replaced[type(module)]


def from_roberta(roberta: PreTrainedModel) -> PreTrainedModel:
    """Return a Longformer that has had none of the published one's pretraining on long texts."""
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
    for name, value in list(weights.items()):
        for role in ("query", "key", "value"):
            if f".self.{role}." in name:
                weights[name.replace(f".{role}.", f".{role}_global.")] = value
    config = LongformerConfig(
        **{name: getattr(source, name) for name in _SHARED.split()},
        max_position_embeddings=LENGTH + reserved,
        attention_window=learned,
    )
    longformer = LongformerModel(config, add_pooling_layer=False)
    longformer.load_state_dict(weights)
    return longformer
