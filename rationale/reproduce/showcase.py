"""What is shipped beside the trained runs: explainers, FRESH, faithfulness and a hub classifier."""

from rationale.operations import applying, explaining, fresh, training
from rationale.reproduce.plan import CLAIMS, MOVIES, SEEDS
from rationale.systems.class_matching import Matching
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.spec import Fresh
from rationale.workspace.workspace import Workspace

# The BiGRU is the one model here whose 199 long reviews a CPU explains in minutes.
_METHODS: dict[str, dict[str, object]] = {
    "integrated-gradients": {"steps": 8},
    "gradient-x-input": {},
    "occlusion": {"width": 40},
}
_FRESH_SHARE = 0.1
_INFERENCE_MODEL = "facebook/bart-large-mnli"
_INFERENCE_LABELS = {
    "supported": "entailment",
    "refuted": "contradiction",
    "not enough information": "neutral",
}


def further_runs(workspace: Workspace, run: Run, observer: Observer) -> list[Run]:
    """Return the runs that are shipped with this one, making those that the workspace lacks."""
    record = run.record
    if (record.dataset, record.variant) == (CLAIMS, "random"):
        return _on_claims(workspace, observer)
    measured = record.dataset == MOVIES and record.variant == "bigru"
    return _on_movies(workspace, run, observer) if measured and record.seed == SEEDS[0] else []


def _on_claims(workspace: Workspace, observer: Observer) -> list[Run]:
    """Return a published model's runs: the sample is too small to learn its task from."""
    runs = (run for run in workspace.runs.of(CLAIMS) if not run.shipped)
    if len(made := [run for run in runs if run.record.encoder == _INFERENCE_MODEL]) > 1:
        return made
    matching, progress = Matching(labels=_INFERENCE_LABELS), observer.progress
    loaded = applying.apply_classifier(workspace, _INFERENCE_MODEL, CLAIMS, matching, progress)
    method = "gradient-x-input"
    return [loaded, explaining.explain(workspace, loaded.id, CLAIMS, method, progress=progress)]


def _on_movies(workspace: Workspace, run: Run, observer: Observer) -> list[Run]:
    runs, progress = workspace.runs.of(MOVIES), observer.progress
    made = [each for each in runs if each.record.explains and each.record.explains.run == run.id]
    present = {each.record.variant for each in made}
    made += [
        explaining.explain(
            workspace, run.id, MOVIES, name, split="test", options=options, progress=progress
        )
        for name, options in _METHODS.items()
        if name not in present
    ]
    if Fresh.variant not in present:
        second = training.make_recipe(
            workspace, dataset=MOVIES, variant="bigru", options={"epochs": 4}
        )
        made.append(fresh.train(workspace, run, second, _FRESH_SHARE, False, observer))
    for each in [run, *(each for each in made if each.record.variant in _METHODS)]:
        if workspace.runs.faithfulness(each, "test") is None:
            explaining.measure_faithfulness(workspace, each, "test", progress=progress)
    return made
