"""Settle whether a frozen encoder reads in int8, by a check that is made once and stored."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from rationale import access, atomic, locations
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.reading import LONGFORMER_FROM, Reading
from rationale.models.encoders.subwords import Subwords, Window
from rationale.models.recipe import Recipe
from rationale.training.device import Device, Stopwatch
from rationale.training.features import frozen_encoder
from rationale.training.int8_check import INT8, Check, check_file

if TYPE_CHECKING:
    from rationale.models.encoders.encoder import Encoder

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert")
_NARROWEST = 256  # a narrower encoder spends too little of its time on products to gain
_SAMPLES = ("sample-reviews.txt", "sample-essays.txt")
_SAMPLE_MARKUP = re.compile(r"^===.*|\[\[|(\|.*?)?\]\]", re.MULTILINE)
_WINDOWS, _SUBWORDS = 16, 30  # of each sample; half calibrate, and the other half check
_TRIES = 3  # at being faster, since a busy moment must not settle it for good
_EXACT = Device("cpu", "fp32")


def device_for(recipe: Recipe, root: Path, revision: str | None = None) -> Device:
    """Return the recipe's device. Left open, its precision is int8 if that passes the check."""
    settings, name = recipe.settings, recipe.encoder or ""
    if settings.precision == INT8:
        if settings.device not in ("auto", "cpu") or not _has_int8(recipe):
            raise RationaleError(
                "int8 is for a frozen encoder like BERT, RoBERTa or DistilBERT, on the CPU. "
                "Set precision to auto."
            )
        return Device("cpu", INT8)
    device = Device.choose(settings.device, settings.precision)
    if settings.precision == "auto" and device.type == "cpu" and _has_int8(recipe):
        is_wide = (sources.shape(name) or sources.Shape()).width >= _NARROWEST
        if is_wide and _checked(name, revision, root).passed:
            return Device("cpu", INT8)
    return device


def for_scoring(
    recipe: Recipe, root: Path, revision: str | None, asked: object, used: str | None
) -> str:
    """Return the precision for new text, from the one that training asked for and the one it used.

    Where int8 is not faithful on this machine, fp32 comes nearest to what the run has learned on.
    """
    if asked in ("fp32", INT8):
        return str(asked)
    if used == INT8:
        return INT8 if _checked(recipe.encoder or "", revision, root).faithful else "fp32"
    return Device.choose().precision


@lru_cache(maxsize=2)
def int8_encoder(name: str, revision: str | None, root: Path) -> "Encoder":
    """Return the encoder in int8, shared by everything in this process that reads with it."""
    calibration = _checked(name, revision, root).calibration
    return _rounded(frozen_encoder(name, revision, _EXACT), calibration)


@lru_cache(maxsize=2)  # so that a training goes on with what the check has compiled
def _rounded(exact: "Encoder", calibration: bytes) -> "Encoder":
    from rationale.models.encoders.int8 import Int8Encoder

    return Int8Encoder(exact, calibration)


def _has_int8(recipe: Recipe) -> bool:
    name = recipe.encoder or ""
    is_plain = recipe.definition.reading != Reading.VECTORS and not name.startswith(LONGFORMER_FROM)
    if recipe.mode != "frozen" or not is_plain:
        return False
    if not sources.config(name):
        frozen_encoder(name, None, _EXACT)  # fetches it
    config = sources.config(name)
    activation = config.get("hidden_act") or config.get("activation")
    return config.get("model_type") in _FAMILIES and activation == "gelu"


def _checked(name: str, revision: str | None, root: Path) -> Check:
    device = Device.choose("cpu")
    revision = revision or sources.revision(name) or frozen_encoder(name, None, _EXACT).revision
    file = check_file(root, name, revision, device.hardware, device.precision)
    if stored := Check.read(file):
        return stored
    check = _measure(name, revision, device)
    if not access.is_read_only() and not Check.read(file):
        with suppress(RationaleError), atomic.writing(file) as draft:  # scoring needs no disk
            check.write(draft)
    return Check.read(file) or check  # another process may have been quicker


@lru_cache
@torch.inference_mode()
def _measure(name: str, revision: str, device: Device) -> Check:
    """Calibrate on some sample text, and compare int8 with the best float type on some more."""
    from rationale.models.encoders.int8 import calibrate

    exact = frozen_encoder(name, revision, _EXACT)
    calibrating, checking = _sample_text(exact)

    def read(encoder: "Encoder", text: Subwords) -> tuple[torch.Tensor, float]:
        watch = Stopwatch(device)
        (found,) = encoder([text], range(1, exact.depth + 1))
        return torch.stack([*found.vectors.values()]).float(), watch.seconds()

    with device.autocast():
        calibration = calibrate(exact, calibrating)
    rounded = _rounded(exact, calibration)
    read(rounded, replace(checking, windows=checking.windows[:1]))  # compiles it
    for _ in range(_TRIES):
        with device.autocast():
            expected, float_seconds = read(exact, checking)  # (layers, subwords, hidden)
        found, seconds = read(rounded, checking)
        centre = expected.mean(dim=1, keepdim=True)
        cosines = torch.cosine_similarity(found - centre, expected - centre, dim=2).mean(dim=1)
        check = Check(float(cosines.min()), float_seconds / seconds, calibration)
        if check.passed or not check.faithful:
            break
    return check


def _sample_text(encoder: "Encoder") -> list[Subwords]:
    """Return two halves, in windows of one length, so that the float pass has no padding either."""
    first, last = encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id
    windows = []
    for name in _SAMPLES:
        marked = (locations.SHIPPED_DATA / name).read_text(encoding="utf-8")
        words = _SAMPLE_MARKUP.sub("", marked).split()[: _WINDOWS * _SUBWORDS]
        ids = encoder.split.of_word(" ".join(words))
        for start in range(0, _WINDOWS * _SUBWORDS, _SUBWORDS):
            body = ids[start : start + _SUBWORDS]
            windows.append(Window([first, *body, last], slice(1, 1 + len(body))))
    none = torch.empty(0)
    return [
        Subwords(windows=half, words=0, subword_index=none, word_index=none)
        for half in (windows[::2], windows[1::2])
    ]
