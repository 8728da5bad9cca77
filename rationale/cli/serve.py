"""`rationale app`: start the dashboard from any folder."""

import os
import sys
import tomllib
from typing import Annotated

import typer

from rationale.locations import ROOT


def serve(port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 8501) -> None:
    """Start the dashboard on this machine's loopback address."""
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    flags = [f"--server.port={port}", *_flags(config, "")]
    os.execv(
        sys.executable, [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), *flags]
    )


def _flags(setting: object, name: str) -> list[str]:
    """Flags outrank any other Streamlit configuration on the machine."""
    if isinstance(setting, dict):
        return [flag for key, each in setting.items() for flag in _flags(each, f"{name}.{key}")]
    return [
        f"--{name[1:]}={each}" for each in (setting if isinstance(setting, list) else [setting])
    ]
