"""What is shipped beside the trained runs: explainers, FRESH, faithfulness and a hub classifier."""

from collections.abc import Mapping

from rationale.operations import applying, explaining, fresh, training
from rationale.reproduce.plan import CLAIMS, MOVIES, SEEDS
from rationale.reproduce.shipping import SAMPLES
from rationale.systems.class_matching import Matching
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Fresh, Hub
from rationale.workspace.workspace import Workspace

Methods = Mapping[str, Mapping[str, object]]  # each explainer, with its options

_ONE_PASS: Methods = {"relevance": {}, "gradient-x-input": {}}
# The BiGRU is the one model here whose 199 long reviews a CPU explains in minutes.
_ON_MOVIES: Methods = {
    **_ONE_PASS,
    "integrated-gradients": {"steps": 8},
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
    if record.seed != SEEDS[0]:
        return []
    if (record.dataset, record.variant) == (CLAIMS, "random"):
        return _on_claims(workspace, observer)
    if (record.dataset, record.variant) == (MOVIES, "bigru"):
        return _on_movies(workspace, run, observer)
    if record.dataset in SAMPLES and (record.variant, record.mode) == ("compositional", "frozen"):
        return _explained(workspace, run, SAMPLES[record.dataset], _ONE_PASS, observer)
    return []


def _made_from(workspace: Workspace, model: Run, dataset: str, variant: str) -> list[Run]:
    """Return the user's runs of this variant that explain the model."""

    def is_of_model(record: RunRecord) -> bool:
        if record.explains:
            return record.explains.run == model.id
        return record.model == model.record.spec  # a hub classifier, which needs no run

    own = (run for run in workspace.runs.of(dataset) if not run.shipped)
    return [run for run in own if run.record.variant == variant and is_of_model(run.record)]


def _explained(
    workspace: Workspace,
    run: Run,
    dataset: str,
    methods: Methods,
    observer: Observer,
    split: str | None = None,
) -> list[Run]:
    """Return each method's run on the model, making those that the workspace lacks."""
    found = []
    for name, options in methods.items():
        found += _made_from(workspace, run, dataset, name)[:1] or [
            explaining.explain(
                workspace,
                run.id,
                dataset,
                name,
                split=split,
                options=options,
                progress=observer.progress,
            )
        ]
    return found


def _on_claims(workspace: Workspace, observer: Observer) -> list[Run]:
    """Return a published model's runs: the sample is too small to learn its task from."""
    own = (run for run in workspace.runs.of(CLAIMS) if not run.shipped)
    classifiers = (run for run in own if isinstance(run.record.spec, Hub))
    made = (run for run in classifiers if run.record.encoder == _INFERENCE_MODEL)
    loaded = next(made, None) or applying.apply_classifier(
        workspace, _INFERENCE_MODEL, CLAIMS, Matching(labels=_INFERENCE_LABELS), observer.progress
    )
    return [loaded, *_explained(workspace, loaded, CLAIMS, _ONE_PASS, observer)]


def _on_movies(workspace: Workspace, run: Run, observer: Observer) -> list[Run]:
    explained = _explained(workspace, run, MOVIES, _ON_MOVIES, observer, "test")
    for each in (run, *explained):
        if workspace.runs.faithfulness(each, "test") is None:
            explaining.measure_faithfulness(workspace, each, "test", progress=observer.progress)
    if made := _made_from(workspace, run, MOVIES, Fresh.variant):
        return [*explained, made[0]]
    second = training.make_recipe(workspace, dataset=MOVIES, variant="bigru", options={"epochs": 4})
    return [*explained, fresh.train(workspace, run, second, _FRESH_SHARE, False, observer)]
