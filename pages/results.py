"""Each dataset's figures: ours, the baselines and the published ones."""

from rationale.ui import results, shell, sidebar, sweeps, url

VIEWS = {
    "metrics": ("Metrics", results.metrics),
    "rules": ("Threshold and k", results.rules),
    "significance": ("Significance", results.significance),
    "runtime": ("Runtime", results.runtime),
    "training": ("Training curves", results.training),
    "records": ("Run records", results.records),
}

with shell.page("results") as workspace:
    titles = {name: title for name, (title, _) in VIEWS.items()} | {"sweeps": "Sweeps"}
    view = url.segments("View", "tab", titles, label_visibility="collapsed")
    if view == "sweeps":
        sweeps.show(workspace)
    else:
        dataset = sidebar.choose_dataset_name(workspace, default="fce")
        sidebar.report_problems(workspace)
        VIEWS[view][1](*results.choose_groups(workspace, dataset))
