"""Read a document with each word's embedding turned down by a gate: 1 is the word, 0 a baseline.

Summed over an embedding's dimensions, an attribution to it equals the attribution to its gate.
So every attribution method needs one number a word, whatever the model.
"""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from functools import partial
from itertools import accumulate, count, islice
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from rationale.models.encoders import relevance
from rationale.models.encoders.encoder import Encoded, Encoder, join
from rationale.models.encoders.subwords import Subwords, Window

_SUBWORDS_KEPT = 1024  # the backward pass computes the activations of any others again


class GatedReader:
    def __init__(
        self,
        encoder: Encoder,
        subwords: Subwords,
        layers: Sequence[int],
        *,
        summary: bool,
        towards_padding: bool,
    ) -> None:
        """The baseline is the padding token's embedding, or else zero."""
        self._encoder, self._subwords = encoder, subwords
        self._layers, self._summary = layers, summary
        with torch.no_grad():
            padding = torch.tensor(encoder.tokenizer.pad_token_id or 0, device=encoder.model.device)
            self._baseline: Tensor = encoder.model.get_input_embeddings()(padding) * towards_padding
        self._open: dict[int, Encoded] = {}  # by the id of a window whose gates were all open

    def __call__(self, gates: Tensor) -> list[Encoded]:
        """Read each version. gates: (versions, words), the text's words and then the query's."""
        return self.read_all([self._subwords] * len(gates), gates.unbind())

    def read_all(self, documents: Sequence[Subwords], gates: Sequence[Tensor]) -> list[Encoded]:
        """Read each document through its gates. Memory holds one batch, however many there are."""
        windows = [window for each in documents for window in each.windows]
        rows = [row for pair in zip(documents, gates, strict=True) for row in _by_window(*pair)]
        is_open = [not row.requires_grad and bool((row == 1).all()) for row in rows]
        done = {
            index: self._open[id(window)]
            for index, window in enumerate(windows)
            if is_open[index] and id(window) in self._open
        }
        wanted = [index for index in range(len(windows)) if index not in done]
        left = sum(len(rows[index]) for index in wanted)
        for places in self._encoder.batches([windows[index] for index in wanted]):
            batch, read = [wanted[place] for place in places], self._read
            size = sum(len(rows[index]) for index in batch)
            # The backward pass begins with the last batches, and frees them before it needs more.
            if rows[0].requires_grad and left > max(size, _SUBWORDS_KEPT):
                read = partial(checkpoint, read, use_reentrant=False, context_fn=_contexts)
            padded = pad_sequence([rows[index] for index in batch], True, 1.0).to(self._baseline)
            done.update(zip(batch, read([windows[index] for index in batch], padded), strict=True))
            left -= size
        self._open |= {id(windows[index]): done[index] for index in wanted if is_open[index]}
        parts = (done[index] for index in range(len(windows)))
        return [join(list(islice(parts, len(each.windows))), each.query_size) for each in documents]

    def _read(self, windows: list[Window], gates: Tensor) -> list[Encoded]:
        model: Any = self._encoder.model
        stacks, calls = [model], count()
        if model.config.is_encoder_decoder:
            stacks = [model.base_model.get_encoder(), model.base_model.get_decoder()]

        def turn_down(module: nn.Module, inputs: object, output: Tensor) -> Tensor:
            # A decoder, which comes second, reads the same subwords one position later.
            shift = next(calls) % len(stacks)
            beyond = output.shape[1] - gates.shape[1] - shift
            padded = nn.functional.pad(gates, (shift, beyond), value=1)
            return self._baseline + padded[..., None] * (output.detach() - self._baseline)

        with self._encoder.lock, ExitStack() as hooks:
            for embeddings in {stack.get_input_embeddings() for stack in stacks}:
                hooks.enter_context(embeddings.register_forward_hook(turn_down))
            return self._encoder.read(windows, self._layers, self._summary)


def _contexts() -> tuple[Any, Any]:
    return nullcontext(), relevance.as_now()


def _by_window(subwords: Subwords, gates: Tensor) -> list[Tensor]:
    """Return a gate for each position of each window. Special tokens keep a gate of 1."""
    first = subwords.windows[0]
    sizes = [window.keep.stop - window.keep.start for window in subwords.windows]
    total = sum(sizes) + subwords.query_size
    owners = torch.bincount(subwords.subword_index, minlength=total).clamp(min=1)
    lowered = 1 - gates[subwords.word_index]
    lowered = gates.new_zeros(total).index_add(0, subwords.subword_index, lowered) / owners
    before_text = nn.functional.pad(
        lowered[sum(sizes) :], (first.query.start, first.keep.start - first.query.stop)
    )
    found = []
    for window, stop in zip(subwords.windows, accumulate(sizes), strict=True):
        body = lowered[stop - (window.keep.stop - first.keep.start) : stop]
        after = len(window.ids) - window.keep.stop
        found.append(1 - nn.functional.pad(torch.cat([before_text, body]), (0, after)))
    return found
