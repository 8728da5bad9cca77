"""Keep each answer as it comes, so that a stopped run resumes and nothing is paid for twice."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from rationale import atomic
from rationale.systems.language_model.settings import Address
from rationale.workspace.stored import DamageError, Stored


class Reply(Stored):
    text: str = ""
    failure: str = ""  # why the server gave no answer
    cut_off: bool = False  # the server stopped it at the limit of tokens
    answer_tokens: int = 0  # that limit; 0 if it was left to the server
    prompt_tokens: int = 0  # how many the model read; 0 if the server did not say
    model: str = ""  # the one that answered, as the server names it
    own_temperature: bool = False  # the model takes none

    def settles(self, answer_tokens: int) -> bool:
        """Say whether asking again, with this limit of tokens, could give nothing better."""
        if self.cut_off:
            return 0 < answer_tokens <= self.answer_tokens
        return bool(self.text.strip()) and not self.failure


def key_of(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


class AnswerCache:
    """One model's answers, each in a file named by a hash of its request. No prompt is kept."""

    def __init__(self, root: Path, address: Address, model: str) -> None:
        self._folder = root / key_of(address.url, model)

    @property
    def was_asked(self) -> bool:
        """Whether someone in this workspace has chosen to ask the model at this address."""
        return self._folder.is_dir()

    def allow(self, key_mark: str) -> None:
        """Note that the key with this mark is meant for this address."""
        atomic.write_text(self._folder / f"key-{key_mark}", "")

    def allows(self, key_mark: str) -> bool:
        return (self._folder / f"key-{key_mark}").exists()

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Wait until nobody else has this request under way, not even a cancelled job."""
        lock = self._folder / f".{key}.lock"
        with atomic.explained(self._folder), FileLock(lock):
            yield
        with suppress(OSError):
            lock.unlink()

    def get(self, key: str) -> Reply | None:
        path = self._folder / f"{key}.json"
        try:
            return Reply.read(path) if path.exists() else None
        except DamageError:  # it is asked for again, and replaced
            return None

    def put(self, key: str, reply: Reply) -> None:
        with atomic.explained(self._folder):
            reply.write(self._folder / f"{key}.json")
