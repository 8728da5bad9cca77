"""The attribution methods on offer. Listing them needs no torch."""

from dataclasses import dataclass

from rationale.models.options import option

METHODS = {
    "integrated-gradients": "Integrated gradients",
    "gradient-x-input": "Gradient × input",
    "occlusion": "Occlusion",
}
FULL_FRESH = "fresh-full"


@dataclass(frozen=True, kw_only=True)
class Attribution:
    steps: int = option(50, "Integrated gradients: the points on the path.", low=2, high=1000)
    width: int = option(1, "Occlusion: the words that are hidden together.", low=1, high=1000)
    towards: str = option(
        "predicted",
        "A positive score speaks for this class.",
        choices=("predicted", "positive"),
    )
    scored_size: int = option(0, "Explain only the first so many documents. 0 takes all.")
