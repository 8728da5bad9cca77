"""The attribution methods on offer, and how much work each takes. Listing them needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.options import Option, Value, filled, option, options_of

DEFAULT_METHOD = "relevance"
_LEAST_SAMPLES = 200
_SHARED_OPTIONS = ("towards", "sample_size")


@dataclass(frozen=True, kw_only=True)
class Method:
    title: str
    summary: str
    options: tuple[str, ...] = ()  # its own fields of `Attribution`
    needs_gradients: bool = False
    one_pass: bool = False  # it reads each text once, forwards and backwards


EXPLAINERS = {
    DEFAULT_METHOD: Method(
        title="Relevance",
        summary="Shares the prediction out among the words, back through each layer (AttnLRP).",
        needs_gradients=True,
        one_pass=True,
    ),
    "integrated-gradients": Method(
        title="Integrated gradients",
        summary="Adds up each word's gradient while the text fades in from padding.",
        options=("steps",),
        needs_gradients=True,
    ),
    "gradient-x-input": Method(
        title="Gradient × input",
        summary="Scores a word by how fast the prediction changes as its embedding is scaled.",
        needs_gradients=True,
        one_pass=True,
    ),
    "occlusion": Method(
        title="Occlusion",
        summary="Hides each word in turn, and scores it by how far the probability falls.",
        options=("unit", "width"),
    ),
    "lime": Method(
        title="LIME",
        summary="Deletes words at random, and fits a linear model to the probabilities.",
        options=("unit", "samples"),
    ),
    "shap": Method(
        title="SHAP",
        summary="Estimates each word's Shapley value by deleting words at random (Kernel SHAP).",
        options=("unit", "samples"),
    ),
}


@dataclass(frozen=True, kw_only=True)
class Attribution:
    steps: int = option(50, "Integrated gradients: the points on the path.", low=2, high=1000)
    width: int = option(
        1, "Occlusion: the words or sentences that are hidden together.", low=1, high=1000
    )
    unit: str = option(
        "word",
        "Occlusion, LIME and SHAP: what gets a score. Sentences are much quicker.",
        choices=("word", "sentence"),
    )
    samples: int = option(
        0,
        f"LIME and SHAP: the shortened copies of each text. 0 takes {_LEAST_SAMPLES}, and two more "
        "for each word or sentence.",
        high=100_000,
    )
    towards: str = option(
        "predicted",
        "Of two classes, the one that a positive score speaks for.",
        choices=("predicted", "positive"),
    )
    sample_size: int = option(
        0, "Explain only this many documents, drawn across the classes. 0 takes all."
    )

    @classmethod
    def parse(cls, method: str, given: Mapping[str, object]) -> "Attribution":
        """Return the options, and refuse an unknown method, option or value."""
        if method not in EXPLAINERS:
            raise RationaleError(
                f"There is no method {method}. Choose one of {', '.join(EXPLAINERS)}."
            )
        return filled(cls, given)

    def recorded(self, method: str) -> dict[str, Value]:
        """Return the options that make a difference to the method."""
        return {each.name: getattr(self, each.name) for each in options_for(method)}

    def units(self, method: str, document: Document) -> NDArray[np.int64]:
        """Number the stretches that are hidden together: a number for each word, query last."""
        numbers: list[int] = []
        for part in document.segments:
            own = np.arange(len(part))
            if self.unit == "sentence":
                own = np.searchsorted(part.sentence_starts, own, side="right") - 1
            first = numbers[-1] + 1 if numbers else 0
            numbers += (first + own // (self.width if method == "occlusion" else 1)).tolist()
        return np.array(numbers)

    def samples_for(self, units: int) -> int:
        return self.samples or _LEAST_SAMPLES + 2 * units

    def readings(self, method: str, document: Document, classes: int) -> float:
        """Return about how many plain predictions of the document it costs to explain it."""
        with_gradients = 1 + (1 if classes == 2 else classes)  # one backward pass for each row
        if EXPLAINERS[method].one_pass:
            return with_gradients
        if method == "integrated-gradients":
            return 1 + self.steps * with_gradients
        units = int(self.units(method, document)[-1]) + 1
        if method == "occlusion":
            return 1 + units
        # A copy that was drawn before is not read again, and the average copy is half as long.
        return 1 + min(self.samples_for(units), 2**units) / 2


def options_for(*methods: str) -> list[Option]:
    """Return the options that make a difference to any of these methods."""
    names = {*_SHARED_OPTIONS, *(name for each in methods for name in EXPLAINERS[each].options)}
    return [each for each in options_of(Attribution()) if each.name in names]
