"""Train and explain from a script or a notebook."""

from rationale.models.recipe import Recipe
from rationale.operations import explaining, training
from rationale.systems.class_matching import Matching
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


def explain(
    workspace: Workspace,
    model: str,
    *,
    dataset: str,
    method: str = "integrated-gradients",
    split: str | None = None,
    positive: str | None = None,
    **options: int | str,
) -> Run:
    """Attribute the predictions of a run, by its id, or of a Hugging Face classifier."""
    return explaining.explain(
        workspace,
        model,
        dataset,
        method,
        split=split,
        matching=Matching(positive=positive),
        options=options,
    )
