"""The usual names of fields. A name proves a role only where the content agrees."""

import re
from functools import lru_cache

# Whole names that settle a role, by rank: the first that a table has is taken.
_WHOLE = {
    "text": "tokens words text review document sentence content essay body comment post data",
    "evidence": "tokenlabels evidence evidences rationale rationales highlights highlight spans "
    "phrases wordlabels nertags tags entities annotations",
    "label": "documentlabel label labels class classification sentiment category cats target y "
    "choice",
    "query": "query question claim premise hypothesis textpair modelinput",
    "id": "id docid documentid annotationid reviewid uid idx index",
    "annotator": "annotator annotatorid rater worker workerid coder",
    "split": "split set partition",
}
# Words that hint at a role from within a longer name, as "label" does in "gold_label".
_WORDS = {
    "text": "text token word review document sentence content essay body comment post tweet "
    "message passage article context paragraph utterance abstract fact story hypothesis",
    "evidence": "evidence rationale highlight highlighted span phrase selected selection marked "
    "mark annotated annotation quote snippet excerpt cue offset char indice position "
    "reason keyphrase bio iob mask answer support supporting entities extraction",
    "query": "query question claim premise hypothesis",
    "label": "label class classification sentiment polarity stance verdict emotion mood decision "
    "judgement judgment outcome intent gold truth",
    "annotator": "annotator rater worker coder judge labeler labeller turker",
    "person": "annotator rater worker coder judge labeler labeller turker participant expert "
    "vote response annotation ann",
    "reference": "gold hard human true truth final majority consensus adjudicated",
    "machine": "silver soft weak pred predicted prediction suggestion suggested model auto llm gpt "
    "machine system",
    "remark": "explanation note justification remark description request instruction",
    "detail": "id uid uuid url link path file filename date time timestamp created updated year "
    "month day source domain genre lang language locale country city location author user "
    "username name age gender sex l batch round fold version status model agent platform site "
    "channel subreddit dataset corpus title headline subject summary keyword hashtag aspect entity "
    "product brand length count score confidence meta metadata comments pos chunk lemma attention "
    "page speaker turn",
}
_RANKS = {role: {name: n for n, name in enumerate(each.split())} for role, each in _WHOLE.items()}
_HINTS = {role: frozenset(each.split()) for role, each in _WORDS.items()}
_PART = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_LONGEST = 200  # characters of a name
_USERS = ("user", "who", "by", "participant", "reviewer")


def plain(name: object) -> str:
    """Return a name without letter case, spaces and signs, which make no difference."""
    return re.sub(r"[\W_]+", "", str(name)[:_LONGEST].casefold())


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    """Return a name's words and numbers: "Sentence1_marked" has "sentence", "1" and "marked"."""
    return tuple(part.lower() for part in _PART.findall(name[:_LONGEST]))


@lru_cache(maxsize=4096)
def rank(name: str, role: str) -> tuple[int, int] | None:
    """Return how deep a field is and its last key's place among a role's usual names, or None."""
    place = _RANKS[role].get(plain(name.rpartition(".")[2]))
    return None if place is None else (name.count("."), place)


@lru_cache(maxsize=4096)
def hints_at(name: str, *roles: str) -> bool:
    words = {each for part in parts(name) for each in (part, part.removesuffix("s"))}
    return any(words & _HINTS[role] for role in roles)


def is_named(name: str, role: str) -> bool:
    return rank(name, role) is not None or hints_at(name, role)


@lru_cache(maxsize=4096)
def names_a_person(name: str, users_too: bool = True) -> bool:
    """Tell "rater_id" and "Judge", and perhaps "user", from "rater_age" and "rater_1"."""
    subject = next((p for p in reversed(parts(name)) if p not in ("id", "name", "email")), "")
    return subject in _HINTS["annotator"] or (users_too and subject in _USERS)


def differences(columns: list[str]) -> list[str] | None:
    """Return what tells apart names such as "spans_anna" and "spans_ben", or None if unrelated.

    Names are related if they share a word, and differ in one place.
    """
    split = [parts(column) for column in columns]
    shortest = min(map(len, split))
    head = next((n for n in range(shortest) if len({each[n] for each in split}) > 1), shortest)
    left = shortest - head
    tail = next((n for n in range(left) if len({each[-1 - n] for each in split}) > 1), left)
    own = [" ".join(each[head : len(each) - tail]) for each in split]
    return None if head + tail == 0 or len(set(own)) < len(own) else own


def are_of_annotators(columns: list[str]) -> bool:
    """Tell whether the names differ only in a number, a letter, or which annotator they name."""
    if (own := differences(columns)) is None or any(" " in each for each in own):
        return False
    are_numbered = all(each.isdecimal() or len(each) < 2 for each in own)
    return are_numbered or all(hints_at(each, "annotator") for each in columns)
