"""Who may see and change what. Whatever writes, or reads a user's path, asks here first."""

import ipaddress
import os
from collections.abc import Collection

from rationale.errors import RationaleError

READ_ONLY = "RATIONALE_READ_ONLY"
TOKEN = "RATIONALE_TOKEN"
SHOW_NOTES = "RATIONALE_SHOW_NOTES"
SHOW_RESTRICTED_TEXT = "RATIONALE_SHOW_RESTRICTED_TEXT"
PUBLIC = "RATIONALE_PUBLIC"  # the app sets it when others can reach it without a token
SHORTEST_TOKEN = 12


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no")


def is_read_only() -> bool:
    return _is_set(READ_ONLY) or _is_set(PUBLIC)


def hides_notes() -> bool:
    return is_read_only() and not _is_set(SHOW_NOTES)


def hides_restricted_text() -> bool:
    return _is_set(PUBLIC) and not _is_set(SHOW_RESTRICTED_TEXT)


def require_writing(action: str) -> None:
    if is_read_only():
        raise RationaleError(
            f"{action} is turned off, since this copy of Rationale is read-only. Ask whoever "
            "runs it, or use a copy of your own."
        )


def token() -> str | None:
    """Return the token, if one is set. One that is too short is refused, and never ignored."""
    given = os.environ.get(TOKEN, "")
    if 0 < len(given) < SHORTEST_TOKEN:
        raise RationaleError(
            f"{TOKEN} is too short. Start the app with one of at least {SHORTEST_TOKEN} characters."
        )
    return given or None


def is_loopback(host: str | None) -> bool:
    """Return whether only this machine can reach a host. No host at all means every address."""
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def is_exposed(address: str | None, allowed_hosts: Collection[str]) -> bool:
    """Return whether others can reach a server, directly or by a proxy. No hosts allows any."""
    return not allowed_hosts or not all(map(is_loopback, [address, *allowed_hosts]))
