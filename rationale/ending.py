"""End a process of our own without delay."""

import atexit
import gc


def skip_last_collection() -> None:
    """Spare Python its walk, at exit, through all objects: with torch, more than half a second."""
    atexit.register(gc.freeze)
