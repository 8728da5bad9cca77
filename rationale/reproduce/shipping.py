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
from rationale.models.variants.self_setting import GUIDED, SURPRISE
from rationale.operations import applying, storing
from rationale.reproduce import plan, sana_trial
from rationale.sana import targets
from rationale.workspace import shipped
from rationale.workspace.run import FAITHFULNESS, SCORES, WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Explainer, Hub, Prompted
from rationale.workspace.workspace import Workspace

_TUNED_ON_DEV = "evidence-rate"
SAMPLES = {"imdb-pos": "sample-reviews", "fce": "sample-essays"}  # whose heads score which
# Users' runs point at the weights of the imitating runs, which were shipped under the long name.
_SHORT_NAMES = {GUIDED.name: "guided"}
_SCORE_BITS, _FEWER_BITS = 11, 8  # fewer for traces, with several values a word, and the trial
_EXACT = (targets.DECAYS, targets.TARGET, SPANS)


def finished(workspace: Workspace, recipe: Recipe) -> Run | None:
    """Return the user's newest run of exactly this recipe."""
    own = (run for run in storing.runs_of(workspace, recipe) if not run.shipped)
    return next((run for run in own if run.record.sweep is None), None)


def ship(workspace: Workspace, run: Run, output: Path) -> None:
    """Write a run's small form into `output`, and its scores on the sample or the edited pairs."""
    write_small(workspace, run, output)
    record = run.record
    other = SAMPLES.get(record.dataset) if _keeps_head(record) or _is_shown_trial(record) else None
    if record.dataset == "imdb-short" and record.variant != sana_trial.TEACHER:
        other = "imdb-edited"
    if other:
        applied = applying.apply(workspace, run, other)
        write_small(workspace, applied, output, shipped_id(record) if _keeps_head(record) else None)
        shutil.rmtree(applied.folder)


def shipped_id(record: RunRecord) -> str:
    """Return an id that says what the run is, and is the same each time that it is made."""
    if isinstance(record.model, Hub):
        method = [record.variant] if isinstance(record.spec, Explainer) else []
        return "-".join([record.dataset, record.model.short_name, *method])
    if isinstance(record.spec, Prompted):
        return f"{record.dataset}-{Path(record.spec.model_name).name.lower()}"
    parts = [record.dataset, _SHORT_NAMES.get(record.variant, record.variant)]
    parts += [record.explains.variant] if record.explains else []
    parts += [f"a{record.options['annotated_size']}"] if plan.section(record) == "curve" else []
    parts += [record.mode] if record.mode != "frozen" else []
    parts += ["normal"] if _is_shown_trial(record) else []
    parts += [f"n{size}"] if (size := record.options.get("train_size")) else []
    return "-".join([*parts, f"s{record.seed}"])


def _traces(record: RunRecord) -> bool:
    return record.variant in VARIANTS and VARIANTS[record.variant].traces


def _is_shown_trial(record: RunRecord) -> bool:
    """Return whether it is a run of the trial from the author's start, which a class opens."""
    return plan.section(record) == "trial" and record.options["initialisation"] == "normal"


def _is_side_experiment(record: RunRecord) -> bool:
    """Return whether even its first seed ships only metrics, to keep the repository small."""
    is_aside = record.dataset in plan.HELD_OUT or record.variant in (SURPRISE.name, "ranked")
    return is_aside or plan.section(record) == "curve" or sana_trial.is_untraced(record)


def _keeps_head(record: RunRecord) -> bool:
    is_first = record.seed == plan.SEEDS[0]
    return is_first and record.mode == "frozen" and not _is_side_experiment(record)


def keeps_scores(record: RunRecord, split: str) -> bool:
    """Return whether the run ships its word scores on this split."""
    if record.variant == _TUNED_ON_DEV and split == "dev":  # to hold documents out
        return True
    if plan.section(record) == "trial" and record.dataset not in SAMPLES.values():
        return split == "test" and (_is_shown_trial(record) or record.dataset == "fce")
    if _traces(record) and split != "test" and record.dataset not in SAMPLES.values():
        return False  # traces are large
    return record.seed <= plan.SEEDS[0] and not _is_side_experiment(record)


def write_small(
    workspace: Workspace, run: Run, output: Path, weights_from: str | None = None
) -> None:
    """Write the run with rounded scores, and with its head only if it is the first seed."""
    changes: dict[str, object] = {
        "id": shipped_id(run.record),
        "weights_from": run.record.weights_from and weights_from,
    }
    if _traces(run.record) and run.record.varies_only_size and not run.record.trained_on:
        changes["sweep"] = "train_size"
    if explains := run.record.explains:
        explains = explains.model_copy(update={"run": _id_when_shipped(workspace, explains.run)})
        changes["spec"] = run.record.spec.model_copy(update={"explains": explains})
    record = run.record.model_copy(update=changes)
    dataset = workspace.dataset(record.dataset)
    predictions = {split: _thinned(run, dataset, split) for split in record.fingerprints}
    with atomic.scratch(output) as scratch:
        folder = scratch / record.id
        write_run(folder, record, dataset, predictions, tight=True)
        for split in predictions:
            if not keeps_scores(record, split):
                (folder / SCORES.format(split)).unlink()
            if found := workspace.runs.faithfulness(run, split):
                found = found.model_copy(update={"model": _id_when_shipped(workspace, found.model)})
                found.write(folder / FAITHFULNESS.format(split))
        if _keeps_head(record) and (run.folder / WEIGHTS).exists():
            from rationale.training.weights import read_weights, write_weights

            weights = read_weights(run.folder / WEIGHTS)
            halved = {k: v.half() if v.ndim > 1 else v for k, v in weights.items()}
            write_weights(folder / WEIGHTS, halved)
        shipped.add(output, folder, plan.section(record))


def _id_when_shipped(workspace: Workspace, id: str) -> str:
    return shipped_id(workspace.runs.open(id).record) if id in workspace.runs else id


def _thinned(run: Run, dataset: Dataset, split: str) -> list[Prediction]:
    """Return rounded predictions. With no evidence, only traced documents keep word scores."""
    predictions = list(run.predictions(split).values())
    sampled = not dataset.annotators and any(each.arrays for each in predictions)
    is_large = _traces(run.record) or plan.section(run.record) == "trial"
    bits = _FEWER_BITS if is_large else _SCORE_BITS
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

    segments = (
        replace(each, scores=rounded(each.scores), class_scores=rounded(each.class_scores))
        for each in prediction.segments
    )
    arrays = {k: v if k in _EXACT else _short(v, bits) for k, v in prediction.arrays.items()}
    return replace(prediction.with_segments(segments), arrays=arrays)


def _short(values: Scores, bits: int) -> Scores:
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(mantissa * 2**bits), exponent - bits), np.float32)
