"""Tune the systems of the SANA trial on dev, and write data/sana-tuning.csv. Test is never read.

    python -m scripts.tune_sana [PROCESSES] [DATASET]...

Each system gets as many tries as every other. The plain BiGRU goes first, and the others take its
learning rate and dropout. Tries that the file already holds are skipped.
"""

import csv
import json
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from itertools import product
from multiprocessing import get_context

import numpy as np

from rationale.operations import attention_targets, training
from rationale.progress import silent
from rationale.reproduce import sana_trial as trial
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

EPOCHS = {"sst2": (3, 6), "20ng-unquoted": (6, 12), "imdb-short": (3,)}  # one more than the rounds
EPSILONS = [(0.01, False), (0.1, False), (0.5, True)]  # and whether it is a quantile
INHERITED = ("learning_rate", "dropout")


def grid(dataset, variant, tried):
    if variant == trial.PLAIN:
        pairs = product((3e-4, 1e-3, 3e-3), (0.3, 0.5))
        settings = [dict(zip(INHERITED, pair, strict=True)) for pair in pairs]
    else:
        plain = trial.best(tried, dataset, trial.PLAIN)
        own = [{"attention_weight": weight} for weight in (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)]
        if variant.endswith("-sana"):
            own = [
                {"attention_weight": weight, "epsilon": epsilon, "epsilon_as_quantile": quantile}
                for weight, (epsilon, quantile) in product((0.1, 1.0), EPSILONS)
            ]
        settings = [{name: plain[name] for name in INHERITED} | each for each in own]
    return [{"epochs": epochs, **each} for epochs in EPOCHS[dataset] for each in settings]


def train_teacher(dataset):
    workspace = Workspace()
    if not attention_targets.find_teacher(workspace, trial.recipe(dataset, "bigru-distil", {})):
        training.train(workspace, trial.recipe(dataset, trial.TEACHER, {}), Observer())


@cache
def splits_of(dataset):
    stored = Workspace().dataset(dataset)
    splits = {name: stored.split(name).documents for name in ("train", "dev")}
    return training.spaced_alike(splits)[1]


@cache
def targets_of(dataset, variant):
    """Return the first attention targets, which no tuned option changes."""
    recipe = trial.recipe(dataset, variant, {})
    read = [each.first(recipe.settings.max_words) for each in splits_of(dataset)["train"]]
    return attention_targets.targeter(Workspace(), recipe, silent)(read)


def attempt(dataset, variant, options):
    from rationale.training.device import Device
    from rationale.training.runners import make_runner

    recipe, splits = trial.recipe(dataset, variant, options), splits_of(dataset)
    runner = make_runner(recipe, Device.choose(), Workspace().features)
    base = variant.removesuffix("-sana")
    targeter = recipe.supervision and (lambda documents: targets_of(dataset, base))
    found = runner.train(splits, Observer(), None, targeter).predictions["dev"]
    right = [(p.probability >= 0.5) == d.label for p, d in zip(found, splits["dev"], strict=True)]
    return trial.Tried(dataset, variant, options, round(100 * float(np.mean(right)), 2))


def record(tried):
    with trial.TUNING.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["dataset", "variant", "options", "dev_accuracy"])
        rows = ([t.dataset, t.variant, json.dumps(t.options), t.dev_accuracy] for t in tried)
        writer.writerows(sorted(rows))


def main(processes="1", *datasets):
    datasets = datasets or trial.DATASETS
    tried = trial.read_tuning() if trial.TUNING.exists() else []
    with ProcessPoolExecutor(int(processes), get_context("spawn")) as pool:
        teachers = [pool.submit(train_teacher, dataset) for dataset in datasets]
        for variants in ([trial.PLAIN], trial.SUPERVISED):
            done = [(each.dataset, each.variant, each.options) for each in tried]
            waiting = [
                pool.submit(attempt, dataset, variant, options)
                for dataset, variant in product(datasets, variants)
                for options in grid(dataset, variant, tried)
                if (dataset, variant, options) not in done
            ]
            for future in as_completed(waiting):
                tried.append(future.result())
                record(tried)
                print(tried[-1], flush=True)
            tried = trial.read_tuning()  # in the order that decides ties
            for teacher in teachers:
                teacher.result()


if __name__ == "__main__":
    main(*sys.argv[1:])
