"""Look over an installation, and say what to do about each finding."""

import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from typing import Literal

from packaging.requirements import Requirement

from rationale import access, atomic
from rationale.data.corpora import CORPORA
from rationale.data.corpora.fetch import local_folder
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue
from rationale.models.encoders import sources
from rationale.models.encoders.reading import ENCODER_TITLES, LONGFORMER_FROM
from rationale.operations import disk_use, machine
from rationale.workspace.workspace import Workspace

_LITTLE_SPACE = 2 << 30


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "note", "problem"]
    subject: str
    found: str
    advice: str = ""


def examine(workspace: Workspace) -> list[Finding]:
    return [_device(), *_versions(), *_workspace(workspace), *_corpora(workspace), *_encoders()]


def _device() -> Finding:
    try:
        here = machine.measure()
    except RationaleError as error:
        return Finding("problem", "device", str(error))
    found = f"{here.hardware}, {here.precision}, {here.flops / 1e9:.0f} GFLOPS."
    if here.device != "cpu":
        return Finding("ok", "device", found)
    if machine.gpus():
        return Finding("note", "device", found, "PyTorch sees no GPU. Install its CUDA build.")
    return Finding("ok", "device", found, "Use frozen mode; fine-tuning wants a GPU.")


def _versions() -> Iterator[Finding]:
    yield Finding("ok", "version of Python", f"{platform.python_version()}.")
    try:
        requirements = [Requirement(each) for each in metadata.requires("rationale") or ()]
    except metadata.PackageNotFoundError:
        yield Finding("note", "versions", "Rationale is not installed.", "Run: pip install -e .")
        return
    for each in requirements:
        subject, advice = (
            f"version of {each.name}",
            f'Run: pip install "{each.name}{each.specifier}"',
        )
        try:
            version = metadata.version(each.name)
        except metadata.PackageNotFoundError:
            optional = each.marker is not None
            yield Finding(
                "note" if optional else "problem",
                subject,
                "Optional, and missing." if optional else "Missing.",
                advice,
            )
            continue
        fits = each.specifier.contains(version, prereleases=True)
        yield Finding("ok" if fits else "problem", subject, f"{version}.", "" if fits else advice)


def _workspace(workspace: Workspace) -> Iterator[Finding]:
    free = disk_use.free_bytes(workspace)
    found = f"{workspace.home}, with {disk_use.size(free)} free."
    try:
        access.require_writing("Writing")
        with atomic.scratch(workspace.home):
            pass
    except RationaleError as error:
        yield Finding(
            "problem", "workspace", str(error), "Or set RATIONALE_HOME to another folder."
        )
    else:
        little = free < _LITTLE_SPACE
        advice = "Encoding needs more. Try: rationale disk --clear" if little else ""
        yield Finding("note" if little else "ok", "workspace", found, advice)
    listing = workspace.runs.scan()
    yield Finding("ok", "runs", f"{len(listing.runs)} open.")
    for problem in listing.problems:
        yield Finding("problem", "runs", problem, "Or: rationale delete run ID")
    try:
        yield Finding("ok", "notes", f"{len(workspace.notes.all())} open.")
    except RationaleError as error:
        yield Finding("problem", "notes", str(error))
    for problem in workspace.trash.problems():
        yield Finding("problem", "trash", problem)
    for job in Queue(workspace).jobs():
        if job.status().state == "interrupted":
            yield Finding(
                "note",
                "jobs",
                f"{job.order.task} was interrupted.",
                f"Run: rationale jobs resume {job.id}",
            )


def _corpora(workspace: Workspace) -> Iterator[Finding]:
    for name in workspace.dataset_names():
        subject = f"{'corpus' if name in CORPORA else 'dataset'} {name}"
        try:
            dataset = workspace.stored_dataset(name)
        except RationaleError as error:
            yield Finding("problem", subject, str(error), f"Or: rationale delete dataset {name}")
            continue
        if dataset is not None:
            yield Finding("ok", subject, f"{sum(map(len, dataset.splits.values())):,} documents.")
        else:
            at_hand = local_folder(CORPORA[name].files) is not None
            found = "Its files are in RATIONALE_CORPORA." if at_hand else "Not downloaded."
            yield Finding("note", subject, found, f"Run: rationale data get {name}")


def _encoders() -> Iterator[Finding]:
    for name in ENCODER_TITLES:
        if name.startswith(LONGFORMER_FROM):
            continue
        if sources.has_weights(name):
            yield Finding("ok", f"encoder {name}", "On this machine.")
        else:
            advice = f"Its first use does that. For use offline, run: hf download {name}"
            yield Finding("note", f"encoder {name}", "Not downloaded.", advice)
