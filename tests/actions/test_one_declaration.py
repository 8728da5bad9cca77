"""An action's fields are its flags, form, keywords, job and reference."""

import inspect
import json
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest
from typer.testing import CliRunner

import rationale
from rationale import cli, worker
from rationale.actions.catalogue import ACTIONS
from rationale.actions.explain import Explain
from rationale.actions.faithfulness import MeasureFaithfulness
from rationale.actions.train import Train
from rationale.errors import RationaleError
from rationale.evaluation.faithfulness import SHARES
from rationale.jobs.queue import Queue
from rationale.options import filled, option
from rationale.ui.runs import adding
from scripts.tables import reference
from tests import tiny
from tests.commands import command
from tests.ui.driver import control, open_page, queued, run, text_of

MODEL, DATASET = "sample-essays-compositional-s1", "sample-essays"


pytestmark = pytest.mark.usefixtures("no_other_process")


@dataclass(frozen=True, kw_only=True)
class SmoothExplain(Explain):
    """Explain, with one more field."""

    smoothing: int = option(3, "The neighbours that share a score.", high=9)

    def run(self, workspace, observer):
        if self.smoothing % 2 == 0:
            raise RationaleError("Give an odd number.", "smoothing")
        observer.notice(f"Smoothed over {self.smoothing}.")
        return {"smoothing": self.smoothing}


@pytest.fixture
def smooth(monkeypatch):
    monkeypatch.setitem(ACTIONS, "explain", SmoothExplain)
    monkeypatch.setattr(adding, "Explain", SmoothExplain)


def test_a_new_field_is_a_flag(workspace, smooth):
    def explain(*more):
        line = ["explain", MODEL, "--dataset", DATASET, *more]
        return CliRunner().invoke(cli.build(ACTIONS.values()), line)

    assert json.loads(explain("--json").stdout) == {"smoothing": 3}
    assert json.loads(explain("--smoothing", "5", "--json").stdout) == {"smoothing": 5}
    assert "The neighbours that share a score." in explain("--help").stdout
    assert "from 0 to 9" in str(explain("--smoothing", "11").exception)
    assert str(explain("--smoothing", "4").exception) == "Give an odd number. (--smoothing)"


def test_a_new_field_is_a_keyword(workspace, smooth):
    assert inspect.signature(rationale.smooth_explain).parameters["smoothing"].default == 3
    with pytest.warns(UserWarning, match="Smoothed over 5"):
        found = rationale.smooth_explain(workspace, MODEL, dataset=DATASET, smoothing=5)
    assert found == {"smoothing": 5}
    with pytest.raises(RationaleError, match=r"Give an odd number. \(smoothing=…\)"):
        rationale.smooth_explain(workspace, MODEL, dataset=DATASET, smoothing=4)


def test_a_new_field_is_in_the_form_and_reaches_the_job(workspace, smooth):
    app = open_page(f"runs?tab=explain&dataset={DATASET}&model={MODEL}")
    (smoothing,) = (each for each in app.number_input if each.label == "Smoothing")
    assert smoothing.value == 3
    run(control(run(smoothing.set_value(7)), "Explain").click())
    (job,) = Queue(workspace).jobs()
    worker.perform(workspace, job)
    assert (job.status().state, job.status().message) == ("done", "Smoothed over 7.")


def test_a_new_field_is_in_the_reference(smooth):
    tables = reference.tables()
    row = "| `explain` | `--smoothing N` | `smoothing` | `3` | The neighbours that share a score. |"
    assert row in tables["commands"]
    assert any("smooth_explain(" in r and "smoothing" in r for r in tables["python"].splitlines())


def test_the_command_python_and_the_form_queue_the_same_explanation(workspace):
    command("explain", MODEL, "--dataset", DATASET, "--queue")
    rationale.explain(
        workspace, workspace.runs.open(MODEL), dataset=workspace.dataset(DATASET), on="queue"
    )
    app = open_page(f"runs?tab=explain&dataset={DATASET}&model={MODEL}")
    run(control(app, "Explain").click())
    from_command, from_python, from_form = queued(workspace)
    assert from_command == from_python == replace(from_form, options={})
    settings, (method,) = Explain.settings, from_form.method
    assert settings.parse(method, from_form.options) == settings()


def test_every_command_has_a_form_or_a_download(workspace):
    app = open_page(f"runs?tab=command&dataset={DATASET}")
    offered = control(app, "Command").options
    assert set(ACTIONS) - set(offered) == {
        *("data export", "predictions import", "predictions export"),
        *("pack", "table", "figure", "site", "extract"),
    }
    for name in offered:
        app = run(control(app, "Command").set_value(name))
        assert control(app, "Run the command") and not app.error, name


def test_the_form_of_a_command_shows_what_the_command_prints(workspace):
    link = f"runs?tab=command&command=evaluate&dataset={DATASET}&set.run_id={MODEL}&set.top_k=0.3"
    app = run(control(open_page(link), "Run the command").click())
    assert app.code[0].value == command("evaluate", MODEL, "--top-k", 0.3).stdout.strip()


def test_nothing_is_deleted_without_consent_which_no_link_can_give(workspace):
    made = tiny.train(workspace, "random", None)
    with pytest.raises(RationaleError, match=r"Delete the run .* \(yes=…\)"):
        rationale.delete(workspace, "run", made)
    assert CliRunner().invoke(cli.app, ["delete", "run", made.id], input="n\n").exit_code == 1
    app = open_page(f"runs?tab=command&command=delete&set.name={made.id}&set.yes=1")
    assert control(app, "Run the command").disabled and made.id in text_of(app).replace("\\", "")
    assert made.id in workspace.runs
    assert CliRunner().invoke(cli.app, ["delete", "run", made.id], input="y\n").exit_code == 0
    assert made.id not in workspace.runs


def test_a_job_keeps_the_recipe_that_it_was_queued_with(workspace):
    given = {"dataset": "planted", "variant": "topk-rest0", "options": ["loss-k=0.3"], "epochs": 2}
    (job,) = filled(Train, given).jobs(workspace)
    Queue(workspace).add(job)
    assert queued(workspace) == [job]
    assert (job.recipe.options["loss_k"], job.recipe.options["epochs"]) == (0.3, 2)


def test_python_takes_names_and_objects_alike(workspace, tmp_path):
    dataset = workspace.dataset("planted")
    made = rationale.train(workspace, dataset=dataset, variant="random")
    document = dataset.split("dev")[1]
    pages = {
        rationale.show(dataset, made, split="dev", document=document).html,
        rationale.show("planted", made, split="dev", document=document.id).html,
        rationale.show("planted", made.id, split="dev", document=document).html,
    }
    assert len(pages) == 1
    assert rationale.evaluate(workspace, made)["map"] == made.metrics("dev")["map"]
    figure = tmp_path / "figure.html"
    rationale.write_figure(workspace, [made], split="dev", document=document, output=figure)
    assert document.words[0] in figure.read_text("utf-8")


def test_a_mistaken_keyword_gets_a_message(workspace):
    with pytest.raises(RationaleError, match="unexpected keyword argument 'colour'"):
        rationale.import_dataset(workspace, "a.csv", name="a", colour="red")


@pytest.mark.parametrize("in_a_notebook", [True, False])
def test_a_long_call_shows_its_progress(workspace, monkeypatch, capsys, in_a_notebook):
    if in_a_notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", None)
    else:
        monkeypatch.delitem(sys.modules, "ipykernel", raising=False)

    def train(workspace, recipe, observer, sweep):
        observer.progress("Encoding", 1, 4)

    monkeypatch.setattr("rationale.actions.console._SECONDS_BEFORE_A_BAR", 0)
    monkeypatch.setattr("rationale.operations.training.train", train)
    rationale.train(workspace, dataset="planted", variant="random")
    printed = capsys.readouterr()
    assert "Encoding" in printed.err and ("%" in printed.err) == in_a_notebook and not printed.out


def test_the_public_names_are_listed_and_the_commands_need_no_torch():
    names = dir(rationale)
    assert {"Workspace", "train", "explain", "import_dataset", "show"} <= set(names)
    assert all(callable(getattr(rationale, name)) for name in names)
    check = "import sys, rationale.cli; dir(rationale); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_faithfulness_is_printed_as_it_is_returned(workspace):
    drop = {"comprehensiveness": 0.5, "sufficiency": 0.25}
    curves = {"curve": [drop] * len(SHARES), "random_curve": [dict.fromkeys(drop, 0.0)]}
    lines = MeasureFaithfulness(run_id=MODEL).text(workspace, drop | curves).splitlines()
    assert [line.split()[-2:] for line in lines[-2:]] == [["0.5", "0.25"], ["0", "0"]]
