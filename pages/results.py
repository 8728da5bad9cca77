"""Each dataset's figures: ours, the baselines and the published ones."""

from collections.abc import Callable, Sequence
from functools import partial

from rationale.reports.groups import Group
from rationale.ui import shell
from rationale.ui.results import faithfulness, result_views, sweeps
from rationale.ui.widgets import sidebar, url

with shell.page("results") as workspace:

    def of_a_dataset(show: Callable[[Sequence[Group], str], None]) -> None:
        dataset = sidebar.choose_dataset_name(workspace, default="fce")
        sidebar.report_problems(workspace)
        show(*result_views.choose_groups(workspace, dataset))

    views: dict[str, tuple[str, Callable[[Sequence[Group], str], None]]] = {
        "metrics": ("Metrics", result_views.metrics),
        "plausibility": ("ERASER", result_views.plausibility),
        "faithfulness": ("Faithfulness", partial(faithfulness.show, workspace)),
        "rules": ("Threshold and k", result_views.rules),
        "significance": ("Significance", result_views.significance),
        "runtime": ("Runtime", result_views.runtime),
        "training": ("Training curves", result_views.training),
        "records": ("Records", result_views.records),
    }
    shown = {name: (title, partial(of_a_dataset, show)) for name, (title, show) in views.items()}
    url.view(shown | {"sweeps": ("Sweeps", partial(sweeps.show, workspace))})()
