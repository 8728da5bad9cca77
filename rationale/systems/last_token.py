"""Classifiers that decide at their last token: decoders, and encoder-decoders such as BART."""

from collections.abc import Iterator, Sequence

import torch

from rationale.models.encoders.encoder import Encoded, Encoder
from rationale.models.encoders.subwords import Window


class LastTokenClassifier(Encoder):
    """It gives logits, and the attention that the last token pays to the text in the last layer."""

    @classmethod
    def of(cls, loaded: Encoder) -> "LastTokenClassifier":
        loaded.model.set_attn_implementation("eager")  # the others keep their weights hidden
        loaded.model.config.use_cache = False
        return cls(loaded.model, loaded.tokenizer, loaded.revision)

    def batches(self, windows: Sequence[Window]) -> Iterator[list[int]]:
        """Read windows singly if the model could not find their last token among the padding."""
        padding = self.model.config.pad_token_id
        if padding is not None and padding == self.tokenizer.pad_token_id:
            return super().batches(windows)
        return ([index] for index in range(len(windows)))

    def read(self, windows: list[Window], layers: Sequence[int], summary: bool) -> list[Encoded]:
        output = self.model(**self._inputs(windows), output_attentions=summary)
        rows: Sequence[torch.Tensor | None] = [None] * len(windows)
        if summary:
            crosses = self.model.config.is_encoder_decoder
            last_layer = (output.cross_attentions if crosses else output.attentions)[-1]
            rows = [
                window.kept(heads[:, len(window.ids) - 1].float().mean(dim=0))
                for window, heads in zip(windows, last_layer.detach(), strict=True)
            ]
        return [
            Encoded(vectors={}, first_tokens=None, attention=row, logits=logits[None])
            for row, logits in zip(rows, output.logits, strict=True)
        ]
