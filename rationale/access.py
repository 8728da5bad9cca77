"""Who may change what. Whatever writes to the workspace, or reads a user's path, asks here."""

import ipaddress
import os

from rationale.errors import RationaleError

READ_ONLY = "RATIONALE_READ_ONLY"
TOKEN = "RATIONALE_TOKEN"
SHORTEST_TOKEN = 12


def is_read_only() -> bool:
    return os.environ.get(READ_ONLY, "").lower() not in ("", "0", "false", "no")


def require_writing(action: str) -> None:
    if is_read_only():
        raise RationaleError(
            f"{action} is turned off, since this copy of Rationale is read-only. Ask whoever "
            "runs it, or use a copy of your own."
        )


def token() -> str | None:
    given = os.environ.get(TOKEN, "")
    return given if len(given) >= SHORTEST_TOKEN else None


def is_loopback(host: str | None) -> bool:
    """Return whether only this machine can reach a host. No host at all means every address."""
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
