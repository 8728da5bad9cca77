"""Keep each answer as it comes, so that a stopped run resumes and nothing is paid for twice."""

import hashlib
import json
from pathlib import Path

from rationale import atomic
from rationale.systems.language_model.settings import Address
from rationale.workspace.stored import DamageError, Stored


class Reply(Stored):
    text: str
    cut_off: bool = False  # the server stopped it at the limit of tokens


def key_of(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


class AnswerCache:
    """One model's answers, each in a file named by a hash of its request. No prompt is kept."""

    def __init__(self, root: Path, address: Address, model: str) -> None:
        self._folder = root / key_of(address.url, model)

    @property
    def has_answered(self) -> bool:
        """Whether this workspace has had any answer from the model at this address."""
        return self._folder.is_dir()

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str) -> Reply | None:
        path = self._folder / f"{key}.json"
        try:
            return Reply.read(path) if path.exists() else None
        except DamageError:  # it is asked for again, and replaced
            return None

    def put(self, key: str, reply: Reply) -> None:
        with atomic.explained(self._folder):
            reply.write(self._folder / f"{key}.json")
