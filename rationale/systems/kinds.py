"""The registry of kinds of system. Everything else learns about a run through these functions."""

from __future__ import annotations

from dataclasses import fields, replace

from rationale.errors import RationaleError
from rationale.models.variants import VARIANTS
from rationale.systems import hub_runs, plugin_system, plugins, random_scores, trained, wording
from rationale.systems.adapting import Adapted, order_of, own_task
from rationale.systems.explainer_methods import EXPLAINERS, FULL_FRESH, Attribution, options_for
from rationale.systems.language_model import system as language_model
from rationale.systems.system import Abilities, Description, Kind, System, Use
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

_OTHER_SYSTEMS = {
    FULL_FRESH: Description(
        title="Full FRESH",
        summary="A second classifier that is trained and tested on another run's rationale alone.",
    ),
    "rtp": Description(
        title="Rationalized Transformer Predictor",
        summary="One transformer that labels a document and scores its words, from labels alone.",
    ),
}


def describe(record: RunRecord) -> Description:
    """Return the run's title, a sentence on its system, and what sets it apart."""
    return KINDS.get(record.system, _UNKNOWN).describe(record)


def describe_variant(name: str) -> Description:
    """Describe a variant, an explainer or a published system by its name alone."""
    if name in VARIANTS:
        return Description(title=VARIANTS[name].title, summary=VARIANTS[name].description)
    if name in EXPLAINERS:
        return Description(title=EXPLAINERS[name].title, summary=EXPLAINERS[name].summary)
    return _OTHER_SYSTEMS.get(name, Description(title=name, summary=""))


def abilities(workspace: Workspace, run: Run) -> Abilities:
    """Return what the run can do on this machine. This loads neither torch nor a plug-in."""
    return KINDS.get(run.record.system, _UNKNOWN).abilities(workspace, run)


def open_system(workspace: Workspace, run: Run, use: Use | None = None) -> Adapted:
    """Load the run's system at the revision that it recorded, to predict its dataset's classes."""
    system = open_as_made(workspace, run, use or Use())
    return Adapted.of(system, run.record.spacing, run.record.details)


def open_as_made(workspace: Workspace, run: Run, use: Use) -> System:
    """Load the run's system, which reads text as it is given, and predicts `own_task`."""
    if why_not := abilities(workspace, run).why_not:
        raise RationaleError(why_not)
    opener = KINDS[run.record.system].open
    assert opener is not None
    return opener(workspace, run, use)


def operations_per_word(workspace: Workspace, source: str) -> float:
    """Return the arithmetic of reading one word, for a run's model or a hub classifier."""
    if source not in workspace.runs:
        return hub_runs.operations_per_word(source)
    record = model_of(workspace, workspace.runs.open(source)).record
    return KINDS.get(record.system, _UNKNOWN).operations_per_word(record)


def model_of(workspace: Workspace, run: Run) -> Run:
    """Return the run whose decisions this one explains: an explainer's model, or else itself."""
    record = run.record
    if record.system != "explainer":
        return run
    if record.explains:
        return workspace.runs.open(record.explains.run)
    options = {name: each for name, each in record.options.items() if name == "positive"}
    return replace(
        run, record=record.model_copy(update={"system": "classifier", "options": options})
    )


def _describe_explainer(record: RunRecord) -> Description:
    named = describe_variant(record.variant)
    options = options_for(record.variant) if record.variant in EXPLAINERS else []
    model, setup = hub_runs.short_name(record), hub_runs.KIND.describe(record).setup
    if record.explains:
        model = describe_variant(record.explains.variant).title
        as_model = record.model_copy(update={"variant": record.explains.variant})
        setup = trained.describe(as_model).setup if record.encoder else "no encoder"
    details = (f"of {model}", *wording.changed(record.options, options))
    return replace(named, details=details, setup=setup)


def _explainer_abilities(workspace: Workspace, run: Run) -> Abilities:
    record = run.record
    if record.variant not in EXPLAINERS:
        return _UNKNOWN.abilities(workspace, run)
    if record.explains and record.explains.run not in workspace.runs:
        why_not = (
            f"The run {run.id} explains {record.explains.run}, which is not here. Load that run, "
            "or restore it from the trash."
        )
        return Abilities(word_scores=True, probabilities=True, why_not=why_not)
    of_model = abilities(workspace, model_of(workspace, run))
    slow = record.variant != "gradient-x-input"
    return replace(of_model, word_scores=True, counterfactuals=False, slow=slow)


def _open_explainer(workspace: Workspace, run: Run, use: Use) -> System:
    from rationale.systems.attribution import Explainer

    record, names = run.record, {each.name for each in fields(Attribution)}
    given = {name: each for name, each in record.options.items() if name in names}
    model = open_as_made(workspace, model_of(workspace, run), EXACT)
    options = Attribution.parse(record.variant, given)
    return Explainer(model, own_task(record), record.variant, options, order_of(record)[1])


def _describe_fresh(record: RunRecord) -> Description:
    options = record.options
    second = trained.describe(record.model_copy(update={"variant": options.get("classifier")}))
    shape = "one stretch of" if options.get("contiguous") else "top"
    details = (
        f"{shape} {float(options.get('share', 0)):.0%} of "
        f"{describe_variant((record.explains or record).variant).title}",
        f"read by {second.title}",
        *second.details,
    )
    return replace(describe_variant(FULL_FRESH), details=details, setup=second.setup)


def _describe_imported(record: RunRecord) -> Description:
    return Description(
        title=record.name or str(record.options.get("name", "Imported scores")),
        summary="Scores that were made elsewhere, and imported.",
        details=("imported",),
        setup="imported",
    )


def _scores_alone(workspace: Workspace, run: Run, why: str) -> Abilities:
    measured = (run.stored_metrics(split)["document_accuracy"] for split in run.record.fingerprints)
    return Abilities(
        word_scores=run.record.has_word_scores,
        probabilities=any(each is not None for each in measured),
        why_not=f"The run {run.id} {why}",
    )


def _without_model(workspace: Workspace, run: Run) -> Abilities:
    why = "holds no model, so it cannot score new text. Choose a run that was trained or loaded."
    return _scores_alone(workspace, run, why)


EXACT = Use(precision="fp32")  # one word changes a prediction by less than bf16 can tell apart
_UNKNOWN = Kind(
    describe=plugins.describe,
    abilities=lambda workspace, run: _scores_alone(
        workspace, run, "is of a system that this release does not have. Update Rationale."
    ),
)
KINDS: dict[str, Kind] = {
    "trained": trained.KIND,
    "random": random_scores.KIND,
    "classifier": hub_runs.KIND,
    "plugin": plugin_system.KIND,
    language_model.NAME: language_model.KIND,
    "explainer": Kind(
        describe=_describe_explainer, abilities=_explainer_abilities, open=_open_explainer
    ),
    "fresh": Kind(describe=_describe_fresh, abilities=_without_model),
    "imported": Kind(describe=_describe_imported, abilities=_without_model),
}
