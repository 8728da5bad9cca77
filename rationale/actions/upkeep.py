"""Look after the disk and the installation."""

from dataclasses import dataclass

from rationale.actions import results
from rationale.actions.action import Action
from rationale.jobs import dependents
from rationale.jobs.queue import Queue
from rationale.operations import damage, disk_use, doctor
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Disk(Action):
    """List the parts of the workspace, each with its `title`, `bytes` and `is_cache`."""

    command = "disk"

    clear: bool = option(False, "First remove the caches.")
    discard_epochs: bool = option(False, "First remove unfinished trainings' epochs.")

    def run(self, workspace: Workspace, observer: Observer) -> list[disk_use.Part]:
        needed = dependents.files_of_jobs(workspace)
        if self.clear:
            disk_use.clear_caches(workspace, needed)
        if self.discard_epochs:
            disk_use.discard_saved_epochs(workspace)
        return disk_use.disk_use(workspace, needed)

    def text(self, workspace: Workspace, result: list[disk_use.Part]) -> str:
        return results.table(
            {"part": each.title, "size": disk_use.size(each.bytes), "cache": each.is_cache}
            for each in result
        )


@dataclass(frozen=True, kw_only=True)
class Doctor(Action):
    """Check the device, versions, workspace, corpora and encoders, and say what to do.

    Each finding has a `state`, a `subject`, what was `found` and `advice`.
    """

    command = "doctor"

    repair: bool = option(False, "First move whatever is damaged out of the way.")

    def run(self, workspace: Workspace, observer: Observer) -> list[doctor.Finding]:
        for done in damage.repair(workspace) if self.repair else ():
            observer.say(done)
        findings = doctor.examine(workspace)
        for job in Queue(workspace).jobs():
            if job.status().state == "interrupted":
                found = f"{job.title} was interrupted."
                advice = f"Run: rationale jobs resume {job.id}"
                findings.append(doctor.Finding("note", "jobs", found, advice))
        if problems := [each.subject for each in findings if each.state == "problem"]:
            message = (
                f"{len(problems)} of these need mending: {', '.join(dict.fromkeys(problems))}."
            )
            raise results.IncompleteError(message, findings)
        return findings

    def text(self, workspace: Workspace, result: list[doctor.Finding]) -> str:
        return results.table(
            {"": each.state, "what": each.subject, "found": f"{each.found} {each.advice}"}
            for each in result
        )
