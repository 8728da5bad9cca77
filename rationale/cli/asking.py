"""`rationale ask`: a language model's own rationales."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, DatasetName, SplitName
from rationale.cli.jobs import show_jobs
from rationale.data.decoding import open_text
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Ask
from rationale.operations import asking
from rationale.workspace.workspace import Workspace


def ask(
    dataset: DatasetName,
    split: SplitName,
    model: Annotated[str, typer.Option(help="The model's name, as the server calls it.")],
    url: Annotated[
        str, typer.Option(help="The server's base address, such as http://localhost:8000/v1.")
    ],
    documents: Annotated[
        int, typer.Option(min=0, help="Only so many, drawn across the classes. 0 takes all.")
    ] = 0,
    samples: Annotated[int, typer.Option(help="Several answers each give graded scores.")] = 1,
    examples: Annotated[int, typer.Option(help="Annotated documents of train to show first.")] = 0,
    template: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="A file with the prompt: {text}, {query}, {classes}."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed draws new samples.")] = 0,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="temperature, answer_tokens, concurrency, timeout."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the template, and send nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Let the text leave this machine.")] = False,
    queued: Annotated[
        bool, typer.Option("--queue", help="Do it in the background, and print the job.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Ask an OpenAI-compatible server for each document's class, and the quotes that support it.

    The key, if the server needs one, comes from OPENAI_API_KEY.
    """
    workspace = Workspace()
    question = asking.Question(
        dataset=dataset,
        split=split,
        model=model,
        url=url,
        documents=documents,
        template=_read(template) if template else "",
        seed=seed,
        options={"samples": samples, "examples": examples, **console.pairs(assignments)},
    )
    console.show_licence(workspace, dataset)
    with console.observing() as observer:
        plan = asking.plan(workspace, question, observer.progress)
    for sentence in (plan.statement, *plan.warnings):
        console.say(sentence)
    if dry_run:
        text = plan.system.prompt.template
        if as_json:
            return console.show({"requests": plan.requests, "template": text}, [], as_json)
        return print(text)
    if plan.needs_consent and not yes and not (sys.stdin.isatty() and _agrees()):
        raise RationaleError("Nothing was sent. To let the text leave this machine, add --yes.")
    if queued:
        request = Ask(question=question, consented=plan.needs_consent)
        return show_jobs(Queue(workspace).submit(request), as_json)
    with console.observing() as observer:
        run = asking.ask(workspace, plan, observer, consented=True)
    return console.show_run(run, as_json)


def _read(template: Path) -> str:
    text = open_text(template.read_bytes(), str(template)).read().replace("\r\n", "\n")
    if not text.strip():
        raise RationaleError(f"{template} is empty. --dry-run prints a template to start from.")
    return text


def _agrees() -> bool:
    return typer.confirm("Send them?", err=True)


def add_commands(app: typer.Typer) -> None:
    app.command()(ask)
