"""Check an installation, and say what to do about each finding."""

import platform
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from importlib import metadata
from typing import Literal

from packaging.requirements import Requirement

from rationale import access, atomic
from rationale.data.corpora import CORPORA
from rationale.data.corpora.fetch import local_folder
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.reading import ENCODER_TITLES, LONGFORMER_FROM
from rationale.operations import damage, disk_use, machine
from rationale.workspace.workspace import Workspace

_LITTLE_SPACE = 2 << 30


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "note", "problem"]
    subject: str
    found: str
    advice: str = ""


def examine(workspace: Workspace) -> list[Finding]:
    """Return a finding for each part of the installation. Every stored file is read."""
    faults = damage.find(workspace)
    return [
        _device(),
        *_versions(),
        _workspace(workspace),
        *(Finding("problem", each.subject, each.found, each.advice) for each in faults),
        *_stores(workspace, {each.subject for each in faults}),
        *_encoders(),
    ]


def _device() -> Finding:
    try:
        here = machine.measure()
    except RationaleError as error:
        return Finding("problem", "device", str(error))
    found = f"{here.hardware}, {here.precision}, {here.flops / 1e9:.0f} GFLOPS."
    if here.device != "cpu":
        return Finding("ok", "device", found)
    if here.advice:
        return Finding("note", "device", found, here.advice)
    return Finding("ok", "device", found, "Use frozen mode. Fine-tuning is slow without a GPU.")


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


def _workspace(workspace: Workspace) -> Finding:
    free = disk_use.free_bytes(workspace)
    found = f"{workspace.home}, with {disk_use.size(free)} free."
    if access.is_read_only():
        return Finding("note", "workspace", found, f"Read-only, since {access.READ_ONLY} is set.")
    try:
        with atomic.scratch(workspace.home) as folder:
            (folder / "trial").write_text("trial")
    except RationaleError as error:
        advice = "Or set RATIONALE_HOME to another folder."
        return Finding("problem", "workspace", str(error), advice)
    if free < _LITTLE_SPACE:
        advice = "Encoding needs more. Try: rationale disk --clear"
        return Finding("note", "workspace", found, advice)
    return Finding("ok", "workspace", found)


def _stores(workspace: Workspace, faulty: Collection[str]) -> Iterator[Finding]:
    """Count what each sound store holds."""
    if "runs" not in faulty:
        yield Finding("ok", "runs", f"{len(workspace.runs.scan().runs)} open.")
    if "notes" not in faulty:
        yield Finding("ok", "notes", f"{len(workspace.notes.all())} open.")
    for name in workspace.dataset_names():
        if (subject := damage.subject_of(name)) in faulty:
            continue
        if dataset := workspace.stored_dataset(name):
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
