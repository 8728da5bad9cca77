from hypothesis import given, settings
from hypothesis import strategies as st

from rationale.reports import groups
from rationale.reports.titles import Title
from rationale.workspace.workspace import Workspace
from tests.reports.made_up import add_run


def test_a_title_says_only_what_differs_among_the_runs_in_view(workspace):
    def titles(*runs):
        return list(groups.titles(runs).values())

    short, long = (add_run(workspace, options={"epochs": n, "batch_size": 4}) for n in (2, 3))
    tuned = add_run(workspace, "weighted", mode="finetune", options={"epochs": 2})
    assert groups.title(short) == "Mean (2 epochs, batches of 4, yours)"
    assert titles(short) == ["Mean"] and titles(tuned) == ["Weighted"]
    assert titles(short, long) == ["Mean (2 epochs)", "Mean (3 epochs)"]
    assert titles(short, tuned) == ["Mean", "Weighted (fine-tuned)"]


def test_the_users_run_is_told_from_a_shipped_namesake(workspace):
    shipped = workspace.runs.open("sample-essays-mean-s1")
    own = add_run(workspace, dataset="sample-essays")
    assert list(groups.titles([shipped, own]).values()) == ["Mean", "Mean (yours)"]


def test_the_titles_of_sanas_experiment_fit_a_line(tmp_path):
    found = groups.group(Workspace(tmp_path).runs.of("sst2"))
    assert max(len(each.title) for each in found) < 45


@settings(max_examples=50, derandomize=True)
@given(st.sets(st.frozensets(st.sampled_from("abcde"))))
def test_titles_that_differ_still_differ_once_they_are_short(sets):
    titles = [
        Title(name="Mean", details=tuple(sorted(each)), basis="c" if "c" in each else "")
        for each in sets
    ]
    assert len({str(each.among(titles)) for each in titles}) == len(titles)
