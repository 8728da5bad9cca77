"""List what can be trained."""

from dataclasses import dataclass
from itertools import chain

from rationale.actions.action import Action
from rationale.models.recipe import option_groups
from rationale.models.variants import find_variant
from rationale.options import option
from rationale.systems import plugins
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class ListVariants(Action):
    """List the variants, or the options of one with their defaults in each mode."""

    command = "variants"

    variant: str | None = option(None, "List this variant's options.", positional=True)

    def run(self, workspace: Workspace, observer: Observer) -> list[dict[str, object]]:
        variants = plugins.load().values()
        if self.variant is None:
            return [{"variant": each.name, "description": each.description} for each in variants]
        frozen = chain(*option_groups(find_variant(self.variant), "frozen").values())
        finetune = chain(*option_groups(find_variant(self.variant), "finetune").values())
        return [
            {"option": a.name, "frozen": a.default, "finetune": b.default, "meaning": a.help}
            for a, b in zip(frozen, finetune, strict=True)
        ]
