"""What is measured while a run is made."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Epoch:
    number: int
    train_loss: float
    dev_loss: float
    dev_document_f1: float | None
    dev_token_f1: float | None  # the dev word labels are watched, but never choose the epoch
    dev_map: float | None
    seconds: float  # of training, without the pass over dev
    share: float = 1.0  # of the training split; less if a time limit ended the epoch


@dataclass(frozen=True, kw_only=True)
class Costs:
    hardware: str
    precision: str | None = None
    seconds_per_epoch: float | None = None
    encoding_seconds: float | None = None  # the one pass that frozen runs share, whenever it ran
    inference_seconds_per_document: float | None = None  # the encoder's part included
    peak_memory_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """What was read in training. Its words are what marking each document would have to judge."""

    documents: int
    words: int
    distinct_words: int  # in lower case: what marking a vocabulary would have to judge
    marked_words: int | None = None  # by the attention target
