"""`rationale reproduce`: make the shipped runs again, or the thesis' whole experiment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson
from rationale.cli.explaining import OnlyEstimate, show_table
from rationale.cli.training import On, Place, SlurmParameters, dispatch
from rationale.errors import RationaleError
from rationale.jobs.requests import Train
from rationale.models.recipe import Recipe
from rationale.operations import machine
from rationale.reproduce import plan, shipping, showcase
from rationale.systems import plugins
from rationale.systems.wording import duration
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_METRICS = ("map", "token_f1", "document_f1")


def reproduce(
    mode: Annotated[str, typer.Option(help="finetune is the thesis' full experiment.")] = "frozen",
    dataset: Annotated[list[str] | None, typer.Option(help="Only these datasets.")] = None,
    variant: Annotated[list[str] | None, typer.Option(help="Only these variants.")] = None,
    encoder: Annotated[
        str | None, typer.Option(help="Read with this encoder in place of each planned one.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="Also write the finished runs here, in their small form.")
    ] = None,
    only_estimate: OnlyEstimate = False,
    on: On = Place.HERE,
    parameters: SlurmParameters = None,
    as_json: AsJson = False,
) -> None:
    """Make the shipped runs again. Finished runs are skipped, and a stopped one goes on."""
    workspace = Workspace()
    plugins.load()
    recipes = plan.recipes(mode, dataset or (), variant or ())
    recipes = plan.with_encoder(recipes, encoder) if encoder else recipes
    left = [recipe for recipe in recipes if not shipping.finished(workspace, recipe)]
    console.say(f"The plan has {len(recipes)} runs, of which {len(recipes) - len(left)} are done.")
    if only_estimate or (left and on != Place.SLURM):  # a login node says nothing of the others
        rows = _estimate(workspace, left)
        if only_estimate:
            return console.show(rows, [], as_json)
    try:
        dispatch(list(map(Train, left)), on, parameters, as_json)
    except RationaleError:
        _conclude(workspace, recipes, output, as_json)  # one failed run must not hold back the rest
        raise
    return _conclude(workspace, recipes, output, as_json)


def _estimate(workspace: Workspace, recipes: Sequence[Recipe]) -> list[console.Row]:
    """Say how long each dataset's runs will take. This fetches the datasets."""
    here, total, rows = machine.measure(), 0.0, list[console.Row]()
    for name in dict.fromkeys(recipe.dataset for recipe in recipes):
        own = [recipe for recipe in recipes if recipe.dataset == name]
        console.show_licence(workspace, name)
        try:
            seconds = plan.seconds(workspace, own, here)
        except RationaleError as error:
            console.say(f"{name} is left out of the estimate. {error}")
            continue
        variants = ", ".join(dict.fromkeys(recipe.variant for recipe in own))
        console.say(f"{name}: {len(own)} runs of {variants}; up to about {duration(seconds)}.")
        rows.append({"dataset": name, "runs": len(own), "seconds": round(seconds)})
        total += seconds
    console.say(f"In all, up to about {duration(total)} ({here.description}). {here.advice}")
    return rows


def _conclude(
    workspace: Workspace, recipes: Sequence[Recipe], output: Path | None, as_json: bool
) -> None:
    """Ship the finished runs if that was asked for, and print them beside the published values."""
    runs = [run for recipe in recipes if (run := shipping.finished(workspace, recipe))]
    if output is not None:
        with console.observing() as observer:
            for run in runs:
                further = showcase.further_runs(workspace, run, observer)
                shipping.ship(workspace, run, output)
                for each in further:
                    shipping.write_small(workspace, each, output)
    if not as_json:
        _show_results(workspace, runs)


def _show_results(workspace: Workspace, runs: Sequence[Run]) -> None:
    from rationale.reports import groups, results, tables

    for dataset in dict.fromkeys(run.record.dataset_id for run in runs):
        own = [run for run in runs if run.record.dataset_id == dataset]
        split = "test" if "test" in own[0].record.fingerprints else "dev"
        found, notes = results.rows(groups.in_workspace(workspace, own), split), results.Footnotes()
        table = tables.readable(found, results.measured(found, _METRICS), notes)
        show_table(f"{workspace.about(dataset).title}, {split} split", table, notes.lines())


def add_commands(app: typer.Typer) -> None:
    app.command()(reproduce)
