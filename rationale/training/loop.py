"""The one training loop, for every variant and both modes."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.evaluation.metrics import judge, summarise
from rationale.models.settings import Settings
from rationale.progress import Progress, silent
from rationale.sana import rounds
from rationale.training.batching import Examples, batches, passes
from rationale.training.device import Stopwatch
from rationale.training.network import Network
from rationale.training.observer import Observer
from rationale.training.state import State

_ADAM_EPSILON = 1e-7
_MAX_GRADIENT_NORM = 1.0


def fit(
    network: Network[Any],
    train: Examples,
    dev: Examples,
    *,
    settings: Settings,
    seed: int,
    observer: Observer,
    checkpoint: Path | None = None,
    followed: Examples = (),
) -> State:
    """Train, and leave the network with the weights of the best epoch on dev, or of the last.

    SANA's rounds also adapt the targets of `followed`, to be shown and never trained on.
    """
    optimiser = torch.optim.AdamW(
        network.parameters(), eps=_ADAM_EPSILON, weight_decay=settings.weight_decay, fused=True
    )
    scaler = torch.GradScaler(network.device.type, enabled=network.device.precision == "fp16")
    marked = [each for each in (*train, *followed) if each.target and each.target.first.any()]
    state = State(network, optimiser, scaler, _targets(marked), settings)
    state.memory_of_others = network.device.restart_peak(network)
    if checkpoint is not None and checkpoint.exists():
        state.restore(checkpoint)
        observer.epoch(state.history, network)
    steps_per_epoch = math.ceil(len(train) / settings.batch_size)
    steps = settings.epochs * steps_per_epoch

    while not _finished(state, settings):
        # Seeding each epoch afresh lets a resumed run draw what an unbroken one would.
        torch.manual_seed(np.random.SeedSequence([seed, len(state.history)]).generate_state(1)[0])
        watch, losses = Stopwatch(network.device), []
        if network.sana and (number := rounds.round_after(len(state.history), network.sana)):
            sana_round(network, marked, number, settings.words_per_pass)
        network.train()
        drawn = batches(train, settings)
        for step, indices in enumerate(drawn, start=len(state.history) * steps_per_epoch):
            observer.progress("Training", step, steps)
            batch = [train[index] for index in indices]
            losses.append(_accumulate(state, batch, settings.words_per_pass))
            _update(state, settings.learning_rate * _schedule(step, steps, settings.warmup))
            observer.step((step + 1) / steps_per_epoch, losses[-1])
            if _out_of_time(state.seconds + watch.seconds(), settings):
                break
        epoch = _assess(state, dev, settings, float(np.mean(losses)), watch.seconds())
        state.end_epoch(replace(epoch, share=len(losses) / steps_per_epoch))
        if checkpoint is not None:
            state.save(checkpoint)
        observer.epoch(state.history, network)

    network.load_state_dict(state.best_weights)
    return state


def sana_round(network: Network[Any], examples: Examples, number: int, words_per_pass: int) -> None:
    """Measure the effect of each marked word, and decay the targets of those without one."""
    assert network.sana is not None
    network.eval()
    with torch.no_grad():
        for indices in passes(examples, words_per_pass):
            some = [examples[index] for index in indices]
            shifts = network.shifts(some, network(some), [each.marks for each in _targets(some)])
            for target, shift in zip(_targets(some), shifts, strict=True):
                target.decay(shift, network.sana, number)


def _targets(examples: Examples) -> list[rounds.Target]:
    return [each.target for each in examples if each.target is not None]


def _accumulate(state: State, batch: Examples, words_per_pass: int) -> float:
    """Add up the batch's gradients over as many passes as it needs, and return its loss."""
    total = 0.0
    for indices in passes(batch, words_per_pass):
        examples = [batch[index] for index in indices]
        loss = state.network.loss(examples, state.network(examples)) * len(examples) / len(batch)
        state.note_memory()
        torch.autograd.backward(state.scaler.scale(loss))
        total += loss.item()
    return _finite(total)


def _update(state: State, learning_rate: float) -> None:
    state.optimiser.param_groups[0]["lr"] = learning_rate
    state.scaler.unscale_(state.optimiser)
    torch.nn.utils.clip_grad_norm_(state.network.parameters(), _MAX_GRADIENT_NORM)
    state.scaler.step(state.optimiser)
    state.scaler.update()
    state.optimiser.zero_grad()


def _schedule(step: int, steps: int, warmup: float) -> float:
    """Return the share of the highest learning rate: a linear rise, then a linear fall."""
    rising = math.ceil(warmup * steps)
    return (step + 1) / rising if step < rising else (steps - step) / (steps - rising)


def _finished(state: State, settings: Settings) -> bool:
    done = len(state.history)
    stalled = done >= settings.min_epochs and done - state.best_epoch >= settings.patience
    return done >= settings.epochs or stalled or _out_of_time(state.seconds, settings)


def _out_of_time(seconds: float, settings: Settings) -> bool:
    return 0 < settings.max_minutes * 60 <= seconds


def _finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise RationaleError(
            "The loss is no longer a finite number. Lower learning_rate or the loss weights, "
            "or set precision to fp32."
        )
    return loss


def _assess(
    state: State, dev: Examples, settings: Settings, train_loss: float, seconds: float
) -> Epoch:
    network, loss, outcomes = state.network.eval(), 0.0, []
    with torch.no_grad():
        for indices in passes(dev, settings.words_per_pass):
            examples = [dev[index] for index in indices]
            done = network(examples)
            loss += network.loss(examples, done).item() * len(examples) / len(dev)
            read = [replace(example, traced=False, cut_off=0) for example in examples]
            outcomes += [
                judge(example.document, prediction, network.variant.rule, with_eraser=False)
                for example, prediction in zip(read, network.predictions(read, done), strict=True)
            ]
    metrics = summarise(outcomes)
    return Epoch(
        number=len(state.history) + 1,
        train_loss=train_loss,
        dev_loss=_finite(loss),
        dev_document_f1=metrics["document_f1"],
        dev_token_f1=metrics["token_f1"],
        dev_map=metrics["map"],
        seconds=seconds,
    )


def predict(
    network: Network[Any], examples: Examples, words_per_pass: int, progress: Progress = silent
) -> list[Prediction]:
    network.eval()
    done: dict[int, Prediction] = {}
    with torch.no_grad():
        for indices in passes(examples, words_per_pass):
            progress("Scoring", len(done), len(examples))
            some = [examples[index] for index in indices]
            done.update(zip(indices, network.predictions(some, network(some)), strict=True))
    return [done[index] for index in range(len(examples))]
