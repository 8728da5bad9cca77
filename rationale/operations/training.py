"""Train a recipe and store the run."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from rationale import access
from rationale.data.dataset import Dataset, Fingerprint
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.sampling import sample
from rationale.data.spacing import Spacing, respace
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.evaluation.curves import UNIT, span_of
from rationale.models.encoders.reading import NoSurpriseError
from rationale.models.presets import ERRORS, PRESETS
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.models.variants import RETIRED
from rationale.models.variants.self_setting import Auto
from rationale.operations import attention_targets, first_look, storing
from rationale.systems import plugin_system, plugins
from rationale.systems.random_scores import RandomScores
from rationale.systems.system import Splits, score_splits
from rationale.systems.trained import new_runner
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.spec import Adaptation, FromPlugin, Random, Trained
from rationale.workspace.workspace import Workspace


def make_recipe(workspace: Workspace, *, dataset: str, **choices: Any) -> Recipe:
    """Return `Recipe.make`'s recipe, with the dataset's id and preset, and plug-ins on offer."""
    plugins.load()
    entry = workspace.datasets.find(dataset)
    preset = workspace.about(dataset).preset
    return Recipe.make(dataset=entry.id if entry else dataset, preset=preset, **choices)


def train(
    workspace: Workspace, recipe: Recipe, observer: Observer, sweep: str | None = None
) -> Run:
    """Train and store a run. A recipe that was killed or cancelled goes on from its last save."""
    access.require_writing("Training")
    plugins.load()
    dataset = workspace.dataset(recipe.dataset, observer.progress)
    recipe = replace(recipe, dataset=dataset.id)
    check_trainable(dataset, recipe)
    variant = recipe.definition
    if variant.system is not None:
        return _train_plugin_system(workspace, dataset, recipe, observer, sweep)
    if variant.head is None:
        result = score_splits(RandomScores(recipe.seed), storing.scored_splits(dataset))
        spec = Random(seed=recipe.seed)
        return storing.store(workspace, dataset, result, spec, variant.rule, sweep=sweep)

    teacher = attention_targets.teacher_recipe(workspace, recipe)
    if teacher is not None and attention_targets.find_teacher(workspace, recipe) is None:
        train(workspace, teacher, Observer(progress=observer.progress))
    splits, preset = splits_of(dataset, recipe.settings), ""
    spacing, read = spaced_alike(splits, recipe.settings.ignore)
    id = storing.new_id(dataset.name, recipe.variant, recipe.seed)
    with storing.loading(workspace, observer.progress), ExitStack() as until_stored:
        if recipe.undecided:
            preset = _suggested_preset(workspace, recipe, dataset.task, read["train"], observer)
            observer.notice(f"The training labels suggest the preset {preset}. {PRESETS[preset]}")
            recipe = _with_preset(recipe, preset, dataset.task)
        targeter = attention_targets.targeter(workspace, recipe, observer.progress)
        try:
            if look := first_look.trained(recipe, dataset.task, read, workspace.features, observer):
                brief = spec_of(recipe, look, ())
                shown = first_look.shown(workspace, dataset, look, brief, variant, id, observer)
                until_stored.enter_context(shown)
            runner = new_runner(recipe, dataset.task, workspace.features)
            checkpoint = workspace.unfinished / f"{runner.identity(read)}.safetensors"
            result = runner.train(read, observer, checkpoint, targeter)
        except NoSurpriseError:
            if not variant.sets_itself:
                raise
            observer.notice(f"{recipe.encoder} gives no surprise, so the run does without it.")
            return train(workspace, _without_surprise(recipe), observer, sweep)
        notices = _shortcomings(dataset, splits["dev"], result.predictions["dev"])
        for each in notices:
            observer.notice(each)
        run = storing.store(
            workspace,
            dataset,
            result,
            spec_of(recipe, result, splits["train"], preset),
            variant.rule,
            id=id,
            adaptation=Adaptation(spacing=spacing),
            sweep=sweep,
            notices=notices,
        )
    checkpoint.unlink(missing_ok=True)
    return run


def spec_of(recipe: Recipe, result: Result, train: Sequence[Document], preset: str = "") -> Trained:
    """Return the spec of a model that was trained by the recipe on these documents."""
    return Trained(
        mode=recipe.mode,
        encoder=recipe.encoder,
        encoder_revision=result.encoder_revision,
        annotated_documents=list(result.annotated_documents),
        preset=preset,
        **_shared_fields(recipe, train),
    )


def _shared_fields(recipe: Recipe, train: Sequence[Document]) -> dict[str, Any]:
    """Return the fields that the specs of a trained variant and of a plug-in's system share."""
    bare = Fingerprint.of(map(plugin_system.without_evidence, train))
    supervised = recipe.definition.uses_word_labels
    return {
        "variant": recipe.variant,
        "seed": recipe.seed,
        "options": recipe.options,
        "plugin": plugins.behind(recipe),
        "uses_word_labels": supervised,
        "training_documents": bare.words + bare.evidence if train else None,
        "training_evidence": Fingerprint.of(train).evidence if train and supervised else None,
    }


def _shortcomings(
    dataset: Dataset, dev: Sequence[Document], predictions: Sequence[Prediction]
) -> list[str]:
    """Return a sentence if the run has not learned to tell the classes apart."""
    verdicts, labels = {each.label for each in predictions}, {each.label for each in dev} - {None}
    if len(verdicts) > 1 or len(labels) < 2:
        return []
    return [f"It calls every dev document {dataset.classes[verdicts.pop() or 0]}."]


def _suggested_preset(
    workspace: Workspace, recipe: Recipe, task: Task, train: Sequence[Document], observer: Observer
) -> str:
    """Return the preset that suits a sample of the training texts."""
    from rationale.training.self_setting import suggested_preset, surprise_sample

    # The layers of all presets are kept, so that the sample need not be encoded again.
    layers = {"layer": Auto.layer} if "layer" in recipe.undecided else {}
    reading = replace(recipe, mode="frozen", options=recipe.options | layers)
    try:
        runner = new_runner(reading, task, workspace.features)
        examples = surprise_sample(train, partial(runner.read, progress=observer.progress))
    except NoSurpriseError:
        return _suggested_preset(workspace, _without_surprise(recipe), task, train, observer)
    return suggested_preset(examples, task)


def _with_preset(recipe: Recipe, preset: str, task: Task) -> Recipe:
    values = dict(recipe.definition.presets[preset])
    if preset != ERRORS and 0 in task.evidence_classes:
        values["both_classes"] = True
    decided = {name: value for name, value in values.items() if name in recipe.undecided}
    return replace(recipe, options=recipe.options | decided, undecided=())


def _without_surprise(recipe: Recipe) -> Recipe:
    return replace(recipe, options=recipe.options | {"surprise_weight": 0.0})


def _train_plugin_system(
    workspace: Workspace, dataset: Dataset, recipe: Recipe, observer: Observer, sweep: str | None
) -> Run:
    learned: Mapping[str, Any] = {}
    weights, documents, splits = b"", [], storing.scored_splits(dataset)
    if plugin_system.learns(recipe):
        observer.progress("Training", 0, 1)
        documents = dataset.split("train").documents
        learned = plugin_system.fit(recipe, documents, dataset.task)
        weights = plugin_system.to_bytes(learned)
    system = plugin_system.start(recipe, dataset.task, learned)
    result = score_splits(system, splits, observer.progress)
    predictions = [each for split in result.predictions.values() for each in split]
    has_labels = all(each.probabilities for each in predictions)
    spec = FromPlugin(probabilities=has_labels, **_shared_fields(recipe, documents))
    rule = recipe.definition.rule if span_of(predictions) == UNIT else storing.TOP_TENTH
    return storing.store(workspace, dataset, result, spec, rule, weights=weights, sweep=sweep)


def splits_of(dataset: Dataset, settings: Settings) -> dict[str, list[Document]]:
    """Return the documents to train on, and those of dev and test to score."""
    scored = storing.scored_splits(dataset, sample=settings.sample_size)
    return {"train": sample(dataset.split("train").documents, settings.train_size), **scored}


def spaced_alike(splits: Splits, ignore: str = "") -> tuple[Spacing, dict[str, list[Document]]]:
    """Return the spacing of the training text that is read, and every split with that spacing."""
    spacing = Spacing.of(list(map(Settings(ignore=ignore).cut, splits["train"])))
    return spacing, {name: respace(each, spacing) for name, each in splits.items()}


def check_trainable(dataset: Dataset, recipe: Recipe) -> None:
    """Refuse, before any long work, a dataset that the variant cannot learn from."""
    if recipe.variant in RETIRED:
        raise RationaleError(f"{recipe.variant} is no longer trained. Choose evidence-rate-guided.")
    if recipe.definition.head is None:
        return
    settings, train = recipe.settings, dataset.split("train")
    # A whole split is read only as far as needed, since the form checks after every click.
    used: dict[str, Sequence[Document]] = {"train": train, "dev": dataset.split("dev")}
    if settings.train_size:
        used["train"] = sample(train.documents, settings.train_size)
    if settings.sample_size:
        used |= storing.scored_splits(dataset, only="dev", sample=settings.sample_size)
    for split, documents in used.items():
        if not any(map(recipe.learns_from, documents)):
            needs = "a label and evidence" if recipe.definition.needs_evidence else "a label"
            raise RationaleError(
                f"No {split} document of {dataset.name} has {needs}, which {recipe.variant} "
                "learns from. Add some, or choose another dataset."
            )
    labels = (each.label for each in used["train"] if recipe.learns_from(each))
    first = next(labels)
    if all(label == first for label in labels):
        way_out = "Raise train_size" if settings.train_size else "Add documents of another class"
        raise RationaleError(
            f"Every document of {dataset.name} that {recipe.variant} can train on is "
            f"{dataset.classes[first or 0]}, so there is nothing to tell apart. {way_out}."
        )
