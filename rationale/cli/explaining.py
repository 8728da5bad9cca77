"""The commands that explain a model, and test how faithful word scores are."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Assignments, DatasetName, RunId, SplitName
from rationale.cli.jobs import show_jobs
from rationale.evaluation.faithfulness import SHARES, Faithfulness
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Explain, Fresh, MeasureFaithfulness
from rationale.operations import explaining, machine, sweeps, training
from rationale.systems import wording
from rationale.systems.explainer_methods import EXPLAINERS, METHODS
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

Queued = Annotated[
    bool, typer.Option("--queue", help="Do it in the background, and print the job.")
]
Positive = Annotated[
    str | None, typer.Option("--positive", help="Of two classes, the model's label for class 1.")
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="CLASS=LABEL", help="The model's label for one class."),
]
OnlyEstimate = Annotated[
    bool, typer.Option("--estimate", help="Say how long it would take, and stop.")
]
TextFirst = Annotated[
    bool | None,
    typer.Option("--text-first/--query-first", help="Which of a pair the model reads first."),
]


def _perform(workspace: Workspace, task: Explain | Fresh) -> Run:
    with console.observing() as observer:
        return task.perform(workspace, observer)


def explain(
    model: Annotated[str, typer.Argument(help="A run's id, or a Hugging Face classifier.")],
    dataset: DatasetName,
    method: Annotated[
        list[str] | None,
        typer.Option(help=f"One or more of {', '.join(METHODS)}. By default the first that suits."),
    ] = None,
    split: Annotated[str | None, typer.Option(help="By default dev and test.")] = None,
    positive: Positive = None,
    labels: Labels = None,
    text_first: TextFirst = None,
    assignments: Assignments = None,
    with_faithfulness: Annotated[
        bool, typer.Option("--faithfulness", help="Measure each method's faithfulness too.")
    ] = False,
    only_estimate: OnlyEstimate = False,
    queued: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Attribute a model's predictions to words, by one method or several.

    --set takes sample_size, unit, samples, steps, width and towards.
    """
    workspace = Workspace()
    console.show_licence(workspace, dataset)
    methods = (
        sweeps.split_values(",".join(method or ())) or explaining.methods_for(workspace, model)[:1]
    )
    tasks = [
        Explain(
            source=model,
            dataset=dataset,
            method=each,
            split=split,
            positive=positive,
            labels=console.pairs(labels, as_written=True),
            text_first=text_first,
            options=dict(console.pairs(assignments)),
            faithfulness=with_faithfulness,
        )
        for each in dict.fromkeys(methods)
    ]
    for task in tasks:
        explaining.check(workspace, model, workspace.dataset(dataset), task.method, task.options)
    if only_estimate:
        rows = [{"method": task.method, "seconds": _estimate(workspace, task)} for task in tasks]
        return console.show(rows, rows, as_json)
    for task in tasks:
        if "samples" in EXPLAINERS[task.method].options:
            _estimate(workspace, task)
    if queued:
        return show_jobs(Queue(workspace).submit(*tasks), as_json)
    runs = [_perform(workspace, task) for task in tasks]
    if len(runs) == 1 and not with_faithfulness:
        return console.show_run(runs[0], as_json)
    if not as_json:
        return _show_methods(workspace, runs)
    summaries = [run.record.summary() for run in runs]
    return console.show(summaries[0] if len(runs) == 1 else summaries, [], as_json)


def _estimate(workspace: Workspace, task: Explain) -> int:
    """Say about how long the request will take on this machine, and return the seconds."""
    dataset, here = workspace.dataset(task.dataset), machine.measure()
    seconds = explaining.estimate_seconds(
        workspace, task.source, dataset, task.split, task.method, task.options, here
    )
    console.say(f"{task.title(workspace)}: about {wording.duration(seconds)} ({here.hardware}).")
    return round(seconds)


def _show_methods(workspace: Workspace, runs: Sequence[Run]) -> None:
    """Print the runs' plausibility and any faithfulness, as one table for each split."""
    from rationale.reports import faithfulness as report
    from rationale.reports import groups
    from rationale.reports.results import Footnotes

    console.say(f"The runs: {' '.join(run.id for run in runs)}")
    for split in runs[0].record.fingerprints:
        notes, found = (
            Footnotes(),
            report.rows(workspace, groups.in_workspace(workspace, runs), split),
        )
        show_table(f"The {split} split", report.table(found, notes), notes.lines())


def show_table(heading: str, table: "pd.DataFrame", footnotes: Sequence[str]) -> None:
    rows = [{str(name): cell for name, cell in row.items()} for row in table.to_dict("records")]
    print(f"\n{heading}, in percent")
    console.show(rows, rows, as_json=False)
    print(*footnotes, sep="\n", end="\n" * bool(footnotes))


def faithfulness(
    id: RunId,
    split: SplitName = "dev",
    model: Annotated[
        str | None, typer.Option(help="The run or classifier to test. By default the run's own.")
    ] = None,
    sample: Annotated[
        int, typer.Option(min=0, help="Only so many documents, drawn across the classes.")
    ] = 0,
    text_first: TextFirst = None,
    queued: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Measure comprehensiveness and sufficiency, beside a random ordering of the words."""
    workspace = Workspace()
    run = workspace.runs.open(id)
    if queued:
        task = MeasureFaithfulness(
            run=id, split=split, model=model, sample=sample, text_first=text_first
        )
        return show_jobs(Queue(workspace).submit(task), as_json)
    with console.observing() as observer:
        found = explaining.measure_faithfulness(
            workspace,
            run,
            split,
            model=model,
            sample=sample,
            text_first=text_first,
            progress=observer.progress,
            notice=observer.notice,
        )
    measured, mean = found.figures, Faithfulness.mean(found.figures.curve)
    drops = {
        f"the run's rule ({run.record.rule})": measured.own_rule,
        **{f"top {share:.0%}": each for share, each in zip(SHARES, measured.curve, strict=True)},
        "mean of those": mean,
        "mean, random order": Faithfulness.mean(measured.random_curve),
    }
    result: dict[str, Any] = asdict(measured) | {"model": found.model, "shares": SHARES}
    result |= result.pop("own_rule") | {f"{name}_aopc": v for name, v in asdict(mean).items()}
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
    workspace = Workspace()
    extractor = workspace.runs.open(id)
    recipe = training.make_recipe(
        workspace,
        dataset=extractor.record.dataset_id,
        variant=variant,
        encoder=encoder,
        mode=mode,
        seed=seed,
        options=console.pairs(assignments),
    )
    task = Fresh(extractor=id, classifier=recipe, share=top_k, contiguous=contiguous)
    if queued:
        return show_jobs(Queue(workspace).submit(task), as_json)
    run, dataset = _perform(workspace, task), workspace.dataset(recipe.dataset)
    for split in sorted(run.record.fingerprints.keys() & extractor.record.fingerprints.keys()):
        left, whole = (
            console.cell(current_metrics.measure(each, dataset, split).get("document_accuracy"))
            for each in (run, extractor)
        )
        console.say(f"Accuracy on {split}: {left} from the rationale alone; {id} has {whole}.")
    return console.show_run(run, as_json)


def add_commands(app: typer.Typer) -> None:
    app.command()(explain)
    app.command()(faithfulness)
    app.command()(fresh)
