"""Which model is asked, where, and how."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from urllib.parse import urlsplit

from rationale import access
from rationale.errors import RationaleError
from rationale.options import Value, filled, option
from rationale.systems.language_model import key

_OF_THE_CONNECTION = ("concurrency", "timeout")  # they change no answer


@dataclass(frozen=True, kw_only=True)
class Asking:
    samples: int = option(
        1,
        "The answers for each document. A word's score is the share of them that quote it.",
        low=1,
        high=100,
    )
    examples: int = option(
        0, "Documents of train that are shown first, with their labels and evidence.", high=50
    )
    temperature: float = option(
        0.0, "Unless you set it, 0 for one sample and 1 for several.", high=2
    )
    answer_tokens: int = option(
        0, "Where an answer is cut off. 0 leaves it to the server.", label="Longest answer (tokens)"
    )
    concurrency: int = option(
        4, "The requests that are sent side by side.", label="Requests at once", low=1, high=64
    )
    timeout: float = option(
        600.0, "How long an answer is waited for.", label="Timeout (s)", low=0.1, high=3600
    )

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> "Asking":
        """Return the options, and refuse an unknown option or value."""
        asking = filled(cls, given)
        if asking.samples > 1 and "temperature" not in given:
            return replace(asking, temperature=1.0)
        if asking.samples > 1 and not asking.temperature:
            raise RationaleError(
                "At a temperature of 0 all samples are alike. Raise it, or ask for one sample."
            )
        return asking

    @property
    def has_usual_temperature(self) -> bool:
        return self.temperature == float(self.samples > 1)

    def recorded(self) -> dict[str, Value]:
        return {name: each for name, each in asdict(self).items() if name not in _OF_THE_CONNECTION}


@dataclass(frozen=True)
class Address:
    """The base address of an OpenAI-compatible server."""

    url: str

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Return the address. A refusal never repeats it, since it may hold a key."""
        url = text.strip().rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(url)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or not url.isprintable() or " " in url or "\\" in url:
            raise RationaleError(
                "The server's address must start with http:// or https://, as in "
                "http://localhost:8000/v1."
            )
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise RationaleError(
                "The server's address is stored with the run, so it may hold no password and no "
                f"parameters. Put the key in the variable {key.VARIABLE}."
            )
        return cls(url)

    @property
    def is_loopback(self) -> bool:
        return access.is_loopback(urlsplit(self.url).hostname)

    @property
    def is_private(self) -> bool:
        """Whether nobody on the way can read what is sent."""
        return self.is_loopback or urlsplit(self.url).scheme == "https"

    def check_key(self, secret: str) -> None:
        """Refuse to send a key where others could read it."""
        if secret and not self.is_private:
            raise RationaleError(
                f"{self} is not https, so others could read the key in {key.VARIABLE}. Nothing "
                "was sent. Use https or an SSH tunnel, or unset the variable if the server needs "
                "no key."
            )

    def __str__(self) -> str:
        return self.url
