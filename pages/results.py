"""Each dataset's figures: ours, the baselines and the published ones."""

from collections.abc import Callable, Sequence
from functools import partial

from rationale.figures.groups import Group
from rationale.ui import faithfulness, results, shell, sidebar, sweeps, url

with shell.page("results") as workspace:

    def of_a_dataset(show: Callable[[Sequence[Group], str], None]) -> None:
        dataset = sidebar.choose_dataset_name(workspace, default="fce")
        sidebar.report_problems(workspace)
        show(*results.choose_groups(workspace, dataset))

    views: dict[str, tuple[str, Callable[[Sequence[Group], str], None]]] = {
        "metrics": ("Metrics", results.metrics),
        "plausibility": ("ERASER", results.plausibility),
        "faithfulness": ("Faithfulness", partial(faithfulness.show, workspace)),
        "rules": ("Threshold and k", results.rules),
        "significance": ("Significance", results.significance),
        "runtime": ("Runtime", results.runtime),
        "training": ("Training curves", results.training),
        "records": ("Records", results.records),
    }
    shown = {name: (title, partial(of_a_dataset, show)) for name, (title, show) in views.items()}
    url.view(shown | {"sweeps": ("Sweeps", partial(sweeps.show, workspace))})()
