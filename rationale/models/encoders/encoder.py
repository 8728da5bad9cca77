"""A pretrained transformer that reads documents of any length."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from rationale.models.encoders.first_row import FirstRow
from rationale.models.encoders.grouping import by_length
from rationale.models.encoders.subwords import Splitter, Subwords, Window

_SUBWORDS_PER_BATCH = {"cpu": 1024, "mps": 4096, "cuda": 8192}
_PADDING_SHARE = 1 / 8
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
        for batch in self.batches(windows):
            with self.lock:
                parts = self.read([windows[index] for index in batch], layers, summary)
            done.update(zip(batch, parts, strict=True))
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
        for module in self.model.modules():
            if type(module).__name__.endswith("Attention"):
                for name in ("dropout", "attention_dropout"):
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
        # BigBird's random blocks depend on the padded length, so padding would change its output.
        alone = self.model.config.model_type == "big_bird"
        budget = 0 if alone else _SUBWORDS_PER_BATCH[self.model.device.type]
        return by_length([len(window.ids) for window in windows], budget, _PADDING_SHARE)

    def read(self, windows: list[Window], layers: Sequence[int], summary: bool) -> list[Encoded]:
        """Read one batch of windows. The caller holds the lock."""
        inputs = self._inputs(windows)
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
        logits = getattr(output, "logits", None)
        return [
            Encoded(
                vectors={layer: window.kept(states[layer][row]) for layer in layers},
                first_tokens=states[self.depth][row, :1] if summary else None,
                attention=None if attention is None else window.kept(attention[row]).detach(),
                logits=None if logits is None else _own_logits(logits[row], window),
            )
            for row, window in enumerate(windows)
        ]

    def _inputs(self, windows: list[Window]) -> dict[str, Tensor]:
        ids = [torch.tensor(window.ids) for window in windows]
        padding = self.tokenizer.pad_token_id or 0
        inputs = {
            "input_ids": pad_sequence(ids, batch_first=True, padding_value=padding),
            "attention_mask": pad_sequence([torch.ones_like(row) for row in ids], batch_first=True),
        }
        config = self.model.config
        typed = any(window.token_types for window in windows)
        if typed and getattr(config, "type_vocab_size", 0) > 1:
            types = [torch.tensor(each.token_types or [0] * len(each.ids)) for each in windows]
            inputs["token_type_ids"] = pad_sequence(types, batch_first=True)
        if hasattr(config, "attention_window"):  # a Longformer
            inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
            for row, window in zip(inputs["global_attention_mask"], windows, strict=True):
                row[: max(1, window.query.stop)] = 1  # the first token, and the query
        if config.model_type == "big_bird" and config.attention_type == "block_sparse":
            inputs = self._prepare_big_bird(inputs)
        return {name: tensor.to(self.model.device) for name, tensor in inputs.items()}

    def _prepare_big_bird(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """After one short text, transformers keeps full attention for good. Undo that."""
        model: Any = self.model.base_model
        too_short = (5 + 2 * model.config.num_random_blocks) * model.config.block_size
        lacking = max(0, too_short + 1 - inputs["input_ids"].shape[1])
        if self.training and model.is_gradient_checkpointing:
            # The backward pass computes each layer again, so its kind must not change.
            inputs = {name: nn.functional.pad(each, (0, lacking)) for name, each in inputs.items()}
            lacking = 0
        model.set_attention_type("original_full" if lacking else "block_sparse")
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


def _own_logits(logits: Tensor, window: Window) -> Tensor:
    return logits[None] if logits.ndim == 1 else window.kept(logits)


def window_limit(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """Return the most subwords that the model takes at once."""
    config = model.config
    positions = getattr(config, "max_position_embeddings", 512)
    if config.model_type in _POSITIONS_FOLLOW_PADDING:
        positions -= (config.pad_token_id or 0) + 1
    return int(min(positions, tokenizer.model_max_length))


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
