"""A language model as a system, and what its runs can do."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rationale import access
from rationale.data.dataset import Fingerprint
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.scores import answers
from rationale.data.scores.answers import Answer
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.errors import RationaleError
from rationale.models.options import options_of
from rationale.progress import Progress, silent
from rationale.systems.language_model import key
from rationale.systems.language_model.cache import AnswerCache, Reply, key_of
from rationale.systems.language_model.context import shortened
from rationale.systems.language_model.prompt import Message, Prompt
from rationale.systems.language_model.settings import Address, Asking
from rationale.systems.system import Abilities, Description, Kind, System, Use
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

NAME = "language-model"  # of the kind of system, and of its runs' variant
_SHORTENED = (
    "the server read only {:,} tokens of the prompt; use fewer examples, or enlarge its context, "
    "as with OLLAMA_CONTEXT_LENGTH"
)


@dataclass(frozen=True)
class Request:
    """One sample of one document."""

    key: str
    messages: Sequence[Message]
    stored: Reply | None  # from an earlier try, whether it settles the request or not


@dataclass(frozen=True, kw_only=True)
class LanguageModel:
    model: str
    address: Address
    prompt: Prompt
    asking: Asking
    seed: int  # tells one draw of samples from another; it is not sent
    cache: AnswerCache
    earlier_limits: Collection[int] = ()  # the values of answer_tokens in the workspace's runs

    def requests(self, documents: Sequence[Document]) -> list[Request]:
        """Return each document's requests in turn, with what is stored for them."""
        every = [
            self._request(messages, sample)
            for messages in map(self.prompt.messages, documents)
            for sample in range(self.asking.samples)
        ]
        return _checked_for_length(every)

    def _request(self, messages: Sequence[Message], sample: int) -> Request:
        temperature = self.asking.temperature
        content = {"model": self.model, "messages": messages, "temperature": temperature}
        draw = sample, self.seed if temperature else 0
        name = key_of(content, *draw)
        found = [self.cache.get(name)]
        # Up to format 2, the limit of tokens was part of an answer's key.
        for limit in sorted({self.asking.answer_tokens, *self.earlier_limits} - {0}):
            if reply := self.cache.get(key_of(content | {"max_tokens": limit}, *draw)):
                found.append(reply.model_copy(update={"answer_tokens": limit}))
        best = max(
            filter(None, found),
            key=lambda each: (each.settles(0), self._settles(each)),
            default=None,
        )
        return Request(name, messages, best)

    def _settles(self, reply: Reply | None) -> bool:
        return reply is not None and reply.settles(self.asking.answer_tokens)

    def unanswered(self, requests: Sequence[Request]) -> list[Request]:
        """Return the requests that would have to be sent, each once, the untried ones first."""
        distinct = {each.key: each for each in requests if not self._settles(each.stored)}
        return sorted(distinct.values(), key=lambda each: each.stored is not None)

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        replies = self.ask(documents, progress, keeping=False)
        return self.read(documents, replies, Findings())

    def ask(self, documents: Sequence[Document], progress: Progress, keeping: bool) -> list[Reply]:
        """Return each document's replies in turn. With `keeping`, new ones enter the cache."""
        requests, fresh = self.requests(documents), dict[str, Reply]()
        if keeping:
            self.cache.allow(key.mark())
        if unanswered := self.unanswered(requests):
            from rationale.systems.language_model.server import Server

            # A stored run must not take today's key to the server that it asked with another.
            secret = key.read() if self.cache.allows(key.mark()) else ""
            server = Server(self.address, self.model, self.asking, secret)

            def fetch(request: Request) -> None:
                with self.cache.claim(request.key) if keeping else nullcontext():
                    reply = self.cache.get(request.key)
                    if reply is None or not self._came_meanwhile(reply, request):
                        reply = server.ask(request.messages, failed_before=bool(request.stored))
                        if keeping:
                            self.cache.put(request.key, reply)
                fresh[request.key] = reply

            server.side_by_side([partial(fetch, each) for each in unanswered], progress)
        requests = [replace(each, stored=fresh.get(each.key, each.stored)) for each in requests]
        return [each.stored or Reply() for each in _checked_for_length(requests)]

    def _came_meanwhile(self, reply: Reply, request: Request) -> bool:
        """Say whether a stored reply is new, and not the one that was found to be shortened."""
        known = request.stored or Reply()
        is_shortened = bool(known.failure) and known.prompt_tokens == reply.prompt_tokens > 0
        return self._settles(reply) and not is_shortened

    def read(
        self, documents: Sequence[Document], replies: Sequence[Reply], findings: Findings
    ) -> list[Prediction]:
        """Return a prediction for each document, or refuse replies that hold no answer at all."""
        given, samples = list(map(_answer, replies)), self.asking.samples
        if all(each.failure or each.cut_off for each in given):
            cause = given[0].failure or "cut off at the limit of tokens; raise answer_tokens"
            raise RationaleError(f"No answer came from {self.address} ({cause}).")
        by_document = [given[at : at + samples] for at in range(0, len(given), samples)]
        if samples > 1 and all(len({each.text for each in own}) == 1 for own in by_document):
            findings.add("samples_alike", documents[0].id)
        classes = Classes(self.prompt.task)
        pairs = zip(documents, by_document, strict=True)
        return [answers.predict(document, own, classes, findings) for document, own in pairs]


def _checked_for_length(requests: Sequence[Request]) -> list[Request]:
    """Turn each answer to a prompt that the server shortened into a failure."""
    checked = list(requests)
    counts = [each.stored.prompt_tokens if each.stored else 0 for each in requests]
    for at, is_short in enumerate(shortened([each.messages for each in requests], counts)):
        if is_short:
            failed = Reply(failure=_SHORTENED.format(counts[at]), prompt_tokens=counts[at])
            checked[at] = replace(requests[at], stored=failed)
    return checked


def _answer(reply: Reply) -> Answer:
    if reply.cut_off:  # what can be read of it may be a draft, or half of the quotes
        return Answer(text=reply.text, cut_off=True)
    if reply.failure or not reply.text.strip():
        return Answer(failure=reply.failure or "the answer is empty")
    return answers.parse(reply.text)


def record_fields(system: LanguageModel, replies: Sequence[Reply]) -> dict[str, Any]:
    """Return the fields of a run's record. They hold no key, and none of the corpus' text."""
    examples = system.prompt.examples
    where = {"model": system.model, "url": system.address.url, "template": system.prompt.template}
    details = {
        "answered_by": sorted({each.model for each in replies} - {""}),
        "own_temperature": any(each.own_temperature for each in replies),
    }
    return {
        "system": NAME,
        "variant": NAME,
        "encoder": None,
        "mode": "prompted",
        "seed": system.seed,
        "options": where | system.asking.recorded(),
        "details": details,
        "uses_word_labels": bool(examples),
        "annotated_documents": [example.id for example in examples],
        "training_evidence": _fingerprint(examples),
    }


def _fingerprint(examples: Sequence[Document]) -> str | None:
    found = Fingerprint.of(examples)
    return f"{found.words[:10]}{found.evidence[:10]}" if examples else None


def _asking(record: RunRecord) -> Asking:
    names = {each.name for each in options_of(Asking())}
    return Asking.parse({name: each for name, each in record.options.items() if name in names})


def _cache(workspace: Workspace, record: RunRecord) -> AnswerCache:
    address = Address(str(record.options.get("url")))
    return AnswerCache(workspace.answers, address, str(record.options.get("model")))


def _describe(record: RunRecord) -> Description:
    model, samples = str(record.options.get("model")), record.options.get("samples", 1)
    answered_by: Any = record.details.get("answered_by")
    setup = f"{' and '.join(map(str, answered_by or [model]))}, prompted"
    if examples := len(record.annotated_documents):
        setup += f" with {examples} examples"
    if record.details.get("own_temperature"):
        setup += ", at its own temperature"
    return Description(
        title=Path(model).name or model,
        summary="A language model, asked for the class and for quotes that support it.",
        details=("quotes" if samples == 1 else f"quotes, {samples} samples",),
        setup=setup,
    )


def _abilities(workspace: Workspace, run: Run) -> Abilities:
    record, why_not = run.record, ""
    url = str(record.options.get("url"))
    if access.is_read_only():
        why_not = "A read-only server never asks a language model."
    # A run from elsewhere must not choose where this user's text and key are sent.
    elif not _cache(workspace, record).was_asked:
        why_not = (
            f"The run {run.id} asked a model at {url}, which this workspace has never asked. To "
            "use it on new text, first ask it about one document, on the Runs page."
        )
    measured = (run.stored_metrics(split)["document_accuracy"] for split in record.fingerprints)
    return Abilities(
        word_scores=True,
        probabilities=any(each is not None for each in measured),
        why_not=why_not,
        task=record.task,
        slow=True,
        sends_text_to=url,
    )


def _open(workspace: Workspace, run: Run, use: Use) -> System:
    record, examples = run.record, []
    if record.annotated_documents:
        train = workspace.datasets.open(record.dataset_id).split("train")
        examples = [train.find(id) for id in record.annotated_documents]
    if _fingerprint(examples) != record.training_evidence:
        raise RationaleError(
            f"The examples that {run.id} showed its model have changed since. Ask the model again."
        )
    return LanguageModel(
        model=str(record.options.get("model")),
        address=Address.parse(str(record.options.get("url"))),
        prompt=Prompt(str(record.options.get("template")), record.task, examples),
        asking=_asking(record),
        seed=record.seed,
        cache=_cache(workspace, record),
    )


KIND = Kind(describe=_describe, abilities=_abilities, open=_open)
