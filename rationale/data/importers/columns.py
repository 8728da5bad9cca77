"""Find out which column holds what."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rationale.data.importers.cells import holds_spans
from rationale.data.importers.choices import NO_COLUMN, Choices
from rationale.errors import RationaleError

# By rank: the first that a table has is taken.
_NAMES = {
    "text": "tokens words text review document sentence content essay body comment post data",
    "evidence": "tokenlabels evidence evidences rationale rationales highlights highlight spans "
    "phrases wordlabels nertags tags entities annotations",
    "label": "documentlabel label labels class classification sentiment category cats target y "
    "choice",
    "id": "id docid documentid annotationid reviewid uid idx index",
    "annotator": "annotator annotatorid rater worker workerid coder",
    "split": "split set partition",
}
_OF_TOOLS = {"annotationid", "createdat", "updatedat", "leadtime", "comments", "meta", "metadata"}
_MOST_LABELS = 20
ROLES = ("text", "label", "evidence", "id", "annotator")

Rows = Sequence[Mapping[str, Any]]


def plain(name: object) -> str:
    """Letter case, spaces and signs make no difference to a column's name."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def names_a_text(cell: str, chosen: str | None) -> bool:
    names = [plain(chosen)] if chosen else _NAMES["text"].split()
    return len(cell) < 100 and plain(cell) in names


def find_roles(
    rows: Rows, choices: Choices, name: str, *, guess_label: bool
) -> dict[str, str | None]:
    """The user's choice, else by content, else by name. `rows` are the file's first."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    roles: dict[str, str | None] = {}
    for role in ROLES:
        if (chosen := getattr(choices, f"{role}_column")) is not None:
            roles[role] = _chosen(chosen, columns, name)

    def free() -> list[str]:
        return [column for column in columns if column not in roles.values()]

    def cells(column: str) -> list[Any]:
        return [row[column] for row in rows if row.get(column) not in (None, "", [])]

    def by_name(role: str) -> str | None:
        known = {plain(column): column for column in free()}
        return next((known[each] for each in _NAMES[role].split() if each in known), None)

    if "text" not in roles:
        roles["text"] = by_name("text")
    with_spans = [each for each in free() if any(map(holds_spans, cells(each)))]
    if "evidence" not in roles and with_spans:
        roles["evidence"] = with_spans[0]
    for role in _NAMES:
        if role not in roles:
            roles[role] = by_name(role)
    others = [each for each in free() if plain(each) not in _OF_TOOLS and cells(each)]
    if roles["text"] is None:
        prose = [each for each in others if any(" " in str(c).strip() for c in cells(each))]
        if len(prose) != 1 or (" " in prose[0].strip() and len(prose[0]) > 30):
            raise RationaleError(
                f"{name}: it is not clear which column holds the text. The header has "
                f"{', '.join(map(str, columns))[:200]}. Name the text column, or add a header."
            )
        roles["text"] = prose[0]
    if guess_label and roles["label"] is None and choices.label_column is None:
        few = (each for each in others if len(set(map(str, cells(each)))) <= _MOST_LABELS)
        roles["label"] = next((each for each in few if each != roles["text"]), None)
    return roles


def _chosen(chosen: str, columns: Sequence[str], name: str) -> str | None:
    if chosen == NO_COLUMN:
        return None
    for column in sorted(columns, key=lambda column: column != chosen):
        if plain(column) == plain(chosen):
            return column
    raise RationaleError(f"{name} has no column {chosen}. It has {', '.join(columns)[:200]}.")
