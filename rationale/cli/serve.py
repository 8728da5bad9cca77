"""`rationale app`: start the dashboard from any folder."""

import os
import socket
import subprocess
import sys
import tomllib
from dataclasses import dataclass

import psutil

from rationale import access
from rationale.actions.action import Action
from rationale.errors import RationaleError
from rationale.locations import ROOT
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

_EVERY_ADDRESS = ("0.0.0.0", "::")


@dataclass(frozen=True, kw_only=True)
class Serve(Action):
    """Start the dashboard. If others can reach it, writing needs a token in RATIONALE_TOKEN."""

    command = "app"

    port: int = option(8501, "The port.", low=1, high=65535)
    host: str = option("127.0.0.1", "The address to listen on. 0.0.0.0 is all.")
    read_only: bool = option(False, "For a class: nobody can change anything.")
    allow_host: tuple[str, ...] = option((), "A further name that viewers use, such as a proxy's.")
    notes: bool = option(False, "Show your notes to the viewers of a read-only app.")
    restricted_text: bool = option(False, "Show text such as FCE's, even without a token.")

    def run(self, workspace: Workspace, observer: Observer) -> None:
        switches = {
            access.READ_ONLY: self.read_only,
            access.SHOW_NOTES: self.notes,
            access.SHOW_RESTRICTED_TEXT: self.restricted_text,
        }
        os.environ.update({variable: "1" for variable, chosen in switches.items() if chosen})
        config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
        server = config["server"]
        server |= {"port": self.port, "address": self.host}
        server["allowedHosts"] = list(
            dict.fromkeys([*server["allowedHosts"], *_names(self.host), *self.allow_host])
        )
        if access.token() is None and access.is_exposed(self.host, server["allowedHosts"]):
            _open_to_anyone(workspace, observer)
        command = [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            str(ROOT / "app.py"),
            *_flags(config, ""),
        ]
        if os.name == "nt":  # there, exec returns to the prompt and splits paths at their spaces
            sys.exit(subprocess.call(command))
        os.execv(sys.executable, command)


def _open_to_anyone(workspace: Workspace, observer: Observer) -> None:
    """Refuse an app that anyone could change, and say what a read-only one keeps back."""
    if not access.is_read_only():
        raise RationaleError(
            "Others could reach this app and change your workspace. Add --read-only, or set "
            f"{access.TOKEN} to a secret token of at least {access.SHORTEST_TOKEN} characters, "
            "which the app will ask for."
        )
    stored = [entry.record.about for entry in workspace.datasets.entries() if entry.record]
    os.environ[access.PUBLIC] = "1"
    for about in stored:
        if about.restricted and access.hides_restricted_text():
            observer.notice(
                f"Viewers will not see the text of {about.title}. {about.licence} If they have "
                "accepted its licence, set a token or add --restricted-text."
            )


def _names(host: str) -> list[str]:
    """Return the names by which a viewer's browser may ask for this machine."""
    if access.is_loopback(host):
        return [host]
    own = [socket.gethostname(), f"{socket.gethostname()}.local", socket.getfqdn()]
    if host not in _EVERY_ADDRESS:
        return [host, *own]
    cards = psutil.net_if_addrs().values()
    return own + [each.address for card in cards for each in card if each.family == socket.AF_INET]


def _flags(setting: object, name: str) -> list[str]:
    """Return the settings as flags, which outrank any other Streamlit configuration."""
    if isinstance(setting, dict):
        return [flag for key, each in setting.items() for flag in _flags(each, f"{name}.{key}")]
    return [
        f"--{name[1:]}={each}" for each in (setting if isinstance(setting, list) else [setting])
    ]
