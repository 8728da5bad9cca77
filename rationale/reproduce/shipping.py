"""Make finished runs small enough to ship."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from rationale import atomic
from rationale.data.dataset import Dataset
from rationale.data.prediction import SPANS, Prediction, Scores
from rationale.models.recipe import Recipe
from rationale.models.variants import VARIANTS
from rationale.models.variants.self_setting import GUIDED, SURPRISE, Guided
from rationale.operations import applying, storing
from rationale.reproduce import sana_trial
from rationale.reproduce.plan import HELD_OUT, SEEDS
from rationale.sana import targets
from rationale.systems.explainer_methods import EXPLAINERS
from rationale.systems.hub_runs import PRETRAINED, short_name
from rationale.workspace.run import FAITHFULNESS, SCORES, WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

OUR_METHOD = "evidence-rate"
SAMPLES = {"imdb-pos": "sample-reviews", "fce": "sample-essays"}  # whose heads score which
# Users' runs point at the weights of the imitating runs, which were shipped under the long name.
_SHORT_NAMES = {GUIDED.name: "guided"}
_SCORE_BITS, _TRACED_BITS = 11, 8  # a traced run has several values a word
_EXACT = (targets.DECAYS, targets.TARGET, SPANS)


def finished(workspace: Workspace, recipe: Recipe) -> Run | None:
    """Return the user's newest run of exactly this recipe."""
    own = (run for run in storing.runs_of(workspace, recipe) if not run.shipped)
    return next((run for run in own if run.record.sweep is None), None)


def ship(workspace: Workspace, run: Run, output: Path) -> None:
    """Write a run's small form into `output`, and its scores on the sample or the edited pairs."""
    write_small(workspace, run, output)
    ship_applied(workspace, run, output)


def ship_applied(workspace: Workspace, run: Run, output: Path) -> None:
    """Write the run's scores on the sample or on the edited pairs, if it is to score either."""
    record = run.record
    other = SAMPLES.get(record.dataset) if _keeps_head(record) else None
    on_imdb = record.dataset in ("imdb", "imdb-short")
    if on_imdb and record.seed == SEEDS[0] and record.variant.startswith("bigru"):
        other = "imdb-edited"
    if other:
        applied = applying.apply(workspace, run, other)
        write_small(workspace, applied, output, shipped_id(record) if _keeps_head(record) else None)
        shutil.rmtree(applied.folder)


def shipped_id(record: RunRecord) -> str:
    """Return an id that says what the run is, and is the same each time that it is made."""
    if record.mode == PRETRAINED:
        method = [record.variant] if record.variant in EXPLAINERS else []
        return "-".join([record.dataset, short_name(record), *method])
    if model := record.options.get("model"):  # a language model that was asked
        return f"{record.dataset}-{Path(str(model)).name.lower()}"
    parts = [record.dataset, _SHORT_NAMES.get(record.variant, record.variant)]
    parts += [record.explains.variant] if record.explains else []
    parts += ["contiguous"] if record.options.get("contiguous") else []
    parts += [f"a{count}"] if (count := _other_annotations(record)) else []
    parts += [record.mode] if record.mode != "frozen" else []
    parts += [f"n{size}"] if (size := record.options.get("train_size")) else []
    return "-".join([*parts, f"s{record.seed}"])


def _is_point_of_a_curve(record: RunRecord) -> bool:
    """Return whether only its accuracy is wanted, for the chart against training-set size."""
    return _traces(record) and record.varies_only_size and not record.trained_on


def _traces(record: RunRecord) -> bool:
    return record.variant in VARIANTS and VARIANTS[record.variant].traces


def _other_annotations(record: RunRecord) -> int:
    """Return how many annotations guided the run, if that is not the default number."""
    count = int(record.options.get("annotated_size", 0))
    return 0 if count == Guided.annotated_size else count


def _ships_metrics_only(record: RunRecord) -> bool:
    """Return whether even its first seed goes without scores, to keep the repository small."""
    is_side_experiment = record.dataset in HELD_OUT or record.variant in (SURPRISE.name, "ranked")
    is_of_a_curve = bool(_other_annotations(record)) or _is_point_of_a_curve(record)
    return is_side_experiment or is_of_a_curve or sana_trial.includes(record)


def _keeps_head(record: RunRecord) -> bool:
    left_out = record.options.get("sample_size") or _ships_metrics_only(record)
    return record.seed == SEEDS[0] and record.mode == "frozen" and not left_out


def write_small(
    workspace: Workspace, run: Run, output: Path, weights_from: str | None = None
) -> None:
    """Write the run with rounded scores, and with its head only if it is the first seed."""
    changes: dict[str, object] = {
        "id": shipped_id(run.record),
        "weights_from": run.record.weights_from and weights_from,
    }
    if _is_point_of_a_curve(run.record):
        changes["sweep"] = "train_size"
    if explains := run.record.explains:
        changes["explains"] = explains.model_copy(
            update={"run": _id_when_shipped(workspace, explains.run)}
        )
    record = run.record.model_copy(update=changes)
    dataset = workspace.dataset(record.dataset)
    predictions = {split: _thinned(run, dataset, split) for split in record.fingerprints}
    keeps_scores = record.seed <= SEEDS[0] and not _ships_metrics_only(record)
    with atomic.writing(output / record.id) as folder:
        write_run(folder, record, dataset, predictions, tight=True)
        for split in predictions:
            if not keeps_scores and record.variant != OUR_METHOD:
                (folder / SCORES.format(split)).unlink()
            if found := workspace.runs.faithfulness(run, split):
                found = found.model_copy(update={"model": _id_when_shipped(workspace, found.model)})
                found.write(folder / FAITHFULNESS.format(split))
        if _keeps_head(record) and (run.folder / WEIGHTS).exists():
            from rationale.training.weights import read_weights, write_weights

            weights = read_weights(run.folder / WEIGHTS)
            halved = {k: v.half() if v.ndim > 1 else v for k, v in weights.items()}
            write_weights(folder / WEIGHTS, halved)
        shutil.rmtree(output / record.id, ignore_errors=True)


def _id_when_shipped(workspace: Workspace, id: str) -> str:
    return shipped_id(workspace.runs.open(id).record) if id in workspace.runs else id


def _thinned(run: Run, dataset: Dataset, split: str) -> list[Prediction]:
    """Return rounded predictions. With no evidence, only traced documents keep word scores."""
    predictions = list(run.predictions(split).values())
    sampled = not dataset.annotators and any(each.arrays for each in predictions)
    bits = _TRACED_BITS if _traces(run.record) else _SCORE_BITS
    return [
        replace(each, scores=None, unread=None)
        if sampled and not each.arrays
        else _rounded(each, bits)
        for each in predictions
    ]


def _rounded(prediction: Prediction, bits: int) -> Prediction:
    """Keep some bits of the distance to 0 or 1, so that saturated scores keep their order."""
    if prediction.scores is None:
        return prediction

    def rounded(scores: Scores | None) -> Scores | None:
        if scores is None:
            return None
        high = scores > 1 - scores
        distance = _short(np.where(high, 1 - scores, scores), bits)
        return np.where(high, 1 - distance, distance).astype(np.float32)

    return replace(
        prediction,
        scores=rounded(prediction.scores),
        class_scores=rounded(prediction.class_scores),
        query_scores=rounded(prediction.query_scores),
        query_class_scores=rounded(prediction.query_class_scores),
        arrays={k: v if k in _EXACT else _short(v, bits) for k, v in prediction.arrays.items()},
    )


def _short(values: Scores, bits: int) -> Scores:
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(mantissa * 2**bits), exponent - bits), np.float32)
