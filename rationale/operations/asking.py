"""Ask a language model about a split, after saying where its text will go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.scores.findings import Findings
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import DEFAULT_RULE
from rationale.operations import storing
from rationale.options import Value
from rationale.progress import Progress, silent
from rationale.systems.language_model import key
from rationale.systems.language_model.cache import AnswerCache
from rationale.systems.language_model.prompt import Prompt, choose_examples, default_template
from rationale.systems.language_model.settings import Address, Asking
from rationale.systems.language_model.system import LanguageModel, spec_of
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.wording import plural
from rationale.workspace.run import Run
from rationale.workspace.spec import Prompted
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Question:
    """What the user chose. It never holds the key, so a job may store it."""

    dataset: str
    split: str
    model: str
    url: str
    documents: int = 0  # a fixed sample across the classes; 0 takes all
    template: str = ""  # empty for the dataset's default
    seed: int = 0
    options: Mapping[str, Value] = field(default_factory=dict)  # those of `Asking`


@dataclass(frozen=True)
class Plan:
    """What asking would send, and where. Making it sends nothing."""

    dataset: Dataset
    split: str
    documents: Sequence[Document]
    system: LanguageModel

    @cached_property
    def requests(self) -> int:
        return len(self.system.unanswered(self.system.requests(self.documents)))

    @property
    def needs_consent(self) -> bool:
        return bool(self.requests) and not self.system.address.is_loopback

    @property
    def statement(self) -> str:
        """Say how many requests will go where."""
        system, about = self.system, self.dataset.about
        if not self.requests:
            return "Every answer is stored already, so nothing will be sent."
        what = f"{plural(len(self.documents), 'document')} of {about.title} ({self.split})"
        if examples := len(system.prompt.examples):
            what += f" and {plural(examples, 'example')} from train"
        where = "on this machine" if system.address.is_loopback else "beyond this machine"
        stored = len(self.documents) * system.asking.samples - self.requests
        rest = f" The other {stored:,} answers need none." if stored else ""
        return (
            f"{plural(self.requests, 'request')} will go to {system.address}, {where}, with the "
            f"text of {what}.{rest}"
        )

    @property
    def warnings(self) -> list[str]:
        """Say what the user should weigh before the text leaves the machine."""
        about, found = self.dataset.about, []
        if self.needs_consent and about.restricted:
            found.append(
                f"{about.title} may not be passed on, and sending it to someone else's server "
                f"may break its terms: {about.licence} A model on this machine avoids that."
            )
        if self.needs_consent and not self.system.address.is_private:
            found.append("The address is not https, so the text will travel unencrypted.")
        return found


def plan(workspace: Workspace, question: Question, progress: Progress = silent) -> Plan:
    """Check the question, and return what asking it would do."""
    access.require_writing("Asking a language model")
    address, asking = Address.parse(question.url), Asking.parse(question.options)
    if not (model := question.model.strip()):
        raise RationaleError("Name the model, as the server calls it.")
    dataset, split = workspace.dataset(question.dataset, progress), question.split
    template = question.template.strip() or default_template(dataset)
    system = LanguageModel(
        model=model,
        address=address,
        prompt=Prompt(template, dataset.task, choose_examples(dataset, asking.examples)),
        asking=asking,
        seed=question.seed,
        cache=AnswerCache(workspace.answers, address, model),
        earlier_limits={
            int(run.record.options.get("answer_tokens", 0))
            for run in workspace.runs.of(dataset.id)
            if isinstance(run.record.spec, Prompted)
        },
    )
    documents = storing.scored_splits(dataset, only=split, sample=question.documents)[split]
    planned = Plan(dataset, split, documents, system)
    if planned.needs_consent:
        address.check_key(key.read())
    return planned


def ask(workspace: Workspace, plan: Plan, observer: Observer, *, consented: bool = False) -> Run:
    """Store the model's answers as a run. Those that it gave before are not asked for again."""
    if plan.needs_consent and not consented:
        raise RationaleError(f"Nothing was sent. {plan.statement} Agree to that first.", "yes")
    findings, dataset = Findings(), plan.dataset
    replies = plan.system.ask(plan.documents, observer.progress, keeping=True)
    observer.progress("Finding the quotes", 0, 1)
    found = plan.system.read(plan.documents, replies, findings)
    if all(each.scores is None and each.probabilities is None for each in found):
        raise RationaleError(
            f"No answer holds a class or quotes. {found[0].id}: {found[0].remarks[0]} Ask for "
            "JSON with a label and quotes, show examples, or try another model."
        )
    for each in found:
        findings.add("documents_without_class", each.id, each.probabilities is None)
    run = storing.store(
        workspace,
        dataset,
        Result(predictions={plan.split: found}, costs=Costs(hardware="unknown")),
        spec_of(plan.system, replies),
        DEFAULT_RULE,
        notices=findings.notices(for_record=True),
    )
    for notice in findings.notices():
        observer.notice(notice)
    return run
