"""A pretrained transformer that reads documents of any length."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from rationale.models.encoders.batch import Batch
from rationale.models.encoders.first_row import FirstRow
from rationale.models.encoders.grouping import by_length, packed
from rationale.models.encoders.subwords import Splitter, Subwords, Window

_SUBWORDS_PER_BATCH = {"cpu": 1024, "mps": 4096, "cuda": 8192}
_PADDING_SHARE = 1 / 8
# A further batch costs a GPU as much as thousands of subwords, so there windows share rows.
_SUBWORDS_PER_PACKED_BATCH = {"cuda": 16384}
_TAKE_ANY_MASK = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert"}  # under SDPA
_REMEMBERED_SUBWORDS = 12_000  # of typed texts; about 100 MB at most, for three layers of RoBERTa
_POSITIONS_FOLLOW_PADDING = {"roberta", "xlm-roberta", "longformer", "camembert", "mpnet"}


@dataclass(frozen=True, kw_only=True)
class Encoded:
    """What the encoder made of one document: the text's subwords, and then the query's."""

    vectors: dict[int, Tensor]  # layer -> (subwords, hidden)
    # These two come from the last layer, and only when a summary is asked for.
    first_tokens: Tensor | None  # (windows, hidden)
    attention: Tensor | None  # (subwords,), from each window's first token
    logits: Tensor | None  # (windows, classes) of a classifier, (subwords, classes) of a tagger


class _DeepEnoughError(Exception):
    """Ends a forward pass after the last layer that is needed."""


class Encoder(nn.Module):
    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, revision: str
    ) -> None:
        super().__init__()
        self.model = model
        self.tokenizer = tokenizer
        self.revision = revision
        self.depth: int = model.config.num_hidden_layers
        self.width: int = model.config.hidden_size
        self.lock = Lock()  # hooks on a shared model would see another thread's pass
        self.split = Splitter(tokenizer, window_limit(model, tokenizer))
        self._longest_full = _longest_read_in_full(model)
        self._memory: dict[tuple[Any, ...], Encoded] = {}  # by window; the latest used comes last

    def forward(
        self,
        documents: Sequence[Subwords],
        layers: Sequence[int],
        *,
        summary: bool = False,
        remember: bool = False,
    ) -> list[Encoded]:
        """Read the windows of all documents, in batches of like length. Layers count from 1.

        `remember` skips the windows that were read lately, such as the sentences that an edit
        left alone. It suits a frozen encoder, used by one thread at a time.
        """
        windows = [window for document in documents for window in document.windows]
        read = self._read_unless_remembered if remember else self._read_in_batches
        ordered = iter(read(windows, layers, summary))
        return [join([next(ordered) for _ in each.windows], each.query_size) for each in documents]

    def _read_in_batches(
        self, windows: Sequence[Window], layers: Sequence[int], summary: bool
    ) -> list[Encoded]:
        done: dict[int, Encoded] = {}
        with self.lock:
            if windows and not summary and self._packs():
                for indices, batch in self._packed(windows):
                    done.update(zip(indices, self._read(batch, layers, summary), strict=True))
            else:
                for indices in self.batches(windows):
                    parts = self.read([windows[index] for index in indices], layers, summary)
                    done.update(zip(indices, parts, strict=True))
        return [done[index] for index in range(len(windows))]

    def _read_unless_remembered(
        self, windows: Sequence[Window], layers: Sequence[int], summary: bool
    ) -> list[Encoded]:
        memory = self._memory
        keys = [(tuple(each.ids), each.keep.start, tuple(layers), summary) for each in windows]
        new = {key: each for key, each in zip(keys, windows, strict=True) if key not in memory}
        memory.update(
            zip(new, self._read_in_batches([*new.values()], layers, summary), strict=True)
        )
        found = [memory.setdefault(key, memory.pop(key)) for key in keys]
        excess = sum(len(ids) for ids, *_ in memory) - _REMEMBERED_SUBWORDS
        while excess > 0:
            oldest = next(iter(memory))
            excess -= len(oldest[0])
            del memory[oldest]
        return found

    def stop_attention_dropout(self) -> None:
        """Keep every attention weight in training, so that a CPU need not store their matrix."""
        self.model.config.attention_probs_dropout_prob = 0.0  # BigBird builds its attention anew
        for module in self.model.modules():
            if type(module).__name__.endswith("Attention"):
                for name in ("dropout", "attention_dropout", "out_drop"):
                    dropout = getattr(module, name, None)
                    if isinstance(dropout, nn.Dropout):
                        dropout.p = 0.0
                    elif isinstance(dropout, float):
                        setattr(module, name, 0.0)

    def mixes_precisions_on(self, device: str) -> bool:
        """Return whether autocast works. BigBird needs it to keep softmax in fp32, as on CUDA."""
        return device == "cuda" or self.model.config.model_type != "big_bird"

    def versions_at_once(self, document: Subwords) -> int:
        """Return how many copies of the document fit one batch."""
        size = sum(len(window.ids) for window in document.windows)
        return max(1, _SUBWORDS_PER_BATCH[self.model.device.type] // size)

    def batches(self, windows: Sequence[Window]) -> Iterator[list[int]]:
        """Group the windows' indices, longest first, into batches with little padding."""
        budget = _SUBWORDS_PER_BATCH[self.model.device.type]
        lengths = [self._padded_length(len(window.ids)) for window in windows]
        # BigBird's random blocks depend on the padded length, so more would change its output.
        kinds = [length if self._is_sparse(length) else 0 for length in lengths]
        order = sorted(range(len(windows)), key=kinds.__getitem__, reverse=True)
        for alike in (list(group) for _, group in groupby(order, key=kinds.__getitem__)):
            for batch in by_length([lengths[index] for index in alike], budget, _PADDING_SHARE):
                yield [alike[position] for position in batch]

    def _packs(self) -> bool:
        """Return whether windows share rows here. A mask then keeps them apart."""
        model = self.model
        by_sdpa = model.config.model_type in _TAKE_ANY_MASK and not FirstRow(model).needs_matrices
        able = model is model.base_model and (by_sdpa or getattr(model, "takes_any_mask", False))
        return able and model.device.type in _SUBWORDS_PER_PACKED_BATCH

    def _packed(self, windows: Sequence[Window]) -> Iterator[tuple[list[int], Batch]]:
        """Yield batches whose rows hold several windows, each after its windows' indices."""
        length, rows = packed([len(window.ids) for window in windows])
        at_once = max(1, _SUBWORDS_PER_PACKED_BATCH[self.model.device.type] // length)
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            filled = [[windows[index] for index in row] for row in some]
            yield list(chain(*some)), Batch(filled, length, self.model.device, is_packed=True)

    def _is_sparse(self, length: int) -> bool:
        """Return whether the model is a BigBird, and reads a row of this length in blocks."""
        return self._longest_full is not None and length > self._longest_full

    def _padded_length(self, length: int) -> int:
        """Return the length of a window's own row: for a sparse BigBird, whole blocks."""
        if self._longest_full and self.training and self.model.is_gradient_checkpointing:
            # The backward pass computes each layer again, so its kind must not change.
            length = max(length, self._longest_full + 1)
        block: int = self.model.config.block_size if self._is_sparse(length) else 1
        return math.ceil(length / block) * block

    def read(self, windows: list[Window], layers: Sequence[int], summary: bool) -> list[Encoded]:
        """Read one batch of windows, each in a row of its own. The caller holds the lock."""
        return self._read(self._apart(windows), layers, summary)

    def _apart(self, windows: list[Window]) -> Batch:
        length = self._padded_length(max(len(window.ids) for window in windows))
        return Batch([[window] for window in windows], length, self.model.device)

    def _read(self, batch: Batch, layers: Sequence[int], summary: bool) -> list[Encoded]:
        inputs = self._inputs_of(batch)
        wanted = {*layers, self.depth} if summary else set(layers)
        attention = None
        if summary:
            first_row = FirstRow(self.model)
            if first_row.needs_matrices:
                states, output = self._states({**inputs, "output_attentions": True}, wanted)
                attention = output.attentions[-1][:, :, 0].float().mean(dim=1)
            else:
                with first_row.watching():
                    states, output = self._states(inputs, wanted)
                with torch.no_grad(), torch.autocast(self.model.device.type, enabled=False):
                    attention = first_row.row(inputs["attention_mask"].bool())
        else:
            states, output = self._states(inputs, wanted)
        vectors = {layer: batch.kept(states[layer]) for layer in layers}
        first_tokens = states[self.depth][:, 0].split(1) if summary else None
        rows = None if attention is None else batch.kept(attention.detach())
        if (logits := getattr(output, "logits", None)) is not None:
            logits = logits.split(1) if logits.ndim == 2 else batch.kept(logits)
        return [
            Encoded(
                vectors={layer: vectors[layer][index] for layer in layers},
                first_tokens=first_tokens[index] if first_tokens else None,
                attention=rows[index] if rows else None,
                logits=logits[index] if logits else None,
            )
            for index in range(sum(map(len, batch.rows)))
        ]

    def _inputs(self, windows: list[Window]) -> dict[str, Tensor]:
        return self._inputs_of(self._apart(windows))

    def _inputs_of(self, batch: Batch) -> dict[str, Tensor]:
        config, windows = self.model.config, list(chain(*batch.rows))
        inputs = {
            "input_ids": batch.laid_out(lambda each: each.ids, self.tokenizer.pad_token_id or 0),
            "attention_mask": batch.laid_out(lambda each: [1]),
        }
        if batch.is_packed:
            positions = batch.laid_out(lambda each: range(len(each.ids)))
            owners = (positions == 0).cumsum(dim=1)  # each padding position stands alone
            inputs["attention_mask"] = (owners[:, :, None] == owners[:, None])[:, None]
            inputs["position_ids"] = positions + _first_position(self.model)
        if getattr(config, "type_vocab_size", 0) > 1 and any(each.token_types for each in windows):
            inputs["token_type_ids"] = batch.laid_out(lambda each: each.token_types or [0])
        if hasattr(config, "attention_window"):  # a Longformer: the first token, and the query
            inputs["global_attention_mask"] = batch.laid_out(
                lambda each: (n < max(1, each.query.stop) for n in range(len(each.ids)))
            )
        if self._longest_full:  # after one short text, transformers keeps full attention for good
            model: Any = self.model.base_model
            sparse = self._is_sparse(batch.length)
            model.set_attention_type("block_sparse" if sparse else "original_full")
        return inputs

    def _states(self, inputs: dict[str, Any], layers: set[int]) -> tuple[dict[int, Tensor], Any]:
        """Return the outputs of the given layers, computing none above the highest."""
        if self._blocks is None:
            output = self.model(**inputs, output_hidden_states=True)
            return {layer: output.hidden_states[layer] for layer in layers}, output
        states: dict[int, Tensor] = {}

        def keeper(layer: int) -> Callable[[nn.Module, object, Any], None]:
            def keep(module: nn.Module, inputs: object, output: Any) -> None:
                states[layer] = output if isinstance(output, Tensor) else output[0]
                if layer == max(layers) < self.depth and not self.training:
                    raise _DeepEnoughError

            return keep

        output = None
        with ExitStack() as hooks, suppress(_DeepEnoughError):
            for layer in layers:
                # The last layer is taken from the model, since some normalise it once more.
                module = self.model.base_model if layer == self.depth else self._blocks[layer - 1]
                hooks.enter_context(module.register_forward_hook(keeper(layer)))
            output = self.model(**inputs)
        return states, output

    @cached_property
    def _blocks(self) -> nn.ModuleList | None:
        lists = (module for module in self.model.modules() if isinstance(module, nn.ModuleList))
        return next((blocks for blocks in lists if len(blocks) == self.depth), None)


def _longest_read_in_full(model: PreTrainedModel) -> int | None:
    """Return the length up to which a sparse BigBird uses full attention, or else None."""
    config = model.config
    if config.model_type == "big_bird" and config.attention_type == "block_sparse":
        return int((5 + 2 * config.num_random_blocks) * config.block_size)
    return None


def _first_position(model: PreTrainedModel) -> int:
    config = model.config
    return (config.pad_token_id or 0) + 1 if config.model_type in _POSITIONS_FOLLOW_PADDING else 0


def window_limit(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """Return the most subwords that the model takes at once."""
    positions = getattr(model.config, "max_position_embeddings", 512) - _first_position(model)
    return int(min(positions, tokenizer.model_max_length))


def on_cpu(documents: Sequence[Encoded]) -> list[Encoded]:
    """Return the documents' values on the CPU. Each transfer waits for a GPU, so they are few."""

    def moved(values: list[Any]) -> Sequence[Any]:
        if values[0] is None or values[0].is_cpu:
            return values
        return torch.split(torch.cat(values).cpu(), [len(each) for each in values])

    vectors = {n: moved([each.vectors[n] for each in documents]) for n in documents[0].vectors}
    others = {
        name: moved([getattr(each, name) for each in documents])
        for name in ("first_tokens", "attention", "logits")
    }
    return [
        Encoded(
            vectors={layer: values[index] for layer, values in vectors.items()},
            **{name: values[index] for name, values in others.items()},
        )
        for index in range(len(documents))
    ]


def join(parts: list[Encoded], query_size: int = 0) -> Encoded:
    """Join a document's windows. The query, which ends each part, gets its mean over them."""

    def joined(values: list[Tensor]) -> Tensor:
        if not query_size:
            return torch.cat(values)
        query = torch.stack([each[-query_size:] for each in values]).mean(dim=0)
        return torch.cat([*(each[:-query_size] for each in values), query])

    firsts = [part.first_tokens for part in parts if part.first_tokens is not None]
    rows = [part.attention for part in parts if part.attention is not None]
    logits = [part.logits for part in parts if part.logits is not None]
    return Encoded(
        vectors={
            layer: joined([part.vectors[layer] for part in parts]) for layer in parts[0].vectors
        },
        first_tokens=torch.cat(firsts) if firsts else None,
        # Every window's row sums to about 1. Weighting it by its length keeps a short last
        # window from outranking the others.
        attention=joined([row * len(row) for row in rows]) if rows else None,
        logits=torch.cat(logits) if logits else None,
    )
