"""The commands that measure runs."""

from pathlib import Path
from typing import Annotated

import typer

from rationale import atomic
from rationale.cli import console
from rationale.cli.console import AsJson, RunId, SplitName
from rationale.errors import RationaleError
from rationale.evaluation.glossary import ERASER_METRICS, METRICS, THESIS_METRICS
from rationale.evaluation.metrics import metrics_by_class
from rationale.evaluation.rules import Rule
from rationale.workspace import current_metrics
from rationale.workspace.workspace import Workspace

Threshold = Annotated[float | None, typer.Option(help="Mark the words that score at least this.")]
TopK = Annotated[float | None, typer.Option(help="Mark this share of each document, as 0.1.")]


def chosen_rule(threshold: float | None, top_k: float | None) -> Rule | None:
    if threshold is not None and top_k is not None:
        raise RationaleError("Give either --threshold or --top-k, not both.")
    if top_k is not None:
        return Rule("top-k", top_k)
    return None if threshold is None else Rule("threshold", threshold)


def evaluate(
    id: RunId,
    split: SplitName = "dev",
    threshold: Threshold = None,
    top_k: TopK = None,
    by_class: Annotated[bool, typer.Option("--by-class", help="Measure each class apart.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a run's metrics, as fractions. Without a rule, the run's own is used."""
    workspace, rule = Workspace(), chosen_rule(threshold, top_k)
    run = workspace.runs.open(id)
    dataset = workspace.stored_dataset(run.record.dataset_id)
    found = current_metrics.measure(run, dataset, split, rule)
    console.say(f"{run.id}, {split} split, {rule or run.record.rule}")
    for notice in found.notices:
        console.say(notice)
    if by_class:
        outcomes, classes = (
            current_metrics.outcomes(run, dataset, split, rule),
            run.record.task.classes,
        )
        if not outcomes:
            raise RationaleError(f"The run {run.id} keeps only its totals. Choose its first seed.")
        named = dict(zip(classes, metrics_by_class(outcomes, len(classes)), strict=True))
        rows = [{"metric": m} | {c: named[c][m] for c in classes} for m in named[classes[0]]]
        console.show(named, rows, as_json)
    else:
        metrics = dict.fromkeys(THESIS_METRICS | ERASER_METRICS) | found
        console.show(metrics, [{"metric": k, "value": v} for k, v in metrics.items()], as_json)


def table(
    ids: Annotated[list[str], typer.Argument(metavar="RUN...", help="Each stands for its seeds.")],
    output: Annotated[Path, typer.Option(help="A .tex, .md or .csv file.", dir_okay=False)],
    split: SplitName = "test",
    metric: Annotated[
        list[str] | None,
        typer.Option(
            help="A metric's name, as in evaluate. Repeat it, or use commas, for several."
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            help="The run that the others are tested against, or none. By default the first."
        ),
    ] = None,
    trivial: Annotated[bool, typer.Option("--trivial", help="Add the trivial baselines.")] = False,
    published: Annotated[bool, typer.Option("--published", help="Add published values.")] = False,
    bibtex: Annotated[
        Path | None, typer.Option(help="Also write the references to this file.", dir_okay=False)
    ] = None,
) -> None:
    """Write the table that a paper prints: mean ± deviation, the best in bold, and tests."""
    from rationale.reports import citations, comparison, paper

    if (suffix := output.suffix.lower()) not in paper.FORMATS:
        raise RationaleError(f"{output.name} must end in one of {', '.join(paper.FORMATS)}.")
    names = list(dict.fromkeys(name.strip() for each in metric or () for name in each.split(",")))
    if unknown := [name for name in names if name not in METRICS]:
        raise RationaleError(f"There is no metric {unknown[0]}. Choose from {', '.join(METRICS)}.")
    workspace, against = Workspace(), None if baseline == "none" else baseline or ids[0]
    runs = [workspace.runs.open(id) for id in [*ids, *filter(None, [against])]]
    systems = comparison.of_runs(workspace, runs, split)
    found = comparison.Comparison.of(workspace, systems, split, names or paper.DEFAULT_METRICS)
    if not found.metrics:
        raise RationaleError(f"None of these runs has any of these metrics on {split}.")
    if lacking := [name for name in names if name not in found.metrics]:
        console.say(f"None of these runs has {', '.join(lacking)}, so the table leaves it out.")
    homes = (each for each in systems if against in each.run_ids and len(systems) > 1)
    made = paper.Paper.of(found.keeping(trivial=trivial, published=published), next(homes, None))
    with atomic.writing(output) as draft:
        draft.write_bytes(made.file(suffix))
    if bibtex:
        atomic.write_text(
            bibtex, citations.bibtex(made.comparison, corrected_by_holm=bool(made.tests))
        )
    for note in made.table().notes:
        console.say(note)
    console.say(f"Wrote {output}.")


def add_commands(app: typer.Typer) -> None:
    app.command()(evaluate)
    app.command()(table)
