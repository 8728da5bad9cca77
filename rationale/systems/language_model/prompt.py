"""Fill a template with a document, after any examples from train."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import across_classes, shuffled
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.evaluation.spans import runs

Message = dict[str, str]  # a role, and its content

_PLACEHOLDER = re.compile(r"\{(\w+)\}")  # other braces, such as JSON's, stay as they are
_LONGEST_TEMPLATE = 20_000
_REQUEST = (
    "Choose one class: {classes}. Then quote the words or short phrases that are the evidence, "
    "exactly as they are written. Answer with JSON alone, in this shape:\n"
    '{"label": "the class", "quotes": ["a quote", "another quote"]}'
)


def default_template(dataset: Dataset) -> str:
    """Return the template that suits a dataset. That of a built-in one says what evidence is."""
    about = dataset.about
    query = f"{about.query_name}: {{query}}" if about.has_query else ""
    paragraphs = [about.prompt, query, "Text: {text}", _REQUEST]
    return "\n\n".join(filter(None, paragraphs))


def choose_examples(dataset: Dataset, count: int) -> list[Document]:
    """Return labelled and annotated documents of train, across the classes. They never vary."""
    if not count:
        return []
    train = dataset.split("train")
    usable = [
        position
        for position, (_, evidence) in enumerate(train.sizes())
        if evidence is not None and train.labels[position] is not None
    ]
    if len(usable) < count:
        raise RationaleError(
            f"The train split of {dataset.name} has {len(usable)} documents with a label and "
            f"annotated evidence, and {count} examples were asked for. Ask for fewer."
        )
    drawn = across_classes([train.ids[n] for n in usable], [train.labels[n] for n in usable], count)
    return shuffled(train[usable[n]] for n in drawn)


@dataclass(frozen=True)
class Prompt:
    template: str
    task: Task
    examples: Sequence[Document] = ()

    def __post_init__(self) -> None:
        needed = ["text", "query"] if self.task.has_query else ["text"]
        found = _PLACEHOLDER.findall(self.template)
        offered = ", ".join(f"{{{name}}}" for name in (*needed, "classes"))
        if unknown := [name for name in found if name not in (*needed, "classes")]:
            raise RationaleError(f"The template has {{{unknown[0]}}}. It may have {offered}.")
        if lacking := [name for name in needed if name not in found]:
            raise RationaleError(
                f"The template lacks {{{lacking[0]}}}, so the model would not see it. Add it."
            )
        if len(self.template) > _LONGEST_TEMPLATE:
            raise RationaleError(f"A template holds at most {_LONGEST_TEMPLATE:,} characters.")

    def messages(self, document: Document) -> list[Message]:
        """Return the conversation: each example as a question and its answer, then the document."""
        messages = []
        for example in self.examples:
            if (example.text, example.query) != (document.text, document.query):
                messages.append({"role": "user", "content": self._filled(example)})
                messages.append({"role": "assistant", "content": self._answer(example)})
        return [*messages, {"role": "user", "content": self._filled(document)}]

    def _filled(self, document: Document) -> str:
        values = {
            "text": document.text,
            "query": document.query or "",
            "classes": ", ".join(f'"{name}"' for name in self.task.classes),
        }
        return _PLACEHOLDER.sub(lambda match: values[match[1]], self.template)

    def _answer(self, example: Document) -> str:
        quotes = [
            part.text[part.word_starts[start] : part.word_ends[stop - 1]]
            for part in reversed(example.segments)
            if part.evidence is not None
            for start, stop in runs(part.evidence)
        ]
        label = self.task.classes[example.label or 0]
        return json.dumps({"label": label, "quotes": quotes}, ensure_ascii=False)
