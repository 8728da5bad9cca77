"""The experiment behind the shipped runs, and how they are made small enough to ship."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from rationale import atomic
from rationale.data.corpora import THESIS_CORPORA
from rationale.data.prediction import Prediction
from rationale.jobs import applying, storing
from rationale.models.reading import LONGFORMER_FROM_ROBERTA
from rationale.models.recipe import Recipe
from rationale.models.variants import VARIANTS
from rationale.workspace.run import SCORES, WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

SEEDS = (1, 2, 3)
OUR_METHOD = "evidence-rate"
SAMPLES = {"imdb-pos": "sample-reviews", "fce": "sample-essays"}  # whose heads score which
_FROZEN_ENCODERS = {"longformer": LONGFORMER_FROM_ROBERTA}
_SCORE_BITS = 11


def recipes(mode: str, datasets: Sequence[str] = (), variants: Sequence[str] = ()) -> list[Recipe]:
    """Every variant on the thesis' four corpora, with three seeds."""
    return [
        Recipe.make(
            dataset=dataset,
            variant=variant,
            encoder=_FROZEN_ENCODERS.get(variant) if mode == "frozen" else None,
            mode=mode,
            seed=seed,
        )
        for dataset in datasets or THESIS_CORPORA
        for variant in variants or VARIANTS
        for seed in SEEDS
    ]


def finished(workspace: Workspace, recipe: Recipe) -> Run | None:
    """The user's newest run of exactly this recipe."""
    wanted = storing.recipe_fields(recipe) | {"trained_on": None, "sweep": None}
    runs = [
        run
        for run in workspace.runs.of(recipe.dataset)
        if not run.shipped and all(getattr(run.record, k) == v for k, v in wanted.items())
    ]
    return max(runs, key=lambda run: run.record.created, default=None)


def ship(workspace: Workspace, run: Run, output: Path) -> None:
    """Write a run's small form into `output`, and its scores for the sample if it has one."""
    _write_small(workspace, run, output, None)
    sample = SAMPLES.get(run.record.dataset)
    if sample and run.record.seed == SEEDS[0] and run.record.mode == "frozen":
        applied = applying.apply(workspace, run, sample)
        _write_small(workspace, applied, output, _shipped_id(run.record))
        shutil.rmtree(applied.folder)


def _shipped_id(record: RunRecord) -> str:
    mode = "" if record.mode == "frozen" else f"-{record.mode}"
    return f"{record.dataset}-{record.variant}{mode}-s{record.seed}"


def _write_small(workspace: Workspace, run: Run, output: Path, weights_from: str | None) -> None:
    record = run.record.model_copy(
        update={
            "id": _shipped_id(run.record),
            "weights_from": run.record.weights_from and weights_from,
        }
    )
    dataset, first = workspace.dataset(record.dataset), record.seed == SEEDS[0]
    predictions = {
        split: [_rounded(each) for each in run.predictions(split).values()]
        for split in record.fingerprints
    }
    with atomic.writing(output / record.id) as folder:
        write_run(folder, record, dataset, predictions)
        if not first and record.variant != OUR_METHOD:
            for split in predictions:
                (folder / SCORES.format(split)).unlink()
        if first and record.mode == "frozen" and (run.folder / WEIGHTS).exists():
            weights = load_file(run.folder / WEIGHTS)
            halved = {k: v.astype(np.float16) if v.ndim > 1 else v for k, v in weights.items()}
            save_file(halved, folder / WEIGHTS, {"format": "1"})
        shutil.rmtree(output / record.id, ignore_errors=True)


def _rounded(prediction: Prediction) -> Prediction:
    """Keep 11 bits of the distance to 0 or 1: half the size, and saturated scores keep order."""
    if prediction.scores is None:
        return prediction
    high = prediction.scores > 0.5
    mantissa, exponent = np.frexp(np.where(high, 1 - prediction.scores, prediction.scores))
    distance = np.ldexp(np.round(mantissa * 2**_SCORE_BITS), exponent - _SCORE_BITS)
    return replace(prediction, scores=np.where(high, 1 - distance, distance).astype(np.float32))
