"""The runs that are shipped: which variants, on which datasets, with which settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from rationale.data import published
from rationale.data.corpora import CORPORA, THESIS_CORPORA
from rationale.models.encoders import reading, sources
from rationale.models.recipe import Recipe
from rationale.models.settings import MODES
from rationale.models.variants import VARIANTS
from rationale.models.variants.self_setting import AUTO, GUIDED, SURPRISE, Guided
from rationale.operations.estimate import estimate
from rationale.operations.machine import Machine
from rationale.reproduce import sana_trial
from rationale.workspace.run import Section
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

SEEDS = (1, 2, 3)
CLAIMS, MOVIES = "sample-claims", "eraser-movies"
HELD_OUT = {"toxic-spans-mixed": reading.ROBERTA, "multiged-de": reading.MULTILINGUAL}  # encoders
_HELD_OUT_SIZE = 1600
_CURVE = (5, 10, 100)  # annotations, beside the default number
# The trial of the thesis' claims, by corpus and start: about twenty minutes a run, on one core.
_TRIAL_EFFORT = {
    ("fce", "normal"): {"epochs": 3},
    ("fce", "default"): {"epochs": 2},
    ("imdb-pos", "normal"): {"epochs": 1, "train_size": 800},
    ("imdb-pos", "default"): {"epochs": 1, "train_size": 800},
}
_TRIAL = {"batch_size": 8, "learning_rate": 1e-4, "attention_dropout": False, "keep_last": True}
_ELSEWHERE = ("ranked", AUTO.name, GUIDED.name, SURPRISE.name)
_MAIN = [name for name, each in VARIANTS.items() if not each.traces and name not in _ELSEWHERE]
_FROZEN_ENCODERS = {"longformer": reading.LONGFORMER_FROM_ROBERTA}


def recipes(mode: str, datasets: Sequence[str] = (), variants: Sequence[str] = ()) -> list[Recipe]:
    """Return the plan, or a part. Any other dataset or variant gets defaults and three seeds."""
    planned = list(_thesis(mode))
    if mode == "frozen":
        planned += [*_self_setting(), *_both_papers(), *sana_trial.recipes(SEEDS), *_others()]
        planned += _trial()
    chosen = []
    for dataset in datasets or dict.fromkeys(each.dataset for each in planned):
        own = [each for each in planned if each.dataset == dataset]
        for variant in variants or dict.fromkeys(each.variant for each in own) or _MAIN:
            found = [each for each in own if each.variant == variant]
            unplanned = datasets or not any(each.variant == variant for each in planned)
            chosen += found or (_defaults(dataset, variant, mode) if unplanned else [])
    return chosen


def section(record: RunRecord) -> Section:
    """Return a shipped run's place in tables."""
    if record.options.get("annotated_size", 0) not in (0, Guided.annotated_size):
        return "curve"
    if record.variant not in published.THESIS_VARIANTS or record.mode not in MODES:
        return "further"
    return "trial" if record.encoder == reading.MINILM else "thesis"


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
        for variant in _MAIN:
            if (variant, mode) != ("bigbird", "frozen"):  # the thesis has no figures for it either
                yield from _defaults(dataset, variant, mode)


def _trial() -> Iterator[Recipe]:
    """Yield the systems of the thesis' claims, fine-tuned alike from both starts."""
    for (dataset, start), effort in _TRIAL_EFFORT.items():
        options = {**_TRIAL, **effort, "initialisation": start}
        yield from _make(dataset, published.CLAIMED, [1], reading.MINILM, "finetune", **options)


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


def _both_papers() -> Iterator[Recipe]:
    """Yield SANA's systems on the thesis' reviews, where people's evidence can judge them."""
    listed = ["bigru", "bigru-task", "bigru-task-sana", "bigru-human"]
    distilled = ["bigru-distil", "bigru-distil-sana"]
    for dataset in ("imdb-pos", "imdb-neg"):
        yield from _make(dataset, ["soft-task", "soft-task-sana"], [1])
        yield from _make(dataset, ["bert"], [1], reading.ROBERTA)
        yield from _make(dataset, listed, [1], epochs=3)
        yield from _make(dataset, distilled, [1], epochs=3, teacher_encoder=reading.ROBERTA)


def _others() -> Iterator[Recipe]:
    for dataset in THESIS_CORPORA:
        yield from _make(dataset, ["ranked"])
    # One core with bf16 trains this in an hour. Small batches give an epoch 200 steps.
    short = {"epochs": 2, "batch_size": 8, "max_minutes": 60}
    yield from _make("bea2019", ["compositional"], [1], reading.ROBERTA, "finetune", **short)
    yield from _make(MOVIES, ["random"])
    sampled = {"train_size": 320, "epochs": 10}
    yield from _make(MOVIES, ["evidence-rate"], SEEDS, reading.DISTILROBERTA, "frozen", **sampled)
    yield from _make(MOVIES, ["bigru"], [1], epochs=2)
    yield from _make(CLAIMS, ["random"], [1])
    # With 24 training documents, a head needs small batches and many epochs to learn at all.
    patient = {"epochs": 30, "batch_size": 4, "keep_last": True, "patience": 30}
    yield from _make(CLAIMS, ["evidence-rate", "supervised"], [1], None, "frozen", **patient)
