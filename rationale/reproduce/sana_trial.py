"""SANA's trial in the set-up of Jain and Wallace 2019, with each system tuned on dev alike."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from rationale.data.corpora import CORPORA, PUBLISHED_AS
from rationale.locations import SHIPPED_DATA
from rationale.models.encoders.reading import BERT, MINILM
from rationale.models.recipe import Recipe
from rationale.options import Value
from rationale.workspace.run_record import RunRecord

Options = Mapping[str, Value]

TUNING = SHIPPED_DATA / "sana-tuning.csv"  # written by scripts/tune_sana.py
TUNED = ("sst2", "20ng-unquoted")
TEACHER, PLAIN = "bert", "bigru"
SUPERVISED = ("bigru-task", "bigru-task-sana", "bigru-distil", "bigru-distil-sana")
_SET_UP: Options = {"units": 128, "vector_size": 300, "traced_documents": 0}
_TEACHERS = {"sst2": BERT, "imdb-short": MINILM, "20ng-unquoted": MINILM}  # small for long texts
# A CPU cannot tune on the reviews too. They take the options of SST-2, which has their word list.
_UNTUNED, _TUNED_FOR_IT = "imdb-short", "sst2"
_REVIEWS: Options = {"train_size": 6000, "sample_size": 2000}
SCARCE, _SCARCE_SIZES = "20ng-unquoted", (100, 300)
SCARCE_SYSTEMS = (PLAIN, "bigru-task", "bigru-task-sana")
_TRACED = {"sst2": 2000, "20ng-unquoted": 48}  # documents that those systems' first seed traces


@dataclass(frozen=True)
class Tried:
    dataset: str
    variant: str
    options: Options
    dev_accuracy: float


def recipe(dataset: str, variant: str, options: Options, seed: int = 1) -> Recipe:
    """Return a BiGRU that trains its word vectors, or the frozen teacher."""
    preset = CORPORA[dataset].about.preset
    make = partial(Recipe.make, dataset=dataset, variant=variant, seed=seed, preset=preset)
    if variant == TEACHER:
        return make(encoder=_TEACHERS[dataset], options=options)
    if variant.startswith("bigru-distil"):
        options = {**options, "teacher_encoder": _TEACHERS[dataset], "frozen_teacher": True}
    return make(encoder=MINILM, mode="finetune", options={**_SET_UP, **options})


def is_untraced(record: RunRecord) -> bool:
    """Return whether the run is one of the trial's of which only the metrics are wanted."""
    if record.variant == TEACHER:
        return record.dataset in PUBLISHED_AS
    return record.mode == "finetune" and record.options.get("traced_documents") == 0


def tries_of(tried: Sequence[Tried], dataset: str, variant: str) -> list[Tried]:
    return [each for each in tried if (each.dataset, each.variant) == (dataset, variant)]


def best(tried: Sequence[Tried], dataset: str, variant: str) -> Options:
    """Return the options with the highest dev accuracy. Of equals, the first tried wins."""
    return max(tries_of(tried, dataset, variant), key=lambda each: each.dev_accuracy).options


def read_tuning() -> list[Tried]:
    with TUNING.open(encoding="utf-8", newline="") as file:
        return [
            Tried(r["dataset"], r["variant"], json.loads(r["options"]), float(r["dev_accuracy"]))
            for r in csv.DictReader(file)
        ]


def recipes(seeds: Sequence[int]) -> Iterator[Recipe]:
    """Yield the shipped runs. The smaller samples keep the options tuned on the whole."""
    tried = read_tuning()
    for dataset, variant, seed in product(TUNED, (TEACHER, PLAIN, *SUPERVISED), seeds):
        options = {} if variant == TEACHER else best(tried, dataset, variant)
        if seed == seeds[0] and variant in SCARCE_SYSTEMS:
            options = {**options, "traced_documents": _TRACED[dataset]}
        yield recipe(dataset, variant, options, seed)
    yield recipe(_UNTUNED, TEACHER, _REVIEWS)
    for variant in (PLAIN, *SUPERVISED):
        yield recipe(_UNTUNED, variant, {**best(tried, _TUNED_FOR_IT, variant), **_REVIEWS})
    for size, variant, seed in product(_SCARCE_SIZES, SCARCE_SYSTEMS, seeds):
        yield recipe(SCARCE, variant, {**best(tried, SCARCE, variant), "train_size": size}, seed)
