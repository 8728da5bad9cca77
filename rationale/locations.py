"""Where the shipped files and the user's workspace are."""

import os
from pathlib import Path

from rationale.errors import RationaleError

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = (_PACKAGE / "_shipped").is_dir()

ROOT = _PACKAGE / "_shipped" if _IN_WHEEL else _PACKAGE.parent
SHIPPED_DATA = ROOT / "data"
SHIPPED_RUNS = ROOT / "checkpoints"


def typed(given: str | Path) -> Path:
    """Return the path that a user typed, with ~ expanded, or refuse what cannot be one."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111, since Path's own fails on "~data"
    try:
        path.exists()
    except OSError as error:
        raise RationaleError(
            f"The path {str(given)!r:.200} cannot be opened ({error.strerror}). Check it."
        ) from error
    return path


def default_home() -> Path:
    """Return `RATIONALE_HOME`, else `.rationale` in a checkout, else the user's data folder."""
    if chosen := os.environ.get("RATIONALE_HOME"):
        return typed(chosen).resolve()
    if not _IN_WHEEL:
        return ROOT / ".rationale"
    import platformdirs

    return platformdirs.user_data_path("rationale")
