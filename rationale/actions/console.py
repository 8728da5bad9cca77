"""Show how an action goes, on stderr."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from tqdm import tqdm

from rationale.actions.results import cell
from rationale.evaluation.costs import Epoch
from rationale.training.observer import Observer

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
_SECONDS_BEFORE_A_BAR = 0.5


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def in_a_command() -> AbstractContextManager[Observer]:
    return _observing(say)


def in_python() -> AbstractContextManager[Observer]:
    return _observing(partial(warnings.warn, stacklevel=2))


@contextmanager
def _observing(notice: Callable[[str], None]) -> Iterator[Observer]:
    """Yield an observer with a bar on a terminal or in a notebook, and else a line a stage."""
    has_bar = sys.stderr.isatty() or "ipykernel" in sys.modules
    current, bar = None, tqdm(disable=True)

    def progress(stage: str, done: float, total: float) -> None:
        nonlocal current, bar
        if stage != current:
            current = stage
            bar.close()
            if has_bar:
                delay = _SECONDS_BEFORE_A_BAR
                bar = tqdm(desc=stage, total=total or 1, bar_format=_BAR, leave=False, delay=delay)
            else:
                say(stage)
        bar.update(done - bar.n)

    try:
        yield Observer(progress=progress, epoch=_say_epoch, notice=notice, say=say)
    finally:
        bar.close()


def _say_epoch(history: Sequence[Epoch], network: object) -> None:
    last = history[-1]
    say(
        f"Epoch {last.number}: loss {last.train_loss:.3f}, dev loss {last.dev_loss:.3f}, "
        f"dev document F1 {cell(last.dev_document_f1)}, dev MAP {cell(last.dev_map)}"
    )
