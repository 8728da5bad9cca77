"""Describe a run's system, say what it can do, and open it, whatever its kind.

Only opening may import torch or a plug-in.
"""

from collections.abc import Collection
from dataclasses import replace

from rationale.errors import RationaleError
from rationale.systems import descriptions, hub_runs, plugin_system, plugins, trained
from rationale.systems.adapting import Adapted
from rationale.systems.descriptions import Description
from rationale.systems.explainer_methods import EXPLAINERS, Attribution
from rationale.systems.language_model import system as language_model
from rationale.systems.random_scores import RandomScores
from rationale.systems.system import EXACT, Abilities, System, Use
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import (
    Explainer,
    Fresh,
    FromPlugin,
    Hub,
    Imported,
    Prompted,
    Random,
    Trained,
)
from rationale.workspace.workspace import Workspace


def describe(record: RunRecord, without: Collection[str] = ()) -> Description:
    """Return the system's title, a sentence on it, and what sets it apart but for these options."""
    options = {name: value for name, value in record.options.items() if name not in without}
    match spec := record.spec:
        case Trained():
            return descriptions.of_trained(spec, record, options)
        case Random():
            return replace(describe_variant(spec.variant), trivial=True)
        case FromPlugin():
            return descriptions.of_plugin(spec.plugin)
        case Hub():
            return descriptions.of_hub(spec, record)
        case Prompted():
            return descriptions.of_prompted(spec)
        case Explainer():
            return descriptions.of_explainer(spec, record, options)
        case Fresh():
            return descriptions.of_fresh(spec, record, options)
        case Imported():
            summary = "Scores that were made elsewhere, and imported."
            return Description(record.name or spec.name, summary, ("imported",), setup="imported")


def describe_variant(name: str) -> Description:
    """Describe a variant, an explainer or a published system by its name alone."""
    return descriptions.by_name(name)


def abilities(workspace: Workspace, run: Run) -> Abilities:
    """Return what the run can do on this machine."""
    record = run.record
    can = Abilities(word_scores=record.has_word_scores, task=record.own_task, model=run.id)
    match spec := record.spec:
        case Trained():
            return trained.abilities(workspace, run, spec)
        case Random():
            return Abilities(probabilities=False)
        case FromPlugin():
            can = replace(can, why_not=plugins.why_absent(run.id, spec.plugin))
            return can if spec.probabilities else replace(can, probabilities=False, task=None)
        case Hub():
            return replace(can, gradients=True, model=spec.encoder)
        case Prompted():
            why_not = language_model.why_not(workspace, run.id, spec)
            can = Abilities(why_not=why_not, task=record.task, slow=True, sends_text_to=spec.url)
            return replace(can, probabilities=_has_labels(run))
        case Explainer() if spec.variant not in EXPLAINERS:
            why = "is of a system that this release does not have. Update Rationale."
        case Explainer() if spec.explains and spec.explains.run not in workspace.runs:
            why = (
                f"explains {spec.explains.run}, which is not here. Load that run, or restore it "
                "from the trash."
            )
        case Explainer():
            can = abilities(workspace, model_of(workspace, run))
            slow = not EXPLAINERS[spec.variant].one_pass
            return replace(can, word_scores=True, counterfactuals=False, slow=slow)
        case Fresh() | Imported():
            why = (
                "holds no model, so it cannot score new text. Choose a run that was trained or "
                "loaded."
            )
    why_not = f"The run {run.id} {why}"
    return Abilities(word_scores=can.word_scores, probabilities=_has_labels(run), why_not=why_not)


def _has_labels(run: Run) -> bool:
    accuracies = (run.stored_metrics(each)["document_accuracy"] for each in run.record.fingerprints)
    return any(each is not None for each in accuracies)


def open_system(workspace: Workspace, run: Run, use: Use | None = None) -> Adapted:
    """Load the run's system at the revision that it recorded, to predict its dataset's classes."""
    return Adapted(open_as_made(workspace, run, use or Use()), run.record.adaptation)


def open_as_made(workspace: Workspace, run: Run, use: Use) -> System:
    """Load the run's system, which reads text as it is given, and predicts its own task."""
    record, why_not = run.record, abilities(workspace, run).why_not
    match spec := None if why_not else record.spec:
        case Trained():
            return trained.TrainedSystem(trained.kept_runner(workspace, run, use.precision), use)
        case Random():
            return RandomScores(spec.seed)
        case FromPlugin():
            return plugin_system.reopen(workspace, run)
        case Hub():
            return hub_runs.reopen(spec)
        case Prompted():
            return language_model.reopen(workspace, record, spec)
        case Explainer():
            model = Adapted(
                open_as_made(workspace, model_of(workspace, run), EXACT), record.adaptation
            )
            options = Attribution.parse(spec.variant, spec.options)
            return model.explained(record.task, spec.variant, options).system
    raise RationaleError(why_not)


def model_of(workspace: Workspace, run: Run) -> Run:
    """Return the run whose decisions this one explains: an explainer's model, or else itself."""
    spec = run.record.spec
    if not isinstance(spec, Explainer):
        return run
    if spec.explains:
        return workspace.runs.open(spec.explains.run)
    return replace(run, record=run.record.model_copy(update={"spec": spec.model}))
