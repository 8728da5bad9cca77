"""Ask what a run would say of rewritten documents, and train it again without a phrase."""

from dataclasses import dataclass, replace
from typing import Any

from rationale.actions import fields
from rationale.actions.action import CONSENT, Action
from rationale.actions.train import Train
from rationale.errors import RationaleError
from rationale.models.settings import also_ignoring
from rationale.models.variants import RETIRED
from rationale.operations import storing
from rationale.operations.what_if import Edit, what_if, why_not
from rationale.options import option
from rationale.systems import kinds
from rationale.systems.trained import recipe_of
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.spec import Trained
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class WhatIf(Action):
    """Delete, replace or append a phrase, and count the verdicts that flip.

    For each run it gives `run`, `documents`, `changed`, `flipped`, `accuracy_before` and
    `accuracy_after`. A phrase matches whole words, in any case and spacing, also in a query.
    """

    command = "what-if"

    runs: tuple[str, ...] = option(help="The runs' ids.", metavar=fields.RUN, positional=True)
    split: str = option("dev", fields.SPLIT)
    delete: str | None = option(None, "Delete this phrase.", metavar="PHRASE")
    append: str | None = option(None, "Add this phrase at the end of the text.", metavar="PHRASE")
    replace: str | None = option(None, "Put one phrase in another's place.", metavar="OLD=NEW")
    document: str | None = option(None, "Edit only the document with this id.")
    yes: bool = option(False, fields.YES)

    @property
    def edit(self) -> Edit:
        if [self.delete, self.append, self.replace].count(None) != 2:
            raise RationaleError("Give one phrase: to delete, to append or to replace.", "delete")
        if self.replace is None:
            return Edit(self.delete or "", self.append or "")
        old, sign, new = self.replace.partition("=")
        if not (sign and old.strip()):
            raise RationaleError(f"Write {self.replace} as OLD=NEW.", "replace")
        return Edit(old, new)

    def check(self, workspace: Workspace, observer: Observer) -> None:
        runs = [workspace.runs.open(each) for each in self.runs]
        if all(reasons := [why_not(workspace, run) for run in runs]):
            raise RationaleError(" ".join(reasons) or "Give at least one run.")
        for run in runs:
            if (server := kinds.abilities(workspace, run).sends_text_to) and not self.yes:
                raise RationaleError(f"Send the documents to {server} for {run.id}?", CONSENT)

    def run(self, workspace: Workspace, observer: Observer) -> list[dict[str, Any]]:
        runs = list(dict.fromkeys(map(workspace.runs.open, self.runs)))
        effects = what_if(workspace, runs, self.split, self.edit, self.document, observer.progress)
        for each in effects:
            if each.why_not:
                observer.notice(each.why_not)
        return [
            {
                "run": each.run.id,
                "documents": each.documents,
                "changed": each.changed,
                "flipped": len(each.flips),
                "accuracy_before": each.accuracy_before,
                "accuracy_after": each.accuracy_after,
            }
            for each in effects
            if not each.why_not
        ]


def can_retrain(run: Run) -> bool:
    record = run.record
    is_own = isinstance(record.spec, Trained) and not record.trained_on
    return is_own and record.variant not in RETIRED


def retrain_ignoring(run: Run, phrase: str) -> Train:
    """Return the run's own training, in which the phrase is ignored too."""
    if not can_retrain(run):
        raise RationaleError(f"The run {run.id} cannot be trained again here. Train a variant.")
    recipe = recipe_of(run.record)
    options = recipe.options | {"ignore": also_ignoring(recipe.settings.ignore, phrase)}
    if (asked := run.record.options.get("precision")) in ("fp32", "int8"):  # every machine has them
        options["precision"] = asked
    return Train.of(replace(recipe, dataset=run.record.dataset_id, options=options, undecided=()))


def retrained(workspace: Workspace, run: Run, phrase: str) -> Run | None:
    """Return the run that `retrain_ignoring` has made, once it is there."""
    recipe = retrain_ignoring(run, phrase).settled(workspace)
    return next(iter(storing.runs_of(workspace, recipe)), None)
