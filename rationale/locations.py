"""Where the shipped files and the user's workspace are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = (_PACKAGE / "_shipped").is_dir()

ROOT = _PACKAGE / "_shipped" if _IN_WHEEL else _PACKAGE.parent
SHIPPED_DATA = ROOT / "data"
SHIPPED_RUNS = ROOT / "checkpoints"


def default_home() -> Path:
    """Return `RATIONALE_HOME`, else `.rationale` in a checkout, else the user's data folder."""
    if chosen := os.environ.get("RATIONALE_HOME"):
        return Path(chosen).expanduser().resolve()
    if not _IN_WHEEL:
        return ROOT / ".rationale"
    import platformdirs

    return platformdirs.user_data_path("rationale")
