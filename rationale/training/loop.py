"""The one training loop, for every variant and both modes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from rationale.data.prediction import Prediction, Scores
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.evaluation.metrics import judge, summarise
from rationale.models.settings import Settings
from rationale.progress import Progress, silent
from rationale.sana import rounds
from rationale.training.batching import Examples, batches, passes
from rationale.training.device import Stopwatch, lacks_memory
from rationale.training.network import Network, Pass
from rationale.training.observer import Observer
from rationale.training.state import State

_ADAM_EPSILON = 1e-7
_MAX_GRADIENT_NORM = 1.0
_REGROWTH = 1.05  # of the passes with each step, after a lack of memory has halved them

Found = TypeVar("Found")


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
    state = State(network, optimiser, scaler, _targets(marked), settings, checkpoint)
    state.memory_of_others = network.device.restart_peak(network)
    state.restore()
    if state.history:
        observer.epoch(state.history, network)
    network.settle_in([*train, *dev])
    stepper = _Stepper(state, observer.notice)
    steps_per_epoch = math.ceil(len(train) / settings.batch_size)
    steps = settings.epochs * steps_per_epoch

    while state.losses or not _finished(state, settings):
        # Seeding each epoch afresh lets a resumed run draw what an unbroken one would.
        torch.manual_seed(np.random.SeedSequence([seed, len(state.history)]).generate_state(1)[0])
        watch, drawn = Stopwatch(network.device), batches(train, settings)
        if state.losses:
            torch.set_rng_state(state.random)
        elif network.sana and (number := rounds.round_after(len(state.history), network.sana)):
            sana_round(network, marked, number, settings.words_per_pass)
        network.train()
        for indices in drawn[len(state.losses) :]:
            step = len(state.history) * steps_per_epoch + len(state.losses)
            observer.progress("Training", step, steps)
            loss = stepper.gradients([train[index] for index in indices])
            _update(state, settings.learning_rate * _schedule(step, steps, settings.warmup))
            state.end_step(loss, watch.seconds())
            watch = Stopwatch(network.device)  # so that saving is not timed
            observer.step((step + 1) / steps_per_epoch, loss)
            if _out_of_time(state.seconds + state.running_seconds, settings):
                break
        epoch = _assess(state, dev, settings, float(np.mean(state.losses)), state.running_seconds)
        state.end_epoch(replace(epoch, share=len(state.losses) / steps_per_epoch))
        observer.epoch(state.history, network)

    network.load_state_dict(state.best_weights)
    return state


def sana_round(network: Network[Any], examples: Examples, number: int, words_per_pass: int) -> None:
    """Measure the effect of each marked word, and decay the targets of those without one."""
    assert network.sana is not None

    def measured(some: Examples, done: Pass) -> list[Scores]:
        return network.shifts(some, done, [each.marks for each in _targets(some)])

    shifts = read(network, examples, words_per_pass, measured)
    for target, shift in zip(_targets(examples), shifts, strict=True):
        target.decay(shift, network.sana, number)


def _targets(examples: Examples) -> list[rounds.Target]:
    return [each.target for each in examples if each.target is not None]


class _Stepper:
    """Computes each step's gradients, in passes that are as large as memory allows."""

    def __init__(self, state: State, notice: Callable[[str], None]) -> None:
        self._state, self._notice = state, notice
        self._words, self._has_lacked = math.inf, False

    def gradients(self, batch: Examples) -> float:
        """Add up the batch's gradients and return its loss. If memory runs out, start again."""
        if self._words != (asked := self._state.settings.words_per_pass):
            self._words = min(asked, self._words * _REGROWTH, self._state.network.most_words())
        while True:
            examples, losses = batch, []
            try:
                for indices in passes(batch, int(self._words)):
                    examples = [batch[index] for index in indices]
                    losses.append(self._backward(examples, len(examples) / len(batch)))
            except (MemoryError, RuntimeError) as error:
                if not (lacks_memory(error) and self._make_room(examples)):
                    raise
                self._state.optimiser.zero_grad()
            else:
                return _finite(torch.stack(losses).sum().item())

    def _backward(self, examples: Examples, share: float) -> torch.Tensor:
        network = self._state.network
        loss = network.loss(examples, network(examples)) * share
        self._state.note_memory()
        torch.autograd.backward(self._state.scaler.scale(loss))
        return loss.detach()

    def _make_room(self, too_many: Examples) -> bool:
        """Change what leaves the step's result as it is. Return False if nothing is left."""
        if len(too_many) == 1:
            if changed := self._state.network.recompute_activations():
                self._notice("One document did not fit in memory, so gradient_checkpointing is on.")
            return changed
        if not self._has_lacked:
            self._notice(
                "Memory ran out, so passes hold fewer words where they must. Each step still "
                f"learns from {self._state.settings.batch_size} documents."
            )
        self._has_lacked = True
        self._words = len(too_many) * max(each.words for each in too_many) / 2
        return True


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
    network = state.network

    def judged(some: Examples, done: Pass) -> list[tuple[float, Any]]:
        loss, rule = network.loss(some, done).item(), network.variant.rule
        plain = [replace(example, traced=False, cut_off=0) for example in some]
        pairs = zip(plain, network.predictions(plain, done), strict=True)
        return [(loss, judge(e.document, found, rule, with_eraser=False)) for e, found in pairs]

    losses, outcomes = zip(*read(network, dev, settings.words_per_pass, judged), strict=True)
    metrics = summarise(outcomes)
    return Epoch(
        number=len(state.history) + 1,
        train_loss=train_loss,
        dev_loss=_finite(float(np.mean(losses))),
        dev_document_f1=metrics["document_f1"],
        dev_token_f1=metrics["token_f1"],
        dev_map=metrics["map"],
        seconds=seconds,
    )


def predict(
    network: Network[Any], examples: Examples, words_per_pass: int, progress: Progress = silent
) -> list[Prediction]:
    return read(network, examples, words_per_pass, network.predictions, progress)


@torch.no_grad()
def read(
    network: Network[Any],
    examples: Examples,
    words_per_pass: int,
    take: Callable[[Examples, Pass], Sequence[Found]],
    progress: Progress = silent,
) -> list[Found]:
    """Return what `take` makes of each example's pass. One that lacks memory is halved."""
    network.eval()
    found: dict[int, Found] = {}
    pending = list(passes(examples, words_per_pass))[::-1]
    while pending:
        progress("Scoring", len(found), len(examples))
        indices = pending.pop()
        some = [examples[index] for index in indices]
        try:
            found.update(zip(indices, take(some, network(some)), strict=True))
        except (MemoryError, RuntimeError) as error:
            if len(some) == 1 or not lacks_memory(error):
                raise
            pending += [indices[::2], indices[1::2]]
    return [found[index] for index in range(len(examples))]
