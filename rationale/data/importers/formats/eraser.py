"""ERASER: a folder `docs/` or a file `docs.jsonl`, and a JSON Lines file for each split."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from rationale.data.decoding import open_text
from rationale.data.document import EMPTY_SPAN
from rationale.data.importers import splits
from rationale.data.importers.record import (
    ANNOTATOR,
    UNNAMED,
    Account,
    Evidence,
    Fields,
    GivenSpan,
    Record,
    plain_fields,
)
from rationale.data.tables.cells import BadRecordError, check_span, scalar, whole_number
from rationale.data.tables.files import File
from rationale.data.tables.json_records import json_records
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError
from rationale.errors import RationaleError

_QUERY = "query"


def _is_text(file: File) -> bool:
    return file.path.parent.name == "docs" or file.path.name == "docs.jsonl"


def recognises(files: Sequence[File]) -> bool:
    return any(map(_is_text, files)) and any(
        file.suffix == ".jsonl" and file.split and not _is_text(file) for file in files
    )


def read(files: Sequence[File], account: Account) -> Iterator[Record]:
    if not recognises(files):
        raise RationaleError(
            f"{files[0].name}: ERASER's format needs the folder docs/ beside train.jsonl, "
            "val.jsonl or test.jsonl. Give their folder, or an archive of it."
        )
    text_of = _texts(files, account.choices.encoding)

    listings = [file for file in files if file.suffix == ".jsonl" and not _is_text(file)]
    parts = splits.of_files(listings, account)

    def annotations() -> Iterator[tuple[str, Fields, str | None]]:
        for file, part in parts.items():
            text = open_text(file.read(), file.name, account.choices.encoding)
            for place, row in json_records(text, file.name, {}):
                yield place, row, part or file.split

    query = _choose_query((row for _, row, _ in annotations() if isinstance(row, dict)), account)
    for place, row, split in annotations():
        with account.at(place):
            yield _record(place, row, split, text_of, query)


def _choose_query(rows: Iterable[Fields], account: Account) -> str | None:
    """Return "query", or how the ids of the documents end that are queries, such as "premise".

    A query that is the same for every document tells a model nothing, and is left out.
    """
    queries, endings = set(), Counter[str]()
    for row in rows:
        queries.add(str(row.get("query") or ""))
        if isinstance(ids := row.get("docids"), list) and len(ids) > 1:
            endings.update(str(id).rpartition("_")[2] for id in ids)
    found = [_QUERY, *(each for each, _ in endings.most_common(2) if each.isalpha())]
    account.examples = dict.fromkeys(found, "a query")
    chosen = account.choices.query_column or (_QUERY if len(queries) > 1 else NO_FIELD)
    if chosen not in (NO_FIELD, *found):
        raise ChoiceNeededError(f"it has no query {chosen}.", "query_column", found)
    account.found["query_column"] = None if chosen == NO_FIELD else chosen
    return account.found["query_column"]


def _texts(files: Sequence[File], encoding: str | None) -> Callable[[str], str]:
    apart = {file.path.name: file for file in files if file.path.parent.name == "docs"}
    joined = {
        str(row.get("docid")): str(row.get("document"))
        for file in files
        if file.path.name == "docs.jsonl"
        for _, row in json_records(open_text(file.read(), file.name, encoding), file.name, {})
        if isinstance(row, dict)
    }

    def text_of(id: str) -> str:
        if id in apart:
            return open_text(apart[id].read(), apart[id].name, encoding).read()
        if id not in joined:
            raise BadRecordError(f"its document {id} is not in docs/.")
        return joined[id]

    return text_of


def _record(
    place: str,
    row: Fields,
    split: str | None,
    text_of: Callable[[str], str],
    query: str | None,
) -> Record:
    """Return an annotation as a record. Its several documents are joined, in their order."""
    id, groups = str(row["annotation_id"]), row.get("evidences")
    spans = [
        each for group in groups or () for each in (group if isinstance(group, list) else [group])
    ]
    ids = dict.fromkeys([*(row.get("docids") or ()), *(each["docid"] for each in spans)]) or [id]
    of_query = [each for each in ids if query != _QUERY and each.endswith(f"_{query}")]

    def joined(documents: Sequence[str]) -> Record:
        sentences, marks = _joined(documents, spans, text_of)
        evidence: dict[str, Evidence] = {} if groups is None else {ANNOTATOR: marks}
        return Record(place=place, sentences=sentences, evidence=evidence)

    record = joined([each for each in ids if each not in of_query])
    record.id, record.split = id, split
    record.labels = list(filter(None, [scalar(row.get("classification"))]))
    record.metadata = plain_fields({_QUERY: row.get(_QUERY)})
    if of_query:
        record.query = joined(of_query)
    elif query == _QUERY and (words := str(row.get(_QUERY) or "").split()):
        record.query, record.metadata = Record(place=place, sentences=[words]), {}
    return record


def _joined(
    documents: Sequence[str], spans: Sequence[Fields], text_of: Callable[[str], str]
) -> tuple[list[list[str]], list[GivenSpan]]:
    sentences: list[list[str]] = []
    marks = []
    for name in documents:
        before = sum(map(len, sentences))
        lines = (line.strip() for line in text_of(name).replace("\r", "\n").split("\n"))
        sentences += [[word for word in line.split(" ") if word] for line in lines if line]
        length = sum(map(len, sentences)) - before
        for each in (each for each in spans if each["docid"] == name):
            start, end = whole_number(each["start_token"]), whole_number(each["end_token"])
            check_span(start, end, length, f"words in {name}")
            label = UNNAMED if start < end else EMPTY_SPAN  # ERASER's scorer counts those too
            marks.append(GivenSpan(before + start, before + end, label, in_words=True))
    return sentences, marks
