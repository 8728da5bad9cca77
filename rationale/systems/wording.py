"""Say in plain words how a run was set up."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from rationale.models.encoders.reading import encoder_title
from rationale.options import Option, Value

MODE_TITLES = {"frozen": "frozen", "finetune": "fine-tuned", "pretrained": "as published"}

_PHRASES = {
    "patience": "patience {}",
    "train_size": "{} training documents",
    "sample_size": "sample of {} documents",
    "max_words": "first {} words",
    "max_minutes": "at most {} minutes",
    "annotated_size": "{} annotations",
    "epochs": "{} epochs",
    "steps": "{} steps",
    "samples": "{} samples",
    "width": "{} words at a time",
    "unit": "by {}",
    "towards": "towards the {} class",
    "batch_size": "batches of {}",
    "teacher_encoder": "taught by {}",
    "units": "{} units",
    "vector_size": "vectors of {}",
    "attention_weight": "μ {}",
    "epsilon": "ε {}",
    "precision": "{}",
    "device": "on {}",
}
_SWITCHES = {  # off, and on
    "epsilon_as_quantile": ("ε as a distance", "ε as a quantile"),
    "frozen_teacher": ("teacher not frozen", "frozen teacher"),
}
_MOST_OF_A_UNIT = 90  # seconds or minutes, before the next unit takes over
CHANGE_NO_RESULT = ("traced_documents",)


def duration(seconds: float) -> str:
    minutes = seconds / 60
    if seconds < _MOST_OF_A_UNIT:
        return f"{max(1, round(seconds))} s"
    return f"{minutes:.0f} min" if minutes < _MOST_OF_A_UNIT else f"{minutes / 60:.1f} h"


def short_title(name: str | None) -> str:
    """Return an encoder's title, or the last part of a path on this machine, or else the name."""
    return Path(name).name if name and Path(name).is_absolute() else encoder_title(name)


def changed(options: Mapping[str, Value], known: Iterable[Option]) -> list[str]:
    """Return a phrase for each known option whose value is not its default."""
    return [
        _phrase(option, options[option.name])
        for option in known
        if options.get(option.name, option.default) != option.default
        and option.name not in CHANGE_NO_RESULT
    ]


def _phrase(option: Option, value: Value) -> str:
    name, words = option.name, option.label[:1].lower() + option.label[1:]
    if isinstance(value, bool):
        return _SWITCHES.get(name, (f"no {words}", words))[value]
    if name == "ignore":
        return f"ignoring “{value}”"
    shown = f"{value:g}" if isinstance(value, float) else short_title(str(value))
    phrase = _PHRASES[name].format(shown) if name in _PHRASES else f"{words} {shown}"
    return phrase.removesuffix("s") if value == 1 else phrase
