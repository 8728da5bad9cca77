"""Load pretrained models from the hub or a folder. No code from either is ever run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.models.auto import modeling_auto

from rationale import access, hub_errors
from rationale.errors import RationaleError
from rationale.models.encoders import longformer, sources
from rationale.models.encoders.encoder import Encoder
from rationale.models.encoders.reading import (
    LONGFORMER_FROM,
    LONGFORMER_FROM_ROBERTA,
    MODERNBERT,
    ROBERTA,
)

# Otherwise loading .bin weights starts a thread that asks the hub to convert them, even offline.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")


def load_encoder(
    name: str, revision: str | None = None, kind: Any = AutoModel, *, embeddings_only: bool = False
) -> Encoder:
    """Load a hub id, a local folder, or `longformer-from:` before either.

    `kind` is one of transformers' Auto classes. `embeddings_only` promises that no layer is run.
    """
    source = name.removeprefix(LONGFORMER_FROM)
    current = sources.revision(name)
    if Path(source).is_dir() and revision not in (None, current):
        raise RationaleError(
            f"The files in {source} are not those that the run was made with. "
            "Restore them, or train the run again."
        )
    model, tokenizer = _load_model(source, None if revision == current else revision, kind)
    if kind is AutoModel and not embeddings_only and reads_one_way(model):
        raise RationaleError(
            f"{name} is a decoder: it reads from left to right, so no word's vector knows the "
            f"words after it. Choose an encoder, such as {ROBERTA}."
        )
    if source != name:
        model = longformer.from_roberta(model)
        tokenizer.model_max_length = longformer.LENGTH
    longformer.stop_padding(model)
    return Encoder(model, tokenizer, revision or sources.revision(name) or "unknown").eval()


def reads_one_way(model: PreTrainedModel) -> bool:
    """Return whether the model is a decoder like GPT-2, whose first token sees no other."""
    family = model.config.model_type
    generates = family in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    fills_masks = family in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    return bool(getattr(model.config, "is_decoder", False)) or (generates and not fills_masks)


def _load_model(
    name: str, revision: str | None, kind: Any
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with _explained(name):
        try:  # a model that is already here must load at once, with or without a network
            model, tokenizer, missing = _load(name, kind, revision=revision, local_files_only=True)
        except (OSError, ValueError):
            model = None
        if model is None:  # outside the handler, so that a failure here is not put down to that
            access.require_writing(f"Downloading {name}")
            model, tokenizer, missing = _load(name, kind, revision=revision, local_files_only=False)
    if missing:
        raise RationaleError(
            f"{name} lacks weights that this use needs ({', '.join(missing[:3])}), so they would "
            "be random. Choose a model that was trained for it."
        )
    classifies = kind is transformers.AutoModelForSequenceClassification
    if (model.config.is_encoder_decoder and not classifies) or not tokenizer.is_fast:
        raise RationaleError(
            f"{name} is not a text encoder with a fast tokenizer. Choose one like {ROBERTA}."
        )
    return model, tokenizer


def _load(
    name: str, kind: Any, **settings: Any
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase, list[str]]:
    settings["trust_remote_code"] = False
    model, report = kind.from_pretrained(
        name,
        dtype=torch.float32,
        weights_only=True,
        use_kernels=False,  # on a GPU, they are code that is fetched from the hub
        output_loading_info=True,
        **settings,
    )
    tokenizer = AutoTokenizer.from_pretrained(name, **settings)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("it has no tokenizer files")
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    return model, tokenizer, missing


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        if not Path(name).is_dir() and (known := hub_errors.explained(error, name)):
            raise known from error
        cause = str(error).strip().partition("\n")[0]
        if Path(name).is_dir():
            advice = (
                "The folder must hold a model and its tokenizer, as save_pretrained writes them."
            )
        else:
            advice = (
                "Check its spelling and the network, or give a local folder. Encoders to try: "
                f"{ROBERTA}, and for long texts {MODERNBERT} or {LONGFORMER_FROM_ROBERTA}."
            )
        raise RationaleError(f"The model {name} could not be loaded. {advice} ({cause})") from error
