"""The settings of the training loop, in each mode."""

import re
from dataclasses import dataclass
from typing import Literal

from rationale.data import rewriting
from rationale.data.document import Document, Marks
from rationale.evaluation.spans import runs
from rationale.options import option

Mode = Literal["frozen", "finetune"]
MODES: tuple[Mode, ...] = ("frozen", "finetune")
BY_LOSS, BY_DOCUMENT_F1 = "dev-loss", "document-f1"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are the thesis' fine-tuning recipe (Bujel 2022, §5.4)."""

    epochs: int = option(
        20, "The most passes over the training split.", label="Epochs at most", low=1, high=1000
    )
    min_epochs: int = option(
        10, "Early stopping waits for this many epochs.", label="Epochs at least"
    )
    patience: int = option(
        5,
        "Stop after this many epochs without a better one.",
        label="Epochs to wait for a better one",
        low=1,
    )
    best_epoch_by: str = option(
        BY_LOSS,
        "What early stopping watches on dev. Equal document F1 is decided by the loss.",
        label="Choose the best epoch by",
        choices=(BY_LOSS, BY_DOCUMENT_F1),
    )
    keep_last: bool = option(
        False,
        "Keep the last epoch, and not the best.",
        label="Keep the last epoch",
    )
    learning_rate: float = option(1e-5, "AdamW's highest learning rate.", low=1e-9, high=1)
    warmup: float = option(
        0.06,
        "The share of steps over which the rate rises.",
        label="Share of steps for warm-up",
        high=1,
    )
    weight_decay: float = option(0.01, "AdamW's pull of the weights towards zero.", high=100)
    batch_size: int = option(32, "Documents in each optimiser step.", low=1)
    batches_sorted: int = option(
        1,
        "Sort this many batches' documents by length, for less padding. 1 sorts none.",
        label="Batches sorted by length",
        low=1,
    )
    words_per_pass: int = option(
        0,
        "Gradients accumulate over passes of this many words. Lower saves memory. 0 takes what "
        "suits the device.",
        label="Words in memory at once",
    )
    gradient_checkpointing: bool = option(
        False, "When fine-tuning, compute activations twice to save memory."
    )
    attention_dropout: bool = option(
        True, "When fine-tuning, drop attention weights too. Without it a CPU is twice as fast."
    )
    max_minutes: float = option(
        0.0, "Stop after this much training time. 0 sets no limit.", label="Time limit in minutes"
    )
    max_words: int = option(
        0,
        "Leave a document's later words unread. 0 reads them all.",
        label="Words read of each document",
    )
    ignore: str = option(
        "",
        "Never read these phrases, in training or later. Join several with a vertical bar.",
        label="Phrases to ignore",
    )
    train_size: int = option(
        0,
        "Train on a fixed sample of this many documents. 0 takes all.",
        label="Training documents",
    )
    sample_size: int = option(
        0,
        "Score only this many documents of dev and test, drawn across the classes. 0 scores all.",
        label="Sampled documents to score",
    )
    device: str = option(
        "auto", "auto takes CUDA, then MPS, then the CPU.", choices=("auto", "cuda", "mps", "cpu")
    )
    precision: str = option(
        "auto",
        "The encoder's precision. auto takes the fastest that is faithful; int8 is for frozen "
        "encoders on a CPU.",
        choices=("auto", "fp32", "bf16", "fp16", "int8"),
    )

    @property
    def ignored_phrases(self) -> list[str]:
        """The phrases of `ignore`, in which a backslash keeps a bar from parting two."""
        phrases = (each.strip() for each in re.split(r"(?<!\\)\|", self.ignore))
        return [each.replace(r"\|", "|") for each in phrases if each]

    def ignored(self, segment: Document) -> Marks:
        return rewriting.covered(segment, self.ignored_phrases)

    def cut(self, document: Document) -> Document:
        """Return the words that are read: none of an ignored phrase, and at most `max_words`."""

        def without_ignored(segment: Document) -> Document:
            places = [slice(*each) for each in runs(self.ignored(segment))]
            return rewriting.rewritten(segment, places)

        kept = document.changed(without_ignored) if self.ignore else document
        return kept.first(self.max_words)


def also_ignoring(ignore: str, phrase: str) -> str:
    """Return a value of `ignore` with one more phrase."""
    escaped = phrase.replace("|", r"\|")
    return f"{ignore} | {escaped}" if ignore else escaped


DEFAULT_SETTINGS: dict[Mode, Settings] = {
    "finetune": Settings(),
    "frozen": Settings(
        epochs=6, min_epochs=0, patience=3, learning_rate=1e-3, batch_size=16, words_per_pass=3072
    ),
}
