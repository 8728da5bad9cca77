"""A frozen epoch against a fine-tuning one. Run: python -m benchmarks.models

It uses BEA 2019 from the workspace, and encodes it first if need be.
"""

from rationale.models.recipe import Recipe
from rationale.training import loop
from rationale.training.device import Device
from rationale.training.encoder_runner import EncoderRunner
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


def essays(count):
    documents = Workspace().dataset("bea2019").split("train").documents
    return documents[:: len(documents) // count][:count]


def frozen():
    workspace, device = Workspace(), Device.choose("cpu")
    splits = {name: each.documents for name, each in workspace.dataset("bea2019").splits.items()}
    choices = {"dataset": "bea2019", "variant": "compositional"}
    frozen_runner = EncoderRunner(Recipe.make(**choices), device, workspace.features)
    epoch = frozen_runner.train(splits, Observer()).costs.seconds_per_epoch
    print(f"{device.hardware}: a frozen epoch takes {epoch:.2f} s")

    recipe = Recipe.make(**choices, mode="finetune", options={"epochs": 1})
    runner, sample = EncoderRunner(recipe, device, workspace.features), essays(32)
    examples = runner.examples({"train": sample})["train"]
    state = loop.fit(
        runner.network,
        examples,
        examples[:1],
        settings=runner.recipe.settings,
        seed=1,
        observer=Observer(),
    )
    tuned = state.seconds * sum(map(len, splits["train"])) / sum(map(len, sample))
    print(f"A fine-tuning epoch, scaled up from 32 essays: {tuned:.0f} s, {tuned / epoch:.0f}x")


if __name__ == "__main__":
    frozen()
