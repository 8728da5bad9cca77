"""The one step before a lecture."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rationale import access
from rationale.actions import fields
from rationale.actions.action import LongAction
from rationale.errors import RationaleError
from rationale.models.variants import DEFAULT_VARIANT
from rationale.operations.attention_targets import targeter
from rationale.operations.text_scoring import Scorer, is_quick, scorable, typed_document
from rationale.operations.training import make_recipe
from rationale.systems import kinds, trained
from rationale.training.observer import Observer
from rationale.workspace.spec import Trained
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Prepare(LongAction):
    """Fetch and encode a dataset, and fetch what its runs need, for a lecture with no network."""

    command = "prepare"

    dataset: str = fields.dataset_argument()

    def title(self, workspace: Workspace) -> str:
        return f"Prepare {workspace.about(self.dataset).title} for a lecture"

    def run(self, workspace: Workspace, observer: Observer) -> None:
        """Do what a lecture will do, as far as is possible, and then name whatever is missing."""
        from rationale.training.device import memory_explained

        access.require_writing("Preparing a dataset")
        dataset, progress = workspace.dataset(self.dataset, observer.progress), observer.progress
        text = typed_document("Ready.", "Ready." if dataset.task.has_query else None)
        runs = [run for run in workspace.runs.of(dataset.id) if scorable(workspace, run)]
        lacking: dict[str, str] = {}  # the cause, by what is missing

        @contextmanager
        def needing(name: str) -> Iterator[None]:
            try:
                yield
            except RationaleError as error:
                lacking[name] = str(error)

        for done, run in enumerate(kinds.model_of(workspace, each) for each in runs):
            progress("Fetching the runs' models", done, len(runs))
            record, model = run.record, run.record.encoder or run.id
            if model not in lacking and is_quick(workspace, run):
                with needing(model):
                    Scorer(workspace).score([run], text)
            if model not in lacking and isinstance(record.spec, Trained):
                with needing(str(record.options.get("word_list", f"the teacher of {run.id}"))):
                    if find := targeter(
                        workspace, trained.recipe_of(record), progress, cached=False
                    ):
                        find([text])
        recipe = make_recipe(workspace, dataset=dataset.id, variant=DEFAULT_VARIANT, mode="frozen")
        with needing(str(recipe.encoder)), memory_explained(), workspace.using_caches():
            splits = {name: split.documents for name, split in dataset.splits.items()}
            trained.new_runner(recipe, dataset.task, workspace.features).examples(splits, progress)
        if lacking:
            causes = "".join(f"\n{name}: {cause}" for name, cause in lacking.items())
            raise RationaleError(f"{dataset.about.title} still lacks {', '.join(lacking)}.{causes}")
