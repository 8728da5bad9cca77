"""The calls that a script or a notebook makes. Each action is a function."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from inspect import Parameter, Signature, cleandoc
from typing import Any, get_args

from rationale.actions import console
from rationale.actions.action import Action
from rationale.actions.catalogue import ACTIONS
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.options import Option, as_keywords, filled
from rationale.viewer.exports import html
from rationale.viewer.scene import Scene, View
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_OTHERS = "options"  # the field that takes an action's other keywords


def name_of(kind: type[Action]) -> str:
    """Return the name of an action's function: ImportDataset is import_dataset."""
    return re.sub(r"\B(?=[A-Z])", "_", kind.__name__).lower()


def functions() -> dict[str, Callable[..., Any]]:
    return {name_of(kind): function_for(kind) for kind in ACTIONS.values()}


def function_for(kind: type[Action]) -> Callable[..., Any]:
    """Return a function whose keywords are the action's fields, after the workspace."""
    declared = sorted(kind.declared(), key=lambda each: each.name == _OTHERS)
    first = Parameter("workspace", Parameter.POSITIONAL_OR_KEYWORD)
    signature = Signature([first, *map(_parameter, declared)])

    def function(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise RationaleError(f"Call it as {name_of(kind)}{signature}: {error}.") from error
        workspace = given.pop("workspace")
        with kind.naming_options(as_keywords), console.in_python() as observer:
            action = filled(kind, given)
            action.check(workspace, observer)
            return action.start(workspace, observer)

    lines = (f"{each.name}: {each.help}" for each in declared if each.help)
    function.__doc__ = "\n".join([cleandoc(kind.__doc__ or ""), "", *lines])
    function.__name__ = function.__qualname__ = name_of(kind)
    vars(function)["__signature__"] = signature
    return function


def _parameter(option: Option) -> Parameter:
    if option.name == _OTHERS:
        return Parameter(_OTHERS, Parameter.VAR_KEYWORD)
    place = Parameter.POSITIONAL_OR_KEYWORD if option.positional else Parameter.KEYWORD_ONLY
    default = option.default if option.shape == "one" else None
    return Parameter(option.name, place, default=Parameter.empty if option.required else default)


@dataclass(frozen=True, repr=False)
class Comparison:
    """A notebook shows it inline. `html` is a whole page that needs no network."""

    html: str

    def _repr_html_(self) -> str:
        # A frame of its own keeps the view's styles and keys apart from the notebook's.
        return (
            '<iframe title="Evidence beside word scores" sandbox="allow-scripts" '
            f'style="width: 100%; height: 620px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def show(
    dataset: Dataset | str,
    *runs: Run | str,
    split: str,
    document: Document | str | None = None,
    rule: Rule | None = None,
    view: View | None = None,
    workspace: Workspace | None = None,
) -> Comparison:
    """Return a document's evidence beside the runs. By default, the first they scored.

    `view` is the layout, as for `write_figure`. Names are looked up in `workspace`, or the default.
    """
    workspace = workspace or Workspace()
    opened = [workspace.runs.open(run) if isinstance(run, str) else run for run in runs]
    if isinstance(dataset, str):
        openers = (run.open_dataset for run in opened if run.open_dataset)
        dataset = next(openers, workspace.dataset)(dataset)
    ids = dataset.split(split).ids
    scored = (id for id in ids if all(id in run.predictions(split) for run in opened))
    id = document.id if isinstance(document, Document) else document or next(scored, ids[0])
    if view not in (None, *get_args(View)):
        raise RationaleError(f"The view cannot be {view}. Use one of {', '.join(get_args(View))}.")
    scene = Scene.of(dataset, split, id, opened, rule)
    return Comparison(html.figure(scene.having(view=view or scene.view)))
