"""How long work tells its caller where it stands."""

from collections.abc import Callable

# Called with the stage's name, the units done and the units in all. It may raise to cancel.
Progress = Callable[[str, float, float], None]


def silent(stage: str, done: float, total: float) -> None:
    """Report nothing."""
