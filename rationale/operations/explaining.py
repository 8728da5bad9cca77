"""Explain a model's predictions, and measure how faithful a run's scores are to a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import across_classes
from rationale.data.task import Probabilities
from rationale.errors import RationaleError
from rationale.evaluation import faithfulness
from rationale.models.encoders.reading import word_count
from rationale.operations import applying, storing, timing
from rationale.operations.estimate import STARTING_SECONDS
from rationale.progress import Progress, silent
from rationale.systems import hub_runs, kinds
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import EXPLAINERS, Attribution
from rationale.systems.system import EXACT
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunFaithfulness
from rationale.workspace.spec import Explained, Explainer, FromPlugin, Hub, Trained
from rationale.workspace.workspace import Workspace


def has_model(workspace: Workspace, run: Run) -> bool:
    """Return whether the run leads to a model that labels new text on this machine."""
    can = kinds.abilities(workspace, run)
    return can.classifies and not can.sends_text_to


def explainable(workspace: Workspace, run: Run) -> bool:
    """Return whether the run is itself a model that an explainer can read."""
    return has_model(workspace, run) and kinds.model_of(workspace, run) is run


def methods_for(workspace: Workspace, source: str) -> list[str]:
    """Return the methods that can explain a run, or a hub classifier, the default first."""
    is_run = source in workspace.runs
    gradients = not is_run or kinds.abilities(workspace, workspace.runs.open(source)).gradients
    return [name for name, each in EXPLAINERS.items() if gradients or not each.needs_gradients]


def default_method(workspace: Workspace, source: str, options: Mapping[str, object]) -> str:
    """Return the first possible method that takes one of the options, or else the first of all."""
    possible = methods_for(workspace, source)
    return max(possible, key=lambda name: any(each in options for each in EXPLAINERS[name].options))


def _require_model(workspace: Workspace, run: Run) -> None:
    can = kinds.abilities(workspace, run)
    if not can.classifies:
        raise RationaleError(can.why_not or f"The run {run.id} holds no model that labels text.")
    if can.sends_text_to:
        raise RationaleError(
            f"The run {run.id} would send many copies of each text to {can.sends_text_to}. "
            "Choose a model that runs on this machine."
        )


def _open_model(
    workspace: Workspace,
    source: str,
    dataset: Dataset,
    matching: Matching,
    *,
    any_order: bool = False,
) -> tuple[Adapted, Trained | FromPlugin | Hub, Explained | None]:
    """Load a run's model or a hub classifier in fp32, and return it with its spec and its run.

    `any_order` leaves its classes unmatched.
    """
    if source not in workspace.runs:
        return *hub_runs.open_new(source, dataset.about, matching, any_order=any_order), None
    given = workspace.runs.open(source)
    _require_model(workspace, given)
    if any_order:
        pairs = zip(dataset.classes, given.record.task.classes, strict=False)
        matching = replace(matching, labels=dict(pairs))
    adaptation = applying.fitted(workspace, given, dataset, matching)
    run = kinds.model_of(workspace, given)
    spec, system = run.record.spec, Adapted(kinds.open_as_made(workspace, run, EXACT), adaptation)
    assert isinstance(spec, Trained | FromPlugin | Hub)
    explained = None if isinstance(spec, Hub) else Explained(run=run.id, variant=spec.variant)
    return system, spec, explained


def check(
    workspace: Workspace, source: str, dataset: Dataset, method: str, options: Mapping[str, object]
) -> Attribution:
    """Return the method's options, and refuse before any long work what cannot be explained."""
    chosen = Attribution.parse(method, options)
    if source in workspace.runs:
        _require_model(workspace, workspace.runs.open(source))
    if method not in (possible := methods_for(workspace, source)):
        raise RationaleError(f"The run {source} has no gradients. Choose {', '.join(possible)}.")
    if chosen.towards != "predicted" and not dataset.task.has_two_classes:
        raise RationaleError(
            f"towards is for two classes, and {dataset.name} has {len(dataset.classes)}. Leave it "
            "out: the scores of every class are kept."
        )
    return chosen


def estimate_seconds(
    workspace: Workspace,
    source: str,
    dataset: Dataset,
    split: str | None,
    method: str,
    options: Mapping[str, object],
    *,
    wait: bool = True,
) -> float:
    """Return about how long `explain` takes. `wait` is `timing.timed`'s."""
    chosen, classes = Attribution.parse(method, options), len(dataset.classes)
    splits = storing.scored_splits(dataset, only=split, sample=chosen.sample_size)
    encoder = workspace.runs.open(source).record.encoder if source in workspace.runs else source
    (per_word,) = timing.timed(workspace, timing.Predicting(source, encoder), wait=wait)
    return STARTING_SECONDS + per_word * sum(
        chosen.readings(method, each, classes) * word_count(each)
        for each in chain(*splits.values())
    )


def explain(
    workspace: Workspace,
    source: str,
    dataset_name: str,
    method: str,
    *,
    split: str | None = None,
    matching: Matching | None = None,
    options: Mapping[str, object] | None = None,
    progress: Progress = silent,
) -> Run:
    """Store the method's scores on dev and test, or on the one split, as a new run."""
    access.require_writing("Explaining")
    dataset, matching = workspace.dataset(dataset_name, progress), matching or Matching()
    chosen = check(workspace, source, dataset, method, options or {})
    splits = storing.scored_splits(dataset, only=split, sample=chosen.sample_size)
    with storing.loading(workspace, progress):
        model, of_model, explained = _open_model(workspace, source, dataset, matching)
        system = model.explained(dataset.task, method, chosen)
        result = system.score_splits(splits, progress)
    spec = Explainer(
        variant=method, options=chosen.recorded(method), model=of_model, explains=explained
    )
    return storing.store(
        workspace, dataset, result, spec, storing.TOP_TENTH, adaptation=system.adaptation
    )


def measure_faithfulness(
    workspace: Workspace,
    run: Run,
    split: str,
    *,
    model: str | None = None,
    sample: int = 0,
    text_first: bool | None = None,
    progress: Progress = silent,
    notice: Callable[[str], None] = lambda message: None,
) -> RunFaithfulness:
    """Measure and store the run's faithfulness to its own model, or to the one named.

    `sample` takes only so many documents, drawn across the classes.
    """
    access.require_writing("Measuring faithfulness")
    if sample < 0:
        raise RationaleError("Give the sample as a number from 0 up.", "sample")
    dataset = workspace.dataset(run.record.dataset_id, progress)
    pairs = [
        (document, prediction)
        for document, prediction in zip(*run.aligned(dataset, split), strict=True)
        if prediction.scores is not None
    ]
    if not pairs:
        raise RationaleError(f"The run {run.id} gives no word scores to measure. Choose another.")
    can = kinds.abilities(workspace, run)
    if model is None and not can.classifies:
        raise RationaleError(
            (can.why_not if can.model else f"The run {run.id} holds no model.")
            + " To measure its scores, name the run or hub classifier that they are meant to "
            "explain.",
            "model",
        )
    ids, labels = [each.id for each, _ in pairs], [each.label for each, _ in pairs]
    taken = [pairs[position] for position in across_classes(ids, labels, sample)]
    chosen, scored = zip(*taken, strict=True)
    with storing.loading(workspace, progress):
        matching = Matching(text_first=text_first)
        judge, spec, of_run = _open_model(
            workspace, model or run.id, dataset, matching, any_order=True
        )
        name = of_run.run if of_run else str(spec.encoder)
        # Once, on whole documents: a few words that are left say nothing of their spacing.
        read = judge.changed(text_first=False).as_read(chosen)
        system = judge.changed(spacing=None, speaks_for=None)

        def probabilities(texts: Sequence[Document]) -> list[Probabilities]:
            found = [each.probabilities or () for each in system.predict(texts)]
            if not all(found):
                raise RationaleError(
                    f"{name} gives no class to {texts[0].id} or to a part of it, so the fall "
                    "in its probability is unknown. Name another model.",
                    "model",
                )
            return found

        figures = faithfulness.measure(probabilities, read, scored, run.record.rule, progress)
    found = RunFaithfulness(model=name, figures=figures)
    if not workspace.runs.keep_faithfulness(run, split, found):
        notice("The stored measurement covers more documents, so it stays.")
    return found
