"""The key for a language model's server. It stays in the environment, and is never stored."""

import hashlib
import os
from functools import cache

from rationale.errors import RationaleError

VARIABLE = "OPENAI_API_KEY"
_ROUNDS = 100_000
_MARK_BYTES = 5  # enough to tell a workspace's keys apart, and too few to find a key from


def read() -> str:
    """Return the key, or "" if none is set."""
    key = os.environ.get(VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise RationaleError(f"{VARIABLE} holds characters that no key has. Set it again.")
    return key


def mark() -> str:
    """Return a short hash that tells this key from others and may be stored, or "" without one."""
    return _hashed(os.environ.get(VARIABLE, "").strip())


@cache
def _hashed(key: str) -> str:
    return (
        key
        and hashlib.pbkdf2_hmac(
            "sha256", os.fsencode(key), b"rationale", _ROUNDS, _MARK_BYTES
        ).hex()
    )
