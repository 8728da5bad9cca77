"""The commands that train."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Assignments, DatasetName
from rationale.cli.jobs import show_jobs
from rationale.errors import RationaleError
from rationale.jobs import requests, slurm
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Train
from rationale.models.recipe import option_groups
from rationale.models.variants import find_variant
from rationale.operations import machine, sweeps, training
from rationale.systems import plugins
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


class Place(StrEnum):
    HERE = "here"
    QUEUE = "queue"
    SLURM = "slurm"


VariantName = Annotated[str, typer.Option("--variant", help="See: rationale variants")]
EncoderName = Annotated[str | None, typer.Option("--encoder", help="A hub id or a folder.")]
ModeName = Annotated[
    str | None, typer.Option("--mode", help="frozen, or finetune (the default with a GPU).")
]
Seed = Annotated[int, typer.Option(help="Decides the head's start and the order of documents.")]
Epochs = Annotated[int | None, typer.Option(help="The most passes over the training split.")]
On = Annotated[Place, typer.Option(help="In this process, in the queue (a job a GPU) or on Slurm.")]
SlurmParameters = Annotated[
    list[str] | None,
    typer.Option("--slurm", metavar="NAME=VALUE", help="For submitit, as gpus_per_node=1."),
]


def use_plugins(
    files: Annotated[
        list[Path] | None,
        typer.Option("--plugin", help="A Python file with your own losses, heads or systems."),
    ] = None,
) -> None:
    if files:
        plugins.use([*plugins.files(), *files])
        plugins.load()


def variants(
    name: Annotated[str | None, typer.Argument(help="List this variant's options.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the variants, or the options of one with their defaults in each mode."""
    rows: list[console.Row] = [
        {"variant": each.name, "description": each.description} for each in plugins.load().values()
    ]
    if name is not None:
        frozen, finetune = (
            [
                option
                for group in option_groups(find_variant(name), mode).values()
                for option in group
            ]
            for mode in ("frozen", "finetune")
        )
        rows = [
            {"option": a.name, "frozen": a.default, "finetune": b.default, "meaning": a.help}
            for a, b in zip(frozen, finetune, strict=True)
        ]
    console.show(rows, rows, as_json)


def train(
    dataset: DatasetName,
    variant: VariantName,
    encoder: EncoderName = None,
    mode: ModeName = None,
    seed: Seed = 1,
    epochs: Epochs = None,
    assignments: Assignments = None,
    on: On = Place.HERE,
    parameters: SlurmParameters = None,
    as_json: AsJson = False,
) -> None:
    """Train a variant. After a kill or Ctrl-C, the same command goes on from the last epoch."""
    options, has_gpu = _options(assignments, epochs), _has_gpu(on, parameters)
    recipe = training.make_recipe(
        Workspace(),
        dataset=dataset,
        variant=variant,
        encoder=encoder,
        mode=mode or machine.default_mode(options.get("device"), has_gpu),
        seed=seed,
        options=options,
    )
    if on == Place.HERE:
        console.show_run(_train_here(Train(recipe)), as_json)
    else:
        dispatch([Train(recipe)], on, parameters, as_json)


def sweep(
    dataset: DatasetName,
    variant: VariantName,
    over: Annotated[
        list[str],
        typer.Option(metavar="NAME=A,B,C", help="Any option, or dataset, encoder, mode or seed."),
    ],
    encoder: EncoderName = None,
    mode: ModeName = None,
    seed: Seed = 1,
    epochs: Epochs = None,
    assignments: Assignments = None,
    on: On = Place.HERE,
    parameters: SlurmParameters = None,
    as_json: AsJson = False,
) -> None:
    """Train every combination of the given values. Results charts them."""
    options, has_gpu = _options(assignments, epochs), _has_gpu(on, parameters)
    base = {"dataset": dataset, "variant": variant, "encoder": encoder, "seed": seed, **options}
    grid = {name: sweeps.split_values(text) for name, text in console.pairs(over).items()}
    tasks = requests.sweep(Workspace(), {**base, "mode": mode}, grid, has_gpu)
    dispatch(tasks, on, parameters, as_json)


def _options(assignments: list[str] | None, epochs: int | None) -> dict[str, object]:
    return {**console.pairs(assignments), **({} if epochs is None else {"epochs": epochs})}


def _cluster(on: Place, parameters: list[str] | None) -> slurm.Cluster | None:
    if parameters and on != Place.SLURM:
        raise RationaleError("--slurm is given, but the job would run here. Add --on slurm.")
    return slurm.Cluster(console.pairs(parameters)) if on == Place.SLURM else None


def _has_gpu(on: Place, parameters: list[str] | None) -> bool | None:
    """Say whether the job will get a GPU on Slurm, or None if it runs on this machine."""
    return cluster.has_gpu if (cluster := _cluster(on, parameters)) else None


def _train_here(task: Train) -> Run:
    workspace = Workspace()
    console.say(task.title(workspace))
    console.show_licence(workspace, task.recipe.dataset)
    with console.observing() as observer:
        return task.perform(workspace, observer)


def dispatch(
    tasks: Sequence[Train], on: Place, parameters: list[str] | None, as_json: bool
) -> None:
    """Train here and print the runs, or queue the tasks and print their jobs."""
    cluster = _cluster(on, parameters)
    if on != Place.HERE:
        workspace = Workspace()
        for name in dict.fromkeys(task.recipe.dataset for task in tasks):
            console.show_licence(workspace, name)
            workspace.dataset(name)  # once, and here: a cluster's nodes may have no network
        show_jobs(Queue(workspace).submit(*tasks, cluster=cluster), as_json)
        return
    rows = []
    for task in tasks:
        try:
            rows.append(_train_here(task).record.summary())
        except RationaleError as error:
            console.say(f"Failed: {error}")
    console.show(rows, rows, as_json)
    if len(rows) < len(tasks):
        raise RationaleError(f"{len(tasks) - len(rows)} of {len(tasks)} runs failed; see above.")


def add_commands(app: typer.Typer) -> None:
    app.callback()(use_plugins)
    app.command()(variants)
    app.command()(train)
    app.command()(sweep)
