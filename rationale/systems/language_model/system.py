"""A language model as a system, and what its runs can do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
from rationale.systems.language_model.cache import AnswerCache, Reply, key_of
from rationale.systems.language_model.prompt import Prompt
from rationale.systems.language_model.settings import Address, Asking
from rationale.systems.system import Abilities, Description, Kind, System, Use
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

NAME = "language-model"  # of the kind of system, and of its runs' variant


@dataclass(frozen=True, kw_only=True)
class LanguageModel:
    model: str
    address: Address
    prompt: Prompt
    asking: Asking
    seed: int  # tells one draw of samples from another; it is not sent
    cache: AnswerCache

    def requests(self, document: Document) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the key and the content of each sample's request."""
        asking = self.asking
        request = {
            "model": self.model,
            "messages": self.prompt.messages(document),
            "temperature": asking.temperature,
            **({"max_tokens": asking.answer_tokens} if asking.answer_tokens else {}),
        }
        for sample in range(asking.samples):
            yield key_of(request, sample, self.seed if asking.temperature else 0), request

    def unanswered(self, documents: Sequence[Document]) -> dict[str, dict[str, Any]]:
        """Return the requests that would have to be sent, by key."""
        every = (pair for document in documents for pair in self.requests(document))
        return {key: request for key, request in every if key not in self.cache}

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        return self.ask(documents, Findings(), progress, keeping=False)

    def ask(
        self, documents: Sequence[Document], findings: Findings, progress: Progress, keeping: bool
    ) -> list[Prediction]:
        """Return a prediction for each document. With `keeping`, new answers enter the cache."""
        replies: dict[str, Reply] = {}

        def keep(key: str, reply: Reply) -> None:
            replies[key] = reply
            if keeping:
                self.cache.put(key, reply)

        failures = {}
        if unanswered := self.unanswered(documents):
            from rationale.systems.language_model.server import Server

            failures = Server(self.address, self.asking).ask_all(unanswered, keep, progress)

        def answer(key: str) -> Answer:
            if (reply := replies.get(key) or self.cache.get(key)) is None:
                return Answer(failure=failures.get(key, "the stored answer is gone"))
            return replace(answers.parse(reply.text), cut_off=reply.cut_off)

        progress("Finding the quotes", 0, 1)
        given = [[answer(key) for key, _ in self.requests(document)] for document in documents]
        if all(each.failure for own in given for each in own):
            raise RationaleError(
                f"No answer came from {self.address} ({given[0][0].failure}). Check the server, "
                "its address and the model's name."
            )
        if self.asking.samples > 1 and all(len({each.text for each in own}) == 1 for own in given):
            findings.add("samples_alike", documents[0].id)
        classes = Classes(self.prompt.task)
        pairs = zip(documents, given, strict=True)
        return [answers.predict(document, own, classes, findings) for document, own in pairs]


def record_fields(system: LanguageModel) -> dict[str, Any]:
    """Return the fields of a run's record. They hold no key, and none of the corpus' text."""
    examples = system.prompt.examples
    where = {"model": system.model, "url": system.address.url, "template": system.prompt.template}
    return {
        "system": NAME,
        "variant": NAME,
        "encoder": None,
        "mode": "prompted",
        "seed": system.seed,
        "options": where | system.asking.recorded(),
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
    examples = len(record.annotated_documents)
    return Description(
        title=Path(model).name or model,
        summary="A language model, asked for the class and for quotes that support it.",
        details=("quotes" if samples == 1 else f"quotes, {samples} samples",),
        setup=f"{model}, prompted" + f" with {examples} examples" * bool(examples),
    )


def _abilities(workspace: Workspace, run: Run) -> Abilities:
    record, why_not = run.record, ""
    url = str(record.options.get("url"))
    if access.is_read_only():
        why_not = "A read-only server never asks a language model."
    # A run from elsewhere must not choose where this user's text and key are sent.
    elif not _cache(workspace, record).has_answered:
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
