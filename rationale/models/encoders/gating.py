"""Read a document with each word's embedding turned down by a gate: 1 is the word, 0 a baseline.

Summed over an embedding's dimensions, an attribution to it equals the attribution to its gate.
So every attribution method needs one number a word, whatever the model.
"""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from rationale.models.encoders.encoder import Encoded, Encoder, join
from rationale.models.encoders.subwords import Subwords, Window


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
        self._embeddings = encoder.model.get_input_embeddings()
        with torch.no_grad():
            padding = torch.tensor(encoder.tokenizer.pad_token_id or 0, device=encoder.model.device)
            self._baseline: Tensor = self._embeddings(padding) * towards_padding
        self._untouched: dict[int, Encoded] = {}

    def __call__(self, gates: Tensor) -> list[Encoded]:
        """Read each version. gates: (versions, words), the text's words and then the query's.

        Memory holds one batch of windows, however many there are.
        """
        windows, by_window = self._subwords.windows, self._by_window(gates)
        learning = gates.requires_grad and torch.is_grad_enabled()
        if not learning and not self._untouched and len(windows) > 1:
            ones = [torch.ones(len(window.ids)) for window in windows]
            self._untouched = dict(enumerate(self._read_all(windows, ones, False)))
        places = [
            (version, index) for version in range(len(gates)) for index in range(len(windows))
        ]
        changed = [
            (version, index)
            for version, index in places
            if learning or not self._untouched or (by_window[index][version] != 1).any()
        ]
        parts = self._read_all(
            [windows[i] for _, i in changed], [by_window[i][v] for v, i in changed], learning
        )
        found = dict(zip(changed, parts, strict=True))
        return [
            join(
                [found.get((version, i)) or self._untouched[i] for i in range(len(windows))],
                self._subwords.query_size,
            )
            for version in range(len(gates))
        ]

    def _by_window(self, gates: Tensor) -> list[Tensor]:
        """Return (versions, positions) for each window. Special tokens keep a gate of 1."""
        subwords, first = self._subwords, self._subwords.windows[0]
        sizes = [window.keep.stop - window.keep.start for window in subwords.windows]
        count = sum(sizes) + subwords.query_size
        owners = torch.bincount(subwords.subword_index, minlength=count).clamp(min=1)
        lowered = gates.new_zeros(len(gates), count)
        lowered = (
            lowered.index_add(1, subwords.subword_index, 1 - gates[:, subwords.word_index]) / owners
        )
        before_text = nn.functional.pad(
            lowered[:, sum(sizes) :], (first.query.start, first.keep.start - first.query.stop)
        )
        found = []
        for window, stop in zip(subwords.windows, accumulate(sizes), strict=True):
            body = lowered[:, stop - (window.keep.stop - first.keep.start) : stop]
            after = len(window.ids) - window.keep.stop
            found.append(1 - nn.functional.pad(torch.cat([before_text, body], dim=1), (0, after)))
        return found

    def _read_all(
        self, windows: Sequence[Window], gates: Sequence[Tensor], learning: bool
    ) -> list[Encoded]:
        batches = list(self._encoder.batches(windows))
        done: dict[int, Encoded] = {}
        for batch in batches:
            some = [windows[index] for index in batch]
            padded = pad_sequence([gates[index] for index in batch], True, 1.0).to(self._baseline)
            if learning and len(batches) > 1:
                parts = checkpoint(self._read, some, padded, use_reentrant=False)
            else:
                parts = self._read(some, padded)
            done.update(zip(batch, parts, strict=True))
        return [done[index] for index in range(len(windows))]

    def _read(self, windows: list[Window], gates: Tensor) -> list[Encoded]:
        def turn_down(module: nn.Module, inputs: object, output: Tensor) -> Tensor:
            padded = nn.functional.pad(gates, (0, output.shape[1] - gates.shape[1]), value=1)
            return self._baseline + padded[..., None] * (output - self._baseline)

        with self._encoder.lock, self._embeddings.register_forward_hook(turn_down):
            return self._encoder.read(windows, self._layers, self._summary)
