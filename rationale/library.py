"""The calls that a script or a notebook makes."""

from rationale.jobs import training
from rationale.models.recipe import Recipe
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def train(
    workspace: Workspace,
    *,
    dataset: str,
    variant: str,
    encoder: str | None = None,
    mode: str = "frozen",
    seed: int = 1,
    **options: bool | int | float | str,
) -> Run:
    """Train in this process and store the run. For the options: `rationale variants VARIANT`."""
    recipe = Recipe.make(
        dataset=dataset, variant=variant, encoder=encoder, mode=mode, seed=seed, options=options
    )
    return training.train(workspace, recipe, Observer())
