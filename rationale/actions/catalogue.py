"""Every action, by its command."""

from pydantic import TypeAdapter

from rationale.actions import amend, datasets, figure, jobs, load, runs, train, trash, upkeep
from rationale.actions.action import Action
from rationale.actions.analyse import Analyse
from rationale.actions.ask import Ask
from rationale.actions.evaluate import Evaluate
from rationale.actions.explain import Explain
from rationale.actions.extract import Extract
from rationale.actions.faithfulness import MeasureFaithfulness
from rationale.actions.fresh import Fresh
from rationale.actions.import_dataset import ImportDataset
from rationale.actions.import_scores import ImportScores
from rationale.actions.prepare import Prepare
from rationale.actions.reproduce import ReproduceRuns
from rationale.actions.runtime import Runtime
from rationale.actions.table import WriteTable
from rationale.actions.tags import CountTags
from rationale.actions.thesis import JudgeClaims
from rationale.actions.variants import ListVariants
from rationale.actions.what_if import WhatIf
from rationale.errors import RationaleError
from rationale.jobs.queue import Task

_IN_ORDER: tuple[type[Action], ...] = (
    *(datasets.GetDataset, datasets.DescribeDataset, ImportDataset, datasets.ExportDataset),
    *(datasets.ChooseReference, datasets.MeasureAgreement, Prepare),
    *(ListVariants, train.Train, train.Sweep, ReproduceRuns),
    *(load.Load, load.Apply, Extract, ImportScores, Ask, Explain, Fresh),
    *(runs.ListRuns, Evaluate, Analyse, MeasureFaithfulness, WhatIf, Runtime, JudgeClaims),
    *(runs.ExportScores, runs.Pack, WriteTable, figure.WriteFigure, figure.WriteSite),
    *(jobs.ListJobs, jobs.CancelJob, jobs.ResumeJob, amend.Rename, amend.Corrections, CountTags),
    *(trash.Delete, trash.ListTrash, trash.Restore, trash.EmptyTrash, upkeep.Disk, upkeep.Doctor),
)
ACTIONS = {each.command: each for each in _IN_ORDER}


def action_of(task: Task) -> Action:
    """Return the action that a job has stored."""
    if task.kind not in ACTIONS:
        raise RationaleError(f"This release cannot do a job of the kind {task.kind}.")
    return TypeAdapter(ACTIONS[task.kind]).validate_python(task.model_dump())
