"""A language model as a system, and what its runs can do."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from rationale import access
from rationale.data.dataset import Fingerprint
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.scores import answers
from rationale.data.scores.answers import Answer
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.errors import RationaleError
from rationale.progress import Progress, silent
from rationale.systems.language_model import key
from rationale.systems.language_model.cache import AnswerCache, Reply, key_of
from rationale.systems.language_model.context import shortened
from rationale.systems.language_model.prompt import Message, Prompt
from rationale.systems.language_model.settings import Address, Asking
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Prompted
from rationale.workspace.workspace import Workspace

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


def spec_of(system: LanguageModel, replies: Sequence[Reply]) -> Prompted:
    """Return what a run records of the model. It holds no key, and none of the corpus' text."""
    examples = system.prompt.examples
    return Prompted(
        model_name=system.model,
        url=system.address.url,
        template=system.prompt.template,
        seed=system.seed,
        options=system.asking.recorded(),
        answered_by=sorted({each.model for each in replies} - {""}),
        own_temperature=any(each.own_temperature for each in replies),
        uses_word_labels=bool(examples),
        annotated_documents=[example.id for example in examples],
        training_evidence=_fingerprint(examples),
    )


def _fingerprint(examples: Sequence[Document]) -> str | None:
    found = Fingerprint.of(examples)
    return f"{found.words[:10]}{found.evidence[:10]}" if examples else None


def why_not(workspace: Workspace, run: str, spec: Prompted) -> str:
    """Return why a run's model may not be asked about new text, or "" if it may."""
    if access.is_read_only():
        return "A read-only server never asks a language model."
    # A run from elsewhere must not choose where this user's text and key are sent.
    if AnswerCache(workspace.answers, Address(spec.url), spec.model_name).was_asked:
        return ""
    return (
        f"The run {run} asked a model at {spec.url}, which this workspace has never asked. To "
        "use it on new text, first ask it about one document, on the Runs page."
    )


def reopen(workspace: Workspace, record: RunRecord, spec: Prompted) -> LanguageModel:
    examples = []
    if spec.annotated_documents:
        train = workspace.datasets.open(record.dataset_id).split("train")
        examples = [train.find(id) for id in spec.annotated_documents]
    if _fingerprint(examples) != spec.training_evidence:
        raise RationaleError(
            f"The examples that {record.id} showed its model have changed since. Ask the model "
            "again."
        )
    return LanguageModel(
        model=spec.model_name,
        address=Address.parse(spec.url),
        prompt=Prompt(spec.template, record.task, examples),
        asking=Asking.parse(spec.options),
        seed=spec.seed,
        cache=AnswerCache(workspace.answers, Address(spec.url), spec.model_name),
    )
