"""What is shipped on ERASER Movies beside the trained runs: explainers, FRESH and faithfulness."""

from rationale.models.recipe import Recipe
from rationale.operations import explaining, fresh
from rationale.reproduce.plan import SEEDS
from rationale.systems.explainer_methods import FULL_FRESH
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_DATASET = "eraser-movies"
# The BiGRU is the one model here whose 199 long reviews a CPU explains in minutes.
_METHODS: dict[str, dict[str, object]] = {
    "integrated-gradients": {"steps": 8},
    "gradient-x-input": {},
    "occlusion": {"width": 40},
}
# Faithfulness takes eleven passes over each document.
_MEASURED_DOCUMENTS = {"bigru": 40, "evidence-rate": 6}
_FRESH_SHARE = 0.1


def explain(workspace: Workspace, run: Run, observer: Observer) -> list[Run]:
    """The further runs that go with this one. Those that the workspace holds are not made again."""
    record, progress = run.record, observer.progress
    if (record.dataset, record.seed) != (
        _DATASET,
        SEEDS[0],
    ) or record.variant not in _MEASURED_DOCUMENTS:
        return []
    made = [
        r
        for r in workspace.runs.of(_DATASET)
        if r.record.explains and r.record.explains.run == run.id
    ]
    if record.variant == "bigru":
        for method in sorted(_METHODS.keys() - {each.record.variant for each in made}):
            made.append(
                explaining.explain(
                    workspace,
                    run.id,
                    _DATASET,
                    method,
                    split="test",
                    options=_METHODS[method],
                    progress=progress,
                )
            )
        second = Recipe.make(dataset=_DATASET, variant="bigru", options={"epochs": 4})
        if all(each.record.variant != FULL_FRESH for each in made):
            made.append(fresh.train(workspace, run, second, _FRESH_SHARE, False, observer))
    for each in [run, *(each for each in made if each.record.variant in _METHODS)]:
        if workspace.runs.faithfulness(each, "test") is None:
            count = _MEASURED_DOCUMENTS[record.variant]
            explaining.measure_faithfulness(
                workspace, each, "test", documents=count, progress=progress
            )
    return made
