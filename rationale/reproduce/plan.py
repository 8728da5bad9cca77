"""The runs that are shipped: which variants, on which datasets, with which settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from rationale.data.corpora import CORPORA, THESIS_CORPORA
from rationale.models.encoders import sources
from rationale.models.encoders.reading import (
    DISTILROBERTA,
    LONGFORMER_FROM_ROBERTA,
    MINILM,
    MULTILINGUAL,
    ROBERTA,
)
from rationale.models.recipe import Recipe
from rationale.models.variants import VARIANTS
from rationale.models.variants.self_setting import AUTO, GUIDED, SURPRISE
from rationale.operations.estimate import estimate
from rationale.operations.machine import Machine
from rationale.reproduce import sana_trial
from rationale.workspace.workspace import Workspace

SEEDS = (1, 2, 3)
CLAIMS = "sample-claims"
HELD_OUT = {"toxic-spans-mixed": ROBERTA, "multiged-de": MULTILINGUAL}  # each with its encoder
_HELD_OUT_SIZE = 1600
_CURVE = (5, 10, 100)  # annotations, beside the default number
_ELSEWHERE = ("ranked", AUTO.name, GUIDED.name, SURPRISE.name)
THESIS_VARIANTS = [
    name for name, variant in VARIANTS.items() if not variant.traces and name not in _ELSEWHERE
]
_FROZEN_ENCODERS = {"longformer": LONGFORMER_FROM_ROBERTA}
_LISTED = ("bigru", "bigru-task", "bigru-task-sana")
_DISTILLED = ("bigru-distil", "bigru-distil-sana")
_SMALLER_SIZES = {"sst2": (250, 1000, 3000), "20ng": (100, 300)}


def recipes(mode: str, datasets: Sequence[str] = (), variants: Sequence[str] = ()) -> list[Recipe]:
    """Return the plan, or a part. Any other dataset or variant gets defaults and three seeds."""
    planned = list(_thesis(mode))
    if mode == "frozen":
        planned += [*_self_setting(), *_short_fine_tuning(), *_sana(), *_both_papers()]
        planned += [each for each in sana_trial.recipes(SEEDS) if each not in planned]
        planned += [*_ranked(), *_eraser(), *_claims()]
    chosen = []
    for dataset in datasets or dict.fromkeys(each.dataset for each in planned):
        own = [each for each in planned if each.dataset == dataset]
        for variant in variants or dict.fromkeys(each.variant for each in own) or THESIS_VARIANTS:
            found = [each for each in own if each.variant == variant]
            unplanned = datasets or not any(each.variant == variant for each in planned)
            chosen += found or (_defaults(dataset, variant, mode) if unplanned else [])
    return chosen


def with_encoder(recipes: Sequence[Recipe], encoder: str) -> list[Recipe]:
    """Return the recipes with another encoder in those that have one."""
    name = sources.absolute(encoder)
    return [replace(each, encoder=each.encoder and name) for each in recipes]


def seconds(workspace: Workspace, recipes: Sequence[Recipe], machine: Machine) -> float:
    """Return about how long the recipes take at most. Those that read alike encode only once."""
    encodings, training = dict[object, float](), 0.0
    for recipe in recipes:
        found = estimate(workspace, workspace.dataset(recipe.dataset), recipe, machine)
        cache = (recipe.dataset, recipe.encoder, recipe.definition.reading.frozen_pass)
        encodings[cache] = max(encodings.get(cache, 0.0), found.encoding_seconds)
        training += found.training_seconds
    return training + sum(encodings.values())


def _make(
    dataset: str,
    variants: Sequence[str],
    seeds: Sequence[int] = SEEDS,
    encoder: str | None = None,
    mode: str = "frozen",
    **options: object,
) -> list[Recipe]:
    preset = CORPORA[dataset].about.preset if dataset in CORPORA else ""
    make = partial(Recipe.make, dataset=dataset, encoder=encoder, mode=mode, preset=preset)
    return [make(variant=name, seed=seed, options=options) for name in variants for seed in seeds]


def _defaults(dataset: str, variant: str, mode: str) -> list[Recipe]:
    encoder = _FROZEN_ENCODERS.get(variant) if mode == "frozen" else None
    return _make(dataset, [variant], encoder=encoder, mode=mode)


def _thesis(mode: str) -> Iterator[Recipe]:
    for dataset in THESIS_CORPORA:
        for variant in THESIS_VARIANTS:
            if (variant, mode) != ("bigbird", "frozen"):  # the thesis has no figures for it either
                yield from _defaults(dataset, variant, mode)


def _self_setting() -> Iterator[Recipe]:
    """Surprise has one seed, since its word scores are not trained."""
    for dataset in THESIS_CORPORA:
        yield from _make(dataset, [AUTO.name, GUIDED.name])
        yield from _make(dataset, [SURPRISE.name], [1])
        for size in _CURVE:
            yield from _make(dataset, [GUIDED.name], [1], annotated_size=size)
    for dataset, encoder in HELD_OUT.items():
        both = [AUTO.name, GUIDED.name]
        yield from _make(dataset, both, SEEDS, encoder, train_size=_HELD_OUT_SIZE)
        yield from _make(dataset, [SURPRISE.name], [1], encoder, train_size=_HELD_OUT_SIZE)


def _ranked() -> Iterator[Recipe]:
    for dataset in THESIS_CORPORA:
        yield from _make(dataset, ["ranked"])


def _short_fine_tuning() -> list[Recipe]:
    """Return what one core with bf16 trains in an hour. Small batches give an epoch 200 steps."""
    options = {"epochs": 2, "batch_size": 8, "max_minutes": 60}
    return _make("bea2019", ["compositional"], [1], ROBERTA, "finetune", **options)


def _sana() -> Iterator[Recipe]:
    """Smaller teachers, samples and fewer epochs keep the longer corpora within reach of a CPU."""
    yield from _make("sst2", ["bert", *_LISTED, *_DISTILLED])
    yield from _make("20ng", ["bert"], encoder=MINILM)
    yield from _make("20ng", _LISTED)
    yield from _make("20ng", _DISTILLED, teacher_encoder=MINILM)
    for dataset, sizes in _SMALLER_SIZES.items():
        for size in sizes:
            yield from _make(dataset, _LISTED, train_size=size)
    yield from _make("imdb", _LISTED, [1], epochs=2)
    sampled = {"train_size": 800, "sample_size": 400}
    yield from _make("imdb", ["bert"], [1], MINILM, "frozen", **sampled)
    yield from _make("imdb", _LISTED, [1], None, "frozen", **sampled)
    yield from _make("imdb", _DISTILLED, [1], None, "frozen", teacher_encoder=MINILM, **sampled)


def _both_papers() -> Iterator[Recipe]:
    for dataset in ("imdb-pos", "imdb-neg"):
        yield from _make(dataset, ["soft-task", "soft-task-sana"], [1])
        yield from _make(dataset, ["bert"], [1], ROBERTA)
        yield from _make(dataset, [*_LISTED, "bigru-human"], [1], epochs=3)
        yield from _make(dataset, _DISTILLED, [1], epochs=3, teacher_encoder=ROBERTA)


def _eraser() -> Iterator[Recipe]:
    yield from _make("eraser-movies", ["random"])
    yield from _make(
        "eraser-movies",
        ["evidence-rate"],
        SEEDS,
        DISTILROBERTA,
        train_size=320,
        epochs=10,
    )
    yield from _make("eraser-movies", ["bigru"], [1], epochs=2)


def _claims() -> Iterator[Recipe]:
    """With 24 training documents, a head needs small batches and many epochs to learn at all."""
    options = {"epochs": 30, "batch_size": 4, "keep_last": True, "patience": 30}
    yield from _make(CLAIMS, ["random"], [1])
    yield from _make(CLAIMS, ["evidence-rate", "supervised"], [1], None, "frozen", **options)
