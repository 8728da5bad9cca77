"""Compute word features with a frozen encoder."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import torch

from rationale.data.document import Document
from rationale.models.encoders import sources
from rationale.models.encoders.reading import Reading, word_count
from rationale.models.encoders.subwords import Subwords
from rationale.training import rounding
from rationale.training.cache import Features
from rationale.training.device import Device, Stopwatch

if TYPE_CHECKING:
    from rationale.models.encoders.encoder import Encoded, Encoder


def frozen_encoder(name: str, revision: str | None, device: Device) -> Encoder:
    """Return an encoder for inference, shared by everything in this process that reads with it."""
    return _frozen_encoder(name, revision or sources.revision(name), device)


@lru_cache(maxsize=2)
def _frozen_encoder(name: str, revision: str | None, device: Device) -> Encoder:
    from rationale.models.encoders.pretrained import load_encoder

    encoder = load_encoder(name, revision).requires_grad_(False).to(device.type)
    if device.precision == "bf16":  # cast once, not at every use; buffers keep their precision
        for parameter in encoder.parameters():
            parameter.data = parameter.data.bfloat16()
    return encoder


def encode(
    encoder: Encoder,
    documents: Sequence[Document],
    reading: Reading,
    layers: Sequence[int],
    device: Device,
    *,
    remember: bool = False,
) -> list[Features]:
    """Return the documents' features, from one pass. `remember` is as for `Encoder.forward`."""
    from rationale.models.encoders.encoder import on_cpu

    watch = Stopwatch(device)
    summary = reading != Reading.SENTENCES
    split = [encoder.split(document, reading.frozen_pass) for document in documents]
    with torch.inference_mode(), device.autocast():
        encoded = on_cpu(encoder(split, layers, summary=summary, remember=remember))
    seconds_per_word = watch.seconds() / sum(map(word_count, documents))
    return [_pool(*each, seconds_per_word) for each in zip(documents, split, encoded, strict=True)]


def _pool(
    document: Document, subwords: Subwords, encoded: Encoded, seconds_per_word: float
) -> Features:
    first_tokens = attention = np.empty(0, np.float32)
    past_first_window = np.empty(0, bool)
    if encoded.first_tokens is not None and encoded.attention is not None:
        first_tokens = encoded.first_tokens.float().numpy()
        attention = subwords.max_by_word(encoded.attention).numpy()
        keep = subwords.windows[0].keep
        last_read = subwords.word_index[subwords.subword_index < keep.stop - keep.start].max()
        past_first_window = np.arange(subwords.words) > int(last_read)
        past_first_window[len(document) :] = False  # the query is in every window
    return Features(
        vectors={
            layer: rounding.to_bytes(subwords.mean_by_word(vectors.float())).numpy()
            for layer, vectors in encoded.vectors.items()
        },
        subword_counts=np.bincount(subwords.word_index.numpy(), minlength=subwords.words).astype(
            np.int32
        ),
        first_tokens=first_tokens,
        attention=attention,
        past_first_window=past_first_window,
        seconds=seconds_per_word * subwords.words,
    )
