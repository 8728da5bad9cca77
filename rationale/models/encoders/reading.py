"""The ways in which an encoder can read a document, and the encoders on offer."""

from enum import StrEnum

from rationale.data.document import Document
from rationale.errors import RationaleError


class Reading(StrEnum):
    WHOLE = "whole"  # in windows, if the document is longer than the encoder takes
    SENTENCES = "sentences"  # Bujel 2022, Algorithm 1
    FIRST_WINDOW = "first-window"  # the rest is unread
    VECTORS = "vectors"  # one fixed vector a word, and no transformer

    @property
    def frozen_pass(self) -> "Reading":
        """The pass whose features serve this reading: a whole one includes the first window."""
        return Reading.WHOLE if self == Reading.FIRST_WINDOW else self


def word_count(document: Document) -> int:
    """Return the number of words in the text and the query together."""
    return sum(map(len, document.segments))


LONGFORMER_FROM = "longformer-from:"

ROBERTA = "FacebookAI/roberta-base"
BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILROBERTA = "distilbert/distilroberta-base"
LONGFORMER = "allenai/longformer-base-4096"
BIGBIRD = "google/bigbird-roberta-base"
MODERNBERT = "answerdotai/ModernBERT-base"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
LONGFORMER_FROM_ROBERTA = LONGFORMER_FROM + ROBERTA

ENCODER_TITLES = {
    ROBERTA: "RoBERTa",
    DISTILROBERTA: "DistilRoBERTa",
    BERT: "BERT",
    MINILM: "MiniLM",
    MULTILINGUAL: "XLM-RoBERTa",
    LONGFORMER: "Longformer",
    BIGBIRD: "BigBird",
    MODERNBERT: "ModernBERT",
    LONGFORMER_FROM_ROBERTA: "Longformer initialised from RoBERTa",
}


def encoder_title(name: str | None) -> str:
    return "no encoder" if name is None else ENCODER_TITLES.get(name, name)


class NoSurpriseError(RationaleError):
    """The encoder was published without the output layer of a masked language model."""
