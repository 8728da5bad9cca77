from collections import Counter

import pytest

from rationale.operations import machine
from rationale.reports import results
from rationale.reproduce import plan, sana_trial
from rationale.training.device import Device
from rationale.training.runner import Runner
from rationale.training.state import State
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.commands import command


def test_a_stopped_reproduction_ends_with_the_table_of_an_unbroken_one(
    workspace, encoders, tmp_path, monkeypatch
):
    choices = {"mode": "finetune", "train_size": 4, "max_words": 12}
    recipes = [tiny.recipe("compositional", encoders["roberta"], seed=n, **choices) for n in (1, 2)]
    here = machine.Machine(device="cpu", precision="fp32", hardware="abacus", flops=1e9)
    of_fce, save, saves = results._published, State.save, []
    monkeypatch.setattr(plan, "recipes", lambda *narrowing: recipes)
    monkeypatch.setattr(machine, "measure", lambda: here)
    monkeypatch.setattr(results, "_published", lambda dataset, metrics: of_fce("fce", metrics))

    def stop_in_the_second_run(*arguments):
        save(*arguments)
        saves.append(1)
        if len(saves) == 3:
            raise SystemExit(0)

    monkeypatch.setattr(State, "save", stop_in_the_second_run)
    stopped = command("reproduce", "--mode", "finetune").stderr
    assert stopped.index("planted: 2 runs of compositional; up to about") < stopped.index("Epoch")
    resumed = command("reproduce", "--mode", "finetune")
    assert "2 runs, of which 1 are done" in resumed.stderr and len(saves) == 4

    monkeypatch.setenv("RATIONALE_HOME", str(tmp_path / "unbroken"))
    tiny.add_planted(Workspace(), "planted")
    unbroken = command("reproduce", "--mode", "finetune")
    first, second = (each.stdout.partition("test split")[2] for each in (resumed, unbroken))
    assert first == second and "±" in first and "Compositional (published)" in first


def test_another_encoder_replaces_each_planned_one_and_leaves_random_without(encoders):
    planned = plan.recipes("finetune", ["fce"])
    changed = plan.with_encoder(planned, encoders["roberta"])
    assert {(each.variant == "random", each.encoder) for each in changed} == {
        (True, None),
        (False, encoders["roberta"]),
    }
    assert [each.options for each in changed] == [each.options for each in planned]


@pytest.mark.parametrize(
    ("asked", "device", "words"), [(0, "cpu", 512), (0, "cuda", 8192), (64, "cuda", 64)]
)
def test_the_device_sizes_a_pass_unless_the_user_does(asked, device, words):
    recipe = tiny.recipe("compositional", "any", mode="finetune", words_per_pass=asked)
    assert Runner(recipe, Device(device, "fp32")).recipe.settings.words_per_pass == words


def test_every_system_of_the_sana_trial_had_as_many_tries_and_ships_its_best():
    tried = sana_trial.read_tuning()
    tries = Counter((each.dataset, each.variant) for each in tried)
    assert len(tries) == 10 and len(set(tries.values())) == 1
    for recipe in sana_trial.recipes([1]):
        own = [t for t in tried if (t.dataset, t.variant) == (recipe.dataset, recipe.variant)]
        if own:
            (chosen,) = (each for each in own if each.options.items() <= recipe.options.items())
            assert chosen.dev_accuracy == max(each.dev_accuracy for each in own)
