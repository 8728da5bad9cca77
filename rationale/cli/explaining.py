"""The commands that explain a model, and test how faithful word scores are."""

from dataclasses import asdict
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Assignments, DatasetName, RunId, SplitName
from rationale.cli.jobs import show_jobs
from rationale.evaluation.faithfulness import SHARES, Faithfulness
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Explain, Fresh, MeasureFaithfulness
from rationale.models.recipe import Recipe
from rationale.systems.explainer_methods import METHODS
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

Queued = Annotated[
    bool, typer.Option("--queue", help="Do it in the background, and print the job.")
]


def _perform(task: Explain | Fresh, queued: bool, as_json: bool) -> Run | None:
    workspace = Workspace()
    if queued:
        show_jobs(Queue(workspace).submit(task), as_json)
        return None
    with console.observing() as observer:
        run = task.perform(workspace, observer)
    console.show_run(run, as_json)
    return run


def explain(
    model: Annotated[str, typer.Argument(help="A run's id, or a Hugging Face classifier.")],
    dataset: DatasetName,
    method: Annotated[str, typer.Option(help=", ".join(METHODS))] = "integrated-gradients",
    split: Annotated[str | None, typer.Option(help="By default dev and test.")] = None,
    positive: Annotated[str | None, typer.Option(help="A classifier's label for class 1.")] = None,
    assignments: Assignments = None,
    queued: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Attribute a model's predictions to words. --set takes steps, width, towards, scored_size."""
    console.show_licence(Workspace(), dataset)
    options = console.pairs(assignments)
    task = Explain(
        source=model,
        dataset=dataset,
        method=method,
        split=split,
        positive=positive,
        options=dict(options),
    )
    _perform(task, queued, as_json)


def faithfulness(
    id: RunId,
    split: SplitName = "dev",
    model: Annotated[
        str | None, typer.Option(help="The run or classifier to test. By default the run's own.")
    ] = None,
    documents: Annotated[int, typer.Option(min=0, help="Only the first so many. 0 takes all.")] = 0,
    queued: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Measure comprehensiveness and sufficiency, beside a random ordering of the words."""
    workspace = Workspace()
    run, task = (
        workspace.runs.open(id),
        MeasureFaithfulness(run=id, split=split, model=model, documents=documents),
    )
    if queued:
        return show_jobs(Queue(workspace).submit(task), as_json)
    with console.observing() as observer:
        task.perform(workspace, observer)
    found = workspace.runs.faithfulness(run, split)
    assert found is not None
    figures = found.figures
    drops = {
        f"own rule ({run.record.rule})": figures.own_rule,
        **{f"top {share:.0%}": each for share, each in zip(SHARES, figures.curve, strict=True)},
        "mean of those": Faithfulness.mean(figures.curve),
        "mean, random order": Faithfulness.mean(figures.random_curve),
    }
    means = {f"{name}_aopc": each for name, each in asdict(drops["mean of those"]).items()}
    result = (
        asdict(figures)
        | asdict(figures.own_rule)
        | means
        | {"model": found.model, "shares": SHARES}
    )
    del result["own_rule"]
    return console.show(result, [{"rationale": k, **asdict(v)} for k, v in drops.items()], as_json)


def fresh(
    id: RunId,
    top_k: Annotated[float, typer.Option(help="The share of each document to keep.")] = 0.2,
    contiguous: Annotated[
        bool, typer.Option("--contiguous", help="Keep one stretch, and not the top words.")
    ] = False,
    variant: Annotated[str, typer.Option(help="The second classifier.")] = "roberta",
    encoder: Annotated[str | None, typer.Option(help="Its hub id or folder.")] = None,
    mode: Annotated[str, typer.Option(help="frozen or finetune.")] = "frozen",
    seed: int = 1,
    assignments: Assignments = None,
    queued: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Extract a run's rationale, train a second classifier on it alone, and say what remains."""
    extractor = Workspace().runs.open(id)
    recipe = Recipe.make(
        dataset=extractor.record.dataset,
        variant=variant,
        encoder=encoder,
        mode=mode,
        seed=seed,
        options=console.pairs(assignments),
    )
    run = _perform(
        Fresh(extractor=id, classifier=recipe, share=top_k, contiguous=contiguous), queued, as_json
    )
    for split in (
        run.record.fingerprints.keys() & extractor.record.fingerprints.keys() if run else ()
    ):
        left, whole = (
            console.cell(each and each.metrics(split)["document_accuracy"])
            for each in (run, extractor)
        )
        console.say(f"Accuracy on {split}: {left} from the rationale alone; {id} has {whole}.")


def add_commands(app: typer.Typer) -> None:
    app.command()(explain)
    app.command()(faithfulness)
    app.command()(fresh)
