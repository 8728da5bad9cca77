"""SANA's trial in the set-up of Jain and Wallace 2019, with each system tuned on dev alike."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from rationale.data.corpora import CORPORA
from rationale.locations import SHIPPED_DATA
from rationale.models.encoders.reading import MINILM
from rationale.models.options import Value
from rationale.models.recipe import Recipe
from rationale.workspace.run_record import RunRecord

Options = Mapping[str, Value]

TUNING = SHIPPED_DATA / "sana-tuning.csv"  # written by scripts/tune_sana.py
# Each corpus, and the one under whose name the slides' figures are filed.
DATASETS = {"sst2": "sst2", "imdb-short": "imdb", "20ng-unquoted": "20ng"}
TEACHER, PLAIN = "bert", "bigru"
SUPERVISED = ("bigru-distil", "bigru-distil-sana", "bigru-task", "bigru-task-sana")
_SET_UP: Options = {"units": 128, "vector_size": 300, "traced_documents": 0}
_ONE_SEED = "imdb-short"
_SCARCE, _SCARCE_SIZES = "20ng-unquoted", (100, 300)
_SCARCE_SYSTEMS = (PLAIN, "bigru-task", "bigru-task-sana")


@dataclass(frozen=True)
class Tried:
    dataset: str
    variant: str
    options: Options
    dev_accuracy: float


def recipe(dataset: str, variant: str, options: Options, seed: int = 1) -> Recipe:
    return Recipe.make(
        dataset=dataset,
        variant=variant,
        encoder=MINILM,
        mode="finetune",
        seed=seed,
        options=options if variant == TEACHER else {**_SET_UP, **options},
        preset=CORPORA[dataset].about.preset,
    )


def includes(record: RunRecord) -> bool:
    """Return whether the run is one of the trial's systems, with the vectors or encoder trained."""
    return record.mode == "finetune" and record.variant in (TEACHER, PLAIN, *SUPERVISED)


def best(tried: Sequence[Tried], dataset: str, variant: str) -> Options:
    """Return the options with the highest dev accuracy. Of equals, the first tried wins."""
    own = [each for each in tried if (each.dataset, each.variant) == (dataset, variant)]
    return max(own, key=lambda each: each.dev_accuracy).options


def read_tuning() -> list[Tried]:
    with TUNING.open(encoding="utf-8", newline="") as file:
        return [
            Tried(r["dataset"], r["variant"], json.loads(r["options"]), float(r["dev_accuracy"]))
            for r in csv.DictReader(file)
        ]


def recipes(seeds: Sequence[int]) -> Iterator[Recipe]:
    """Yield the shipped runs. The smaller samples keep the options tuned on the whole."""
    tried = read_tuning()
    for dataset in DATASETS:
        yield recipe(dataset, TEACHER, {})
        for variant, seed in product((PLAIN, *SUPERVISED), seeds):
            if dataset != _ONE_SEED or seed == seeds[0]:
                yield recipe(dataset, variant, best(tried, dataset, variant), seed)
    for size, variant, seed in product(_SCARCE_SIZES, _SCARCE_SYSTEMS, seeds):
        yield recipe(_SCARCE, variant, {**best(tried, _SCARCE, variant), "train_size": size}, seed)
