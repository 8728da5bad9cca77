"""Tune the systems of the SANA trial on dev, and write data/sana-tuning.csv. No try reads test.

    python -m scripts.tune_sana [DATASET]...

Each system gets as many tries as every other. The plain BiGRU goes first, and the others take its
learning rate. Tries that the file already holds are skipped.
"""

import csv
import json
import sys
from functools import cache
from itertools import product

from rationale import atomic
from rationale.evaluation.metrics import judge_all, summarise
from rationale.operations import attention_targets, training
from rationale.progress import silent
from rationale.reproduce import sana_trial as trial
from rationale.training.device import Device
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from rationale.workspace.workspace import Workspace

EPOCHS = {"sst2": (2, 4), "20ng-unquoted": (3, 6)}  # one more than SANA's rounds
PLAIN = [
    *({"learning_rate": rate} for rate in (3e-4, 1e-3, 3e-3)),
    {"learning_rate": 1e-3, "dropout": 0.5},
]
SUPERVISED = [{"attention_weight": weight} for weight in (0.01, 0.1, 1.0, 0.03)]
WITH_SANA = [
    {"attention_weight": 0.1, "epsilon": 0.01, "epsilon_as_quantile": False},
    {"attention_weight": 0.1, "epsilon": 0.5, "epsilon_as_quantile": True},
    {"attention_weight": 1.0, "epsilon": 0.75, "epsilon_as_quantile": True},
    {"attention_weight": 0.01, "epsilon": 0.5, "epsilon_as_quantile": True},
]


def grid(dataset, variant, tried):
    """Yield three settings at both numbers of epochs, and a fourth at the lower number."""
    (fewer, more), common = EPOCHS[dataset], {}
    if variant == trial.PLAIN:
        settings = PLAIN
    else:
        common = {"learning_rate": trial.best(tried, dataset, trial.PLAIN)["learning_rate"]}
        settings = WITH_SANA if variant.endswith("-sana") else SUPERVISED
    for epochs, each in [*product((fewer, more), settings[:3]), (fewer, settings[3])]:
        yield {"epochs": epochs, **common, **each}


@cache
def splits_of(dataset):
    stored = Workspace().dataset(dataset)
    splits = {name: stored.split(name).documents for name in ("train", "dev")}
    return training.spaced_alike(splits)[1]


@cache
def targets_of(dataset, variant):
    """Return the first attention targets, which no tuned option changes."""
    workspace, recipe = Workspace(), trial.recipe(dataset, variant, {})
    teacher = attention_targets.teacher_recipe(workspace, recipe)
    if teacher and not attention_targets.find_teacher(workspace, recipe):
        training.train(workspace, teacher, Observer())
    read = [each.first(recipe.settings.max_words) for each in splits_of(dataset)["train"]]
    return attention_targets.targeter(workspace, recipe, silent)(read)


def attempt(dataset, variant, options):
    recipe, splits = trial.recipe(dataset, variant, options), splits_of(dataset)
    runner = make_runner(recipe, Device.choose(), Workspace().features)
    base = variant.removesuffix("-sana")
    targeter = recipe.supervision and (lambda documents: targets_of(dataset, base))
    found = runner.train(splits, Observer(), None, targeter).predictions["dev"]
    metrics = summarise(judge_all(splits["dev"], found, recipe.definition.rule))
    return trial.Tried(dataset, variant, options, round(100 * metrics["document_accuracy"], 2))


def record(tried):
    with (
        atomic.writing(trial.TUNING) as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["dataset", "variant", "options", "dev_accuracy"])
        rows = ([t.dataset, t.variant, json.dumps(t.options), t.dev_accuracy] for t in tried)
        writer.writerows(rows)


def main(*datasets):
    tried = trial.read_tuning() if trial.TUNING.exists() else []
    for dataset, variant in product(datasets or trial.TUNED, (trial.PLAIN, *trial.SUPERVISED)):
        done = [each.options for each in trial.tries_of(tried, dataset, variant)]
        for options in grid(dataset, variant, tried):
            if options not in done:
                tried.append(attempt(dataset, variant, options))
                record(tried)
                print(tried[-1], flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
