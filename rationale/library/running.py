"""Train and explain from a script or a notebook."""

import warnings
from collections.abc import Mapping

from rationale.operations import explaining, machine, training
from rationale.systems.class_matching import Matching
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def _warn(notice: str) -> None:
    warnings.warn(notice, stacklevel=2)


def train(
    workspace: Workspace,
    *,
    dataset: str,
    variant: str,
    encoder: str | None = None,
    mode: str | None = None,
    seed: int = 1,
    **options: bool | int | float | str,
) -> Run:
    """Train in this process and store the run. For the options: `rationale variants VARIANT`."""
    recipe = training.make_recipe(
        workspace,
        dataset=dataset,
        variant=variant,
        encoder=encoder,
        mode=mode or machine.default_mode(options.get("device")),
        seed=seed,
        options=options,
    )
    return training.train(workspace, recipe, Observer(notice=_warn))


def explain(
    workspace: Workspace,
    model: str,
    *,
    dataset: str,
    method: str | None = None,
    split: str | None = None,
    positive: str | None = None,
    labels: Mapping[str, str] | None = None,
    text_first: bool | None = None,
    **options: int | str,
) -> Run:
    """Attribute the predictions of a run, by its id, or of a Hugging Face classifier."""
    return explaining.explain(
        workspace,
        model,
        dataset,
        method,
        split=split,
        matching=Matching(
            positive=positive, labels=labels or {}, text_first=text_first, notice=_warn
        ),
        options=options,
    )
